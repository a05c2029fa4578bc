// Inlines one call.
#include "ir/copy.h"
#include "ir/passes/steps.h"

#include <assert.h>

// Where the copy's returns, or its throws, meet.
typedef struct Exit {
    IrBlock *block;
    IrValue *phi; // NULL if there is no value
} Exit;

static bool is_in_first_half(const IrValue *value) {
    const IrValue *forward = value;
    for (; value && forward; forward = forward->next) value = value->previous;
    return value == NULL;
}

// Splits the block before `value`, and returns the unterminated first part. Moving the shorter part keeps many splits
// of one long block cheap.
static IrBlock *split_before(IrValue *value) {
    IrBlock *block = value->block;
    if (!is_in_first_half(value)) {
        ir_split_block(value);
        return block;
    }
    IrBlock *head = ir_add_block(block->function);
    ir_move_block_after(head, block->previous);
    ir_move_predecessors(block, head);
    while (block->first != value) ir_place_value(block->first, head, NULL);
    return head;
}

static void jump_to(IrBlock *from, IrBlock *to, const IrLocation *location) {
    IrBuilder builder = ir_build_at_end(from);
    builder.location = location;
    ir_emit_jump(&builder, to);
}

static void leave_by(const Exit *exit, IrBlock *from, IrValue *value, const IrLocation *location) {
    jump_to(from, exit->block, location);
    if (exit->phi) ir_add_phi_operand(exit->phi, value);
}

static void replace_terminator(const Exit *exit, IrValue *terminator) {
    IrBlock *block = terminator->block;
    ir_remove_value(terminator);
    leave_by(exit, block, terminator->operand_count ? ir_operand(terminator, 0) : NULL, terminator->location);
}

// Makes a check or a call go to the handler if it throws.
static void route_to_handler(const Exit *handler, IrValue *value) {
    IrBlock *block = value->block;
    IrBlock *rest = ir_split_block(value->next);
    IrBlock *landing = ir_add_block(block->function);
    ir_move_block_after(landing, block);
    IrBuilder builder = ir_build_at_end(landing);
    builder.location = value->location;
    IrValue *exception = value->op == IR_CHECK ? ir_emit_exception(&builder, (uint32_t)value->imm)
                                               : ir_emit(&builder, IR_CAUGHT, IR_PTR, 0, NULL, 0);
    leave_by(handler, landing, exception, value->location);
    value->op = value->op == IR_CHECK ? IR_BRANCH : IR_INVOKE;
    value->imm = 0;
    ir_add_edge(block, rest);
    ir_add_edge(block, landing);
}

static void connect_exits(IrBlock *block, const Exit *returned, const Exit *handler) {
    if (block->last->op == IR_RETURN) replace_terminator(returned, block->last);
    if (!handler->block) return;
    if (block->last->op == IR_THROW) replace_terminator(handler, block->last);
    for (IrValue *value = block->last; value; value = value->previous)
        if (ir_has_property(value, IR_THROWS)) route_to_handler(handler, value);
}

static void remove_single_phis(IrBlock *block) {
    IR_EACH_PHI (phi, block) ir_replace_value(phi, ir_operand(phi, 0));
}

// Detaches the call from what follows it, and returns the unterminated block with what precedes it.
static IrBlock *cut_at_call(IrValue *call, Exit *returned, Exit *handler) {
    IrBlock *head = call->block;
    if (call->op == IR_CALL) {
        head = split_before(call);
        returned->block = call->block;
        ir_remove_value(call);
    } else {
        returned->block = head->successors[0];
        handler->block = head->successors[1];
        remove_single_phis(returned->block);
        remove_single_phis(handler->block);
        ir_remove_terminator(head);
        IrValue *caught = handler->block->first;
        if (caught->op == IR_CAUGHT) {
            handler->phi = ir_add_phi(handler->block, IR_PTR);
            ir_replace_value(caught, handler->phi);
        }
    }
    if (call->type != IR_VOID) returned->phi = ir_add_phi(returned->block, call->type);
    return head;
}

static void settle_phi(const Exit *exit) {
    IrValue *phi = exit->phi;
    if (!phi || phi->operand_count > 1) return;
    IrValue *only = phi->operand_count ? ir_operand(phi, 0) : NULL;
    ir_replace_value(phi, only && only != phi ? only : ir_constant(exit->block->function, phi->type, 0));
}

static void splice_single_block(IrValue *call, IrBlock *body) {
    while (body->first != body->last) ir_place_value(body->first, call->block, call);
    IrValue *result = body->last->operand_count ? ir_operand(body->last, 0) : NULL;
    if (result) ir_replace_value(call, result);
    ir_remove_value(call);
    ir_remove_block(body);
}

static void splice_blocks(IrValue *call, IrCopy *copy) {
    const IrFunction *callee = call->callee;
    Exit returned = {0};
    Exit handler = {0};
    IrBlock *head = cut_at_call(call, &returned, &handler);
    ir_copy_body(copy, callee, head);
    jump_to(head, copy->blocks[callee->entry->id], call->location);
    IR_EACH_BLOCK (block, callee) connect_exits(copy->blocks[block->id], &returned, &handler);
    if (returned.phi) ir_replace_value(call, returned.phi);
    settle_phi(&returned);
    settle_phi(&handler);
}

void ir_inline_call(IrValue *call) {
    const IrFunction *callee = call->callee;
    IrFunction *caller = call->block->function;
    assert(callee->entry && callee != caller);
    Arena scratch = {0};
    IrCopy copy = {.target = caller, .call = call, .scratch = &scratch};
    if (call->op == IR_CALL && callee->entry == callee->last && callee->entry->last->op == IR_RETURN) {
        ir_copy_body(&copy, callee, NULL);
        splice_single_block(call, caller->last);
    } else {
        splice_blocks(call, &copy);
    }
    arena_free(&scratch);
}
