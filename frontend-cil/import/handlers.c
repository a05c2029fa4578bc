// Exceptions (ECMA-335 I.12.4.2). Outside a try block a failed check is left to the IR. Inside, it is a branch to the
// clause's landing block, which tests the type or runs the finally handler, and passes the exception outwards. A
// finally handler is translated once, and a selector tells it where to continue.
#include "frontend-cil/import/translator.h"

#include <string.h>

static bool covers(const CilClause *clause, uint32_t offset) {
    return offset >= clause->try_start && offset < clause->try_end;
}

// The first clause from `first` on whose try block holds the offset, or C2S_NONE.
static uint32_t find_clause(const CilTranslator *translator, uint32_t first, uint32_t offset) {
    for (uint32_t i = first; translator->body && i < translator->body->clause_count; i++)
        if (covers(&translator->body->clauses[i], offset)) return i;
    return C2S_NONE;
}

static uint32_t current_clause(const CilTranslator *translator) {
    return find_clause(translator, 0, translator->instruction.offset);
}

// The innermost clause whose handler holds the current instruction.
static uint32_t current_handler(CilTranslator *translator, bool is_catch) {
    uint32_t offset = translator->instruction.offset;
    for (uint32_t i = 0; i < translator->body->clause_count; i++) {
        const CilClause *clause = &translator->body->clauses[i];
        bool catches = clause->kind == CIL_CATCH || clause->kind == CIL_FILTER;
        if (catches == is_catch && offset >= clause->handler_start && offset < clause->handler_end) return i;
    }
    cil_reject_il(translator, "an instruction stands outside its handler");
    return C2S_NONE;
}

static CilRegion *open_region(CilTranslator *translator, uint32_t clause) {
    CilRegion *region = &translator->regions[clause];
    if (!region->exception) {
        region->exception = cil_add_variable(translator, 8);
        region->selector = cil_add_variable(translator, 4);
    }
    return region;
}

static IrValue *load_exception(CilTranslator *translator, uint32_t clause) {
    return ir_emit_load(&translator->builder, IR_PTR, open_region(translator, clause)->exception, 8);
}

// Jumps to a handler with only `entry`, which may be NULL, on the stack.
static void enter_handler(CilTranslator *translator, uint32_t clause, IrValue *entry) {
    __typeof__(translator->stack) kept = translator->stack;
    memset(&translator->stack, 0, sizeof kept);
    if (entry) cil_push(translator, entry);
    ir_emit_jump(&translator->builder, cil_edge_to(translator, translator->body->clauses[clause].handler_start));
    translator->stack = kept;
}

// Runs a finally handler, and continues in a new block.
static void run_finally(CilTranslator *translator, uint32_t clause) {
    CilRegion *region = open_region(translator, clause);
    ir_emit_store(&translator->builder, region->selector, cil_int32(translator, region->continuations.count), 4);
    enter_handler(translator, clause, NULL);
    translator->builder.block = ir_add_block(translator->builder.function);
    VEC_PUSH(translator->scratch, region->continuations, translator->builder.block);
}

// Fills the clause's landing block, up to where the exception goes further out.
static void land(CilTranslator *translator, uint32_t index) {
    IrBuilder *builder = &translator->builder;
    const CilClause *clause = &translator->body->clauses[index];
    if (clause->kind == CIL_FINALLY || clause->kind == CIL_FAULT) {
        run_finally(translator, index);
        return;
    }
    const IrLocation *location = builder->location;
    IrValue *exception = load_exception(translator, index), *matches = NULL;
    if (clause->kind == CIL_FILTER) {
        // A filter runs before the finally handlers inside it, which one pass outwards cannot give.
        CilProblem problem = cil_problem(translator->importer, DIAGNOSTIC_EXCEPTION_FILTER,
                                         "a `when` filter cannot run in a kernel; test the condition in the catch "
                                         "block, and use `throw;` if it does not hold");
        // The filter's end has the line of its condition; its start has none.
        uint32_t filter_end = clause->handler_start - 1;
        builder->location = ir_create_location(translator->importer->arena, translator->method, filter_end);
        matches =
            ir_emit_call(builder, cil_declare_refusal(translator->importer, problem, IR_BOOL, false)->function, NULL);
        builder->location = location;
    } else if (cil_is_named(clause->caught, "System.Exception") || cil_is_named(clause->caught, "System.Object")) {
        matches = ir_constant(builder->function, IR_BOOL, true);
    } else {
        matches = cil_is_instance_of(translator, exception, clause->caught);
    }
    IrBlock *caught = ir_add_block(builder->function), *missed = ir_add_block(builder->function);
    ir_emit_branch(builder, matches, caught, missed);
    builder->block = caught;
    enter_handler(translator, index, exception);
    builder->block = missed;
}

// Ends the block by throwing the exception within the try block of `clause`, or out of the method.
static void throw_from(CilTranslator *translator, uint32_t clause, IrValue *exception) {
    IrBuilder *builder = &translator->builder;
    while (clause != C2S_NONE) {
        CilRegion *region = open_region(translator, clause);
        ir_emit_store(builder, region->exception, exception, 8);
        bool is_new = !region->landing;
        if (is_new) region->landing = ir_add_block(builder->function);
        ir_emit_jump(builder, region->landing);
        builder->block = is_new ? region->landing : NULL;
        if (!is_new) return;
        land(translator, clause);
        exception = load_exception(translator, clause);
        clause = find_clause(translator, clause + 1, translator->body->clauses[clause].try_start);
    }
    ir_emit_throw(builder, exception);
    builder->block = NULL;
}

void cil_check(CilTranslator *translator, IrValue *holds, const char *exception) {
    if (holds->op == IR_CONST && holds->imm) return;
    IrBuilder *builder = &translator->builder;
    bool is_bounds = strcmp(exception, "System.IndexOutOfRangeException") == 0;
    uint32_t fault =
        cil_intern_fault(translator->importer, cil_core_type(translator->program, exception), "", is_bounds);
    uint32_t clause = current_clause(translator);
    if (clause == C2S_NONE) {
        ir_emit_check(builder, holds, fault);
        return;
    }
    IrBlock *passed = ir_add_block(builder->function), *failed = ir_add_block(builder->function);
    ir_emit_branch(builder, holds, passed, failed);
    builder->block = failed;
    throw_from(translator, clause, ir_emit_exception(builder, fault));
    builder->block = passed;
}

void cil_check_reference(CilTranslator *translator, IrValue *reference) {
    IrValue *is_present = ir_emit_binary(&translator->builder, IR_NE, reference, cil_null(translator));
    cil_check(translator, is_present, "System.NullReferenceException");
}

IrValue *cil_emit_call(CilTranslator *translator, IrFunction *callee, IrValue *const *arguments) {
    IrBuilder *builder = &translator->builder;
    uint32_t clause = current_clause(translator);
    if (clause == C2S_NONE) return ir_emit_call(builder, callee, arguments);
    IrBlock *returned = ir_add_block(builder->function), *threw = ir_add_block(builder->function);
    IrValue *result = ir_emit_invoke(builder, callee, arguments, returned, threw);
    builder->block = threw;
    throw_from(translator, clause, ir_emit(builder, IR_CAUGHT, IR_PTR, 0, NULL, 0));
    builder->block = returned;
    return result;
}

static void leave(CilTranslator *translator) {
    uint32_t target = (uint32_t)translator->instruction.operand;
    translator->stack.count = 0;
    for (uint32_t i = current_clause(translator); i != C2S_NONE;
         i = find_clause(translator, i + 1, translator->instruction.offset)) {
        const CilClause *clause = &translator->body->clauses[i];
        if (clause->kind == CIL_FINALLY && !covers(clause, target)) run_finally(translator, i);
    }
    cil_jump_to(translator, target);
}

static void end_finally(CilTranslator *translator) {
    uint32_t clause = current_handler(translator, false);
    if (clause == C2S_NONE) return;
    CilRegion *region = open_region(translator, clause);
    if (!region->finished) region->finished = ir_add_block(translator->builder.function);
    ir_emit_jump(&translator->builder, region->finished);
    translator->builder.block = NULL;
}

void cil_finish_handlers(CilTranslator *translator) {
    IrBuilder *builder = &translator->builder;
    for (uint32_t clause = 0; clause < translator->body->clause_count; clause++) {
        const CilRegion *region = &translator->regions[clause];
        if (!region->finished) continue;
        builder->block = region->finished;
        IrValue *selector = ir_emit_load(builder, IR_I32, region->selector, 4);
        for (uint32_t i = 0; i + 1 < region->continuations.count; i++) {
            IrBlock *other = ir_add_block(builder->function);
            ir_emit_branch(builder, ir_emit_immediate(builder, IR_EQ, selector, i), region->continuations.items[i],
                           other);
            builder->block = other;
        }
        // Only invalid IL reaches a handler that nothing entered.
        ir_emit_jump(builder, region->continuations.count ? VEC_LAST(region->continuations) : region->finished);
    }
}

bool cil_translate_handling(CilTranslator *translator) {
    switch (translator->instruction.opcode) {
    case CIL_OP_LEAVE: leave(translator); return true;
    case CIL_OP_ENDFINALLY: end_finally(translator); return true;
    case CIL_OP_THROW: {
        IrValue *exception = cil_pop_as(translator, IR_PTR);
        const CilCallee *maker = cil_callee_of(exception);
        if (!maker || maker->kind != CALLEE_EXCEPTION) cil_check_reference(translator, exception);
        if (!translator->problem.text) throw_from(translator, current_clause(translator), exception);
        return true;
    }
    case CIL_OP_RETHROW: {
        uint32_t clause = current_handler(translator, true);
        if (clause != C2S_NONE) throw_from(translator, current_clause(translator), load_exception(translator, clause));
        return true;
    }
    default: return false;
    }
}
