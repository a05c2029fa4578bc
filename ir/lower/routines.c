// Replaces the operations that Vulkan leaves inexact by calls to routines, and picks a cheaper routine where the
// operands' origin allows. Each routine is copied once for a kernel and stays a function of its own, so that modules
// stay small; drivers inline it.
#include "ir/evaluate.h"
#include "ir/fold/build.h"
#include "ir/lower/lower.h"
#include "ir/passes.h"
#include "ir/passes/loop_nest.h"

#include <math.h>

typedef struct Routine {
    bool is_looked_up;
    IrFunction *copy; // NULL if the module has none
} Routine;

typedef struct Routines {
    IrLowering *lowering;
    Routine known[IR_ROUTINE_COUNT][IR_TYPE_COUNT];
} Routines;

static IrFunction *find_copy(Routines *routines, IrRoutine kind, IrType type) {
    IrLowering *lowering = routines->lowering;
    const IrModule *module = lowering->function->module;
    Routine *routine = &routines->known[kind][type];
    if (routine->is_looked_up) return routine->copy;
    routine->is_looked_up = true;
    bool is_exact = module->find_routine && !(lowering->kernel->flags & C2S_KERNEL_FAST_MATH);
    const IrFunction *original = is_exact ? module->find_routine(module->context, kind, type) : NULL;
    if (!original) return NULL;
    void **shared = map_insert(lowering->arena, &lowering->routine_copies, (const void *)&original, sizeof(void *));
    if (*shared) return routine->copy = *shared;
    *shared = routine->copy = ir_copy_function(original, lowering->arena);
    routine->copy->is_pure = true;
    ir_simplify(routine->copy);
    VEC_PUSH(lowering->arena, lowering->routines, routine->copy);
    return routine->copy;
}

static bool call_routine(Routines *routines, IrRoutine kind, IrValue *value, IrValue *const *operands) {
    IrFunction *routine = find_copy(routines, kind, value->type);
    if (!routine) return false;
    IrBuilder builder = ir_build_before(value);
    ir_replace_value(value, ir_emit_call(&builder, routine, operands));
    return true;
}

static bool is_constant_above(const IrValue *value, double magnitude) {
    return value->op == IR_CONST && fabs(ir_bits_to_float(value->type, value->imm)) >= magnitude;
}

// Whether a value is zero or at least 2^-64 in magnitude. A float sum that cancels is a multiple of half a term's ULP.
static bool is_coarse(const IrValue *value) {
    if (value->op == IR_STOF || value->op == IR_UTOF) return true;
    return value->type == IR_F32 && (value->op == IR_FADD || value->op == IR_FSUB) &&
           (is_constant_above(ir_operand(value, 0), 0x1p-39) || is_constant_above(ir_operand(value, 1), 0x1p-39));
}

static bool lower_reciprocal(Routines *routines, IrValue *quotient) {
    if (ir_operand(quotient, 0) != ir_float_constant(routines->lowering->function, quotient->type, 1)) return false;
    IrValue *divisor = ir_operand(quotient, 1);
    if (divisor->op != IR_FSQRT) return call_routine(routines, IR_ROUTINE_RECIPROCAL, quotient, &divisor);
    IrValue *square = ir_operand(divisor, 0);
    IrRoutine kind = is_coarse(square) ? IR_ROUTINE_INVERSE_SQRT_OF_COARSE : IR_ROUTINE_INVERSE_SQRT;
    return call_routine(routines, kind, quotient, &square);
}

static IrValue *emit_moderate_reciprocal(IrBuilder *builder, IrValue *divisor) {
    IrFunction *function = builder->function;
    IrType type = divisor->type;
    IrValue *magnitude = ir_emit_unary(builder, IR_FABS, divisor);
    IrValue *is_above = ir_emit_binary(builder, IR_FLE, ir_float_constant(function, type, 0x1p-40), magnitude);
    IrValue *is_below = ir_emit_binary(builder, IR_FLE, magnitude, ir_float_constant(function, type, 0x1p40));
    IrValue *is_moderate = ir_emit_binary(builder, IR_AND, is_above, is_below);
    IrValue *reciprocal = ir_emit_binary(builder, IR_FDIV, ir_float_constant(function, type, 1), divisor);
    return ir_emit_ternary(builder, IR_SELECT, is_moderate, reciprocal, ir_float_constant(function, type, NAN));
}

// A divisor's reciprocal pays if it is a constant, or can be computed before the loop that the division is in.
static void lower_steady_division(Routines *routines, const IrLoops *loops, IrValue *quotient) {
    IrValue *divisor = ir_operand(quotient, 1);
    const IrLoop *outermost = NULL;
    for (const IrLoop *loop = loops->innermost[quotient->block->id];
         loop && !ir_loop_contains(loops, loop, divisor->block); loop = loop->parent)
        outermost = loop;
    if (!outermost && divisor->op != IR_CONST) return;
    if (!find_copy(routines, IR_ROUTINE_DIVIDE_BY_STEADY, quotient->type)) return;
    IrBuilder builder = ir_build_before(outermost ? ir_preheader(outermost)->last : quotient);
    IrValue *operands[] = {ir_operand(quotient, 0), divisor, emit_moderate_reciprocal(&builder, divisor)};
    call_routine(routines, IR_ROUTINE_DIVIDE_BY_STEADY, quotient, operands);
}

// A root that only some iterations of a loop take.
static void lower_rare_root(Routines *routines, const IrLoopNest *nest, IrValue *root) {
    const IrLoop *loop = nest->loops.innermost[root->block->id];
    if (loop && !ir_dominates(&nest->dominators, root->block, loop->latches.items[0]))
        call_routine(routines, IR_ROUTINE_SQRT_UNDER_CONDITION, root, root->operands);
}

static void lower_special_cases(Routines *routines) {
    IrFunction *function = routines->lowering->function;
    Arena scratch = {0};
    IrValueList placed = {0}; // whose routine depends on the loops around them
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) {
            bool is_root = value->op == IR_FSQRT && value->type == IR_F32;
            if (is_root || (value->op == IR_FDIV && !lower_reciprocal(routines, value)))
                VEC_PUSH(&scratch, placed, value);
        }
    }
    ir_remove_dead_values(function); // the roots that only a division used
    if (placed.count) {
        IrLoopNest nest = ir_prepare_loops(function, &scratch);
        VEC_EACH (value, placed) {
            if (!(*value)->block) continue;
            if ((*value)->op == IR_FDIV) lower_steady_division(routines, &nest.loops, *value);
            if ((*value)->op == IR_FSQRT) lower_rare_root(routines, &nest, *value);
        }
    }
    arena_free(&scratch);
}

static void lower_operation(Routines *routines, IrValue *value, IrRoutine kind, IrOp instruction) {
    if (!call_routine(routines, kind, value, value->operands)) value->op = instruction;
}

void ir_lower_routines(IrLowering *lowering) {
    Routines routines = {.lowering = lowering};
    lower_special_cases(&routines);
    IR_EACH_BLOCK (block, lowering->function) {
        IR_EACH_VALUE (value, block) {
            if (value->op == IR_FDIV) {
                lower_operation(&routines, value, IR_ROUTINE_DIVIDE, IR_HW_DIV);
            } else if (value->op == IR_FMA) {
                lower_operation(&routines, value, IR_ROUTINE_FMA, IR_HW_FMA);
            } else if (value->op == IR_FSQRT) {
                bool is_cheap = value->type == IR_F32 && is_coarse(ir_operand(value, 0));
                lower_operation(&routines, value, is_cheap ? IR_ROUTINE_SQRT_OF_COARSE : IR_ROUTINE_SQRT, IR_HW_SQRT);
            }
        }
    }
}
