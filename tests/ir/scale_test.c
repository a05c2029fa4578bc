// Long and deep functions, in the shapes that would make a pass recurse or repeat itself for each piece.
// CIL2SPV_IR_PIECES sets their size.
#include "ir/analysis/verify.h"
#include "ir/fold/build.h"
#include "ir/interpret.h"
#include "ir/passes.h"
#include "ir/text.h"

#include <criterion/criterion.h>
#include <stdlib.h>

typedef struct Shape {
    Arena arena;
    IrModule module;
    IrBuilder builder;
    IrValue *total; // an alloc
    uint32_t pieces;
} Shape;

static void start_shape(Shape *shape) {
    const char *pieces = getenv("CIL2SPV_IR_PIECES");
    *shape = (Shape){.module.arena = &shape->arena, .pieces = pieces ? (uint32_t)strtoul(pieces, NULL, 10) : 3000};
    IrFunction *function = ir_create_function(&shape->module, &shape->arena, "shape", IR_I32, (IrType[]){IR_I32}, 1);
    shape->builder = ir_build_at_end(ir_add_block(function));
    shape->total = ir_emit_alloc(&shape->builder, ir_constant(function, IR_I64, 4), 0);
}

static IrValue *load_total(Shape *shape) { return ir_emit_load(&shape->builder, IR_I32, shape->total, 4); }

static void add_to_total(Shape *shape, IrValue *amount) {
    ir_emit_store(&shape->builder, shape->total, ir_emit_binary(&shape->builder, IR_ADD, load_total(shape), amount), 4);
}

// Continues where the condition holds, and returns the other side.
static IrBlock *branch_on(Shape *shape, IrValue *condition) {
    IrBlock *yes = ir_add_block(shape->builder.function);
    IrBlock *no = ir_add_block(shape->builder.function);
    ir_emit_branch(&shape->builder, condition, yes, no);
    shape->builder.block = yes;
    return no;
}

static void fall_into(Shape *shape, IrBlock *block) {
    ir_emit_jump(&shape->builder, block);
    shape->builder.block = block;
}

// Returns the number of values that remain.
static uint32_t finish_shape(Shape *shape, IrValueList calls, uint64_t expected) {
    IrFunction *function = shape->builder.function;
    ir_emit_return(&shape->builder, load_total(shape));
    VEC_EACH (call, calls) ir_inline_call(*call);
    ir_optimize(function);
    cr_assert_null(ir_verify_function(function, &shape->arena));
    IrResult result = ir_interpret(&(IrMachine){.arena = &shape->arena}, function, (uint64_t[]){7});
    cr_expect_eq(result.outcome, IR_RETURNED);
    cr_expect_eq(result.value, expected);
    uint32_t count = ir_count_values(function);
    arena_free(&shape->arena);
    return count;
}

Test(scale, folds_a_chain_of_decisions) {
    Shape shape;
    start_shape(&shape);
    for (uint32_t i = 0; i < shape.pieces; i++) {
        IrBlock *join = branch_on(&shape, ir_emit_immediate(&shape.builder, IR_EQ, load_total(&shape), i));
        add_to_total(&shape, ir_constant(shape.builder.function, IR_I32, 1));
        fall_into(&shape, join);
    }
    cr_expect_eq(finish_shape(&shape, (IrValueList){0}, shape.pieces), 1);
}

static void nest(bool makes_loops) {
    Shape shape;
    start_shape(&shape);
    IrValue *input = ir_parameter(shape.builder.function, 0);
    IrBlock **ends = ARENA_ARRAY(&shape.arena, IrBlock *, shape.pieces);
    for (uint32_t i = 0; i < shape.pieces; i++) {
        fall_into(&shape, ir_add_block(shape.builder.function));
        ends[i] = branch_on(&shape, ir_emit_immediate(&shape.builder, IR_ULT, load_total(&shape), 7 * i + 1));
        add_to_total(&shape, input);
    }
    for (uint32_t i = shape.pieces; i-- > 0;) {
        ir_emit_jump(&shape.builder, makes_loops ? ends[i]->predecessors.items[0] : ends[i]);
        shape.builder.block = ends[i];
    }
    finish_shape(&shape, (IrValueList){0}, UINT64_C(7) * shape.pieces);
}

Test(scale, handles_deep_conditionals) { nest(false); }

Test(scale, handles_deep_loops) { nest(true); }

static IrFunction *parse_callee(Shape *shape) {
    const char *error = NULL;
    return ir_parse_text(&shape->module,
                         "fault 0 \"Error\" \"\" tag 1\nfunction \"f\"(i32) i32 {\nb0:\n"
                         "%ok = ne bool param.i32:0, i32:-1\nbranch %ok -> b1, b2\nb1:\nreturn i32:1\n"
                         "b2:\n%error = exception[0] ptr\nthrow %error\n}",
                         &error);
}

static void call_often(bool has_handler) {
    Shape shape;
    start_shape(&shape);
    IrFunction *function = shape.builder.function;
    IrFunction *callee = parse_callee(&shape);
    IrBlock *handler = ir_add_block(function);
    IrValueList calls = {0};
    for (uint32_t i = 0; i < shape.pieces; i++) {
        IrValue *argument = ir_emit_binary(&shape.builder, IR_XOR, load_total(&shape), ir_parameter(function, 0));
        if (has_handler) {
            IrBuilder landing = ir_build_at_end(ir_add_block(function));
            IrBlock *next = ir_add_block(function);
            VEC_PUSH(&shape.arena, calls, ir_emit_invoke(&shape.builder, callee, &argument, next, landing.block));
            ir_emit_jump(&landing, handler);
            shape.builder.block = next;
        } else {
            VEC_PUSH(&shape.arena, calls, ir_emit_call(&shape.builder, callee, &argument));
        }
        add_to_total(&shape, VEC_LAST(calls));
    }
    fall_into(&shape, handler);
    finish_shape(&shape, calls, shape.pieces);
}

Test(scale, inlines_many_calls_of_one_block) { call_often(false); }

Test(scale, inlines_many_calls_with_one_handler) { call_often(true); }

static void add_barrier(Shape *shape) { ir_emit(&shape->builder, IR_BARRIER, IR_VOID, 0, NULL, 0); }

// Each has a way that throws and a way that goes on, as a finally block does.
Test(scale, separates_many_handlers_before_barriers) {
    Shape shape;
    start_shape(&shape);
    IrFunction *function = shape.builder.function;
    VEC_PUSH(&shape.arena, shape.module.faults, (IrFault){"Error", "", 1});
    for (uint32_t i = 0; i < shape.pieces; i++) {
        IrBlock *handler = branch_on(&shape, ir_emit_immediate(&shape.builder, IR_NE, load_total(&shape), -1 - (int)i));
        add_barrier(&shape);
        fall_into(&shape, handler);
        IrValue *goes_on = ir_add_phi(handler, IR_BOOL);
        ir_add_phi_operand(goes_on, ir_constant(function, IR_BOOL, false));
        ir_add_phi_operand(goes_on, ir_constant(function, IR_BOOL, true));
        add_to_total(&shape, ir_parameter(function, 0));
        IrBuilder thrower = ir_build_at_end(branch_on(&shape, goes_on));
        ir_emit_throw(&thrower, ir_emit_exception(&thrower, 0));
    }
    ir_emit_return(&shape.builder, load_total(&shape));
    ir_untangle_barriers(function);
    cr_assert_null(ir_verify_function(function, &shape.arena));
    cr_expect_eq(function->entry, function->last, "a barrier is still under a condition");
    arena_free(&shape.arena);
}

Test(scale, gives_up_on_thousands_of_jumps_back_over_a_barrier) {
    Shape shape;
    start_shape(&shape);
    IrBlock *top = ir_add_block(shape.builder.function);
    fall_into(&shape, top);
    add_barrier(&shape);
    for (uint32_t i = 0; i < 2500; i++) {
        IrBlock *next = ir_add_block(shape.builder.function);
        ir_emit_branch(&shape.builder, ir_emit_immediate(&shape.builder, IR_EQ, load_total(&shape), i), top, next);
        shape.builder.block = next;
    }
    ir_emit_return(&shape.builder, load_total(&shape));
    ir_untangle_barriers(shape.builder.function);
    cr_expect_not_null(shape.builder.function->excess);
    arena_free(&shape.arena);
}
