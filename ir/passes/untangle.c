// Two shapes hide that a group stays together. A finally handler is shared by the way that throws and the ways that go
// on, so it gets a copy for the former. And an inner loop may share its header with an outer one that has a barrier, so
// the outer one gets its own.
#include "ir/analysis/convergence.h"
#include "ir/evaluate.h"
#include "ir/group.h"
#include "ir/passes.h"
#include "ir/passes/loop_nest.h"
#include "ir/passes/slots.h"

// Handlers that lie around each other take a round each.
enum { MOST_ROUNDS = 64, MOST_VALUES_IN_ALL_ROUNDS = 4000000, LARGEST_HANDLER = 256, DEEPEST_TEST = 3 };

// ---- Handlers

// The blocks from a phi to a branch that, for some operands of the phi, turns to code that can only throw.
typedef struct Handler {
    Arena *arena;
    IrBlock *start, *end, *thrower;
    IrBlockList sources; // that bring those operands
    IrBlockList blocks;
} Handler;

// Handlers that share no block are copied together.
typedef struct Round {
    VEC(Handler *) handlers;
    const Handler **owners; // by block id, as are the copies
    IrBlock **blocks;
    uint32_t block_count; // before any were added
    IrValue **values;     // the copies, by value id
} Round;

static const Handler *find_owner(const Round *round, const IrBlock *block) {
    return block && block->id < round->block_count ? round->owners[block->id] : NULL;
}

static IrValue *find_selector(IrValue *condition) {
    for (int depth = 0; depth < DEEPEST_TEST && condition->op != IR_PHI; depth++) {
        bool has_one_input = condition->operand_count == 1 ||
                             (condition->operand_count == 2 && ir_operand(condition, 1)->op == IR_CONST);
        if (!has_one_input || !ir_has_property(condition, IR_PURE)) return NULL;
        condition = ir_operand(condition, 0);
    }
    return condition->op == IR_PHI ? condition : NULL;
}

static bool evaluate_test(const IrValue *test, uint64_t selector, uint64_t *result) {
    *result = selector;
    if (test->op == IR_PHI) return true;
    uint64_t operands[3] = {0, test->operand_count > 1 ? ir_operand(test, 1)->imm : 0};
    return evaluate_test(ir_operand(test, 0), selector, &operands[0]) &&
           ir_evaluate(test->op, test->type, ir_operand(test, 0)->type, operands, result);
}

static bool find_sources(Handler *handler) {
    const IrValue *selector = find_selector(ir_operand(handler->end->last, 0));
    if (!selector) return false;
    handler->start = selector->block;
    for (uint32_t index = 0; index < selector->operand_count; index++) {
        const IrValue *operand = ir_operand(selector, index);
        uint64_t holds = 0;
        if (operand->op == IR_CONST && evaluate_test(ir_operand(handler->end->last, 0), operand->imm, &holds) &&
            handler->end->successors[!holds] == handler->thrower)
            VEC_PUSH(handler->arena, handler->sources, handler->start->predecessors.items[index]);
    }
    return handler->sources.count > 0;
}

static bool claim_block(const Round *round, Handler *handler, IrBlock *block) {
    if (!round->owners[block->id]) {
        round->owners[block->id] = handler;
        VEC_PUSH(handler->arena, handler->blocks, block);
    }
    return round->owners[block->id] == handler;
}

// Fails for a handler that is large, has a barrier, can start again without passing its end, or overlaps another.
static bool claim_blocks(const Round *round, Handler *handler) {
    if (!claim_block(round, handler, handler->end)) return false;
    for (uint32_t next = 0; next < handler->blocks.count; next++) {
        const IrBlock *block = handler->blocks.items[next];
        if (next == LARGEST_HANDLER || ir_holds_barrier(block)) return false;
        if (block == handler->start) continue;
        VEC_EACH (source, block->predecessors)
            if (!claim_block(round, handler, *source)) return false;
    }
    VEC_EACH (source, handler->start->predecessors)
        if (find_owner(round, *source) == handler) return false;
    return true;
}

// Afterwards what a handler computes leaves each of its blocks only through memory.
static void demote_results(const Round *round, IrFunction *function, Arena *arena) {
    ir_demote_phis(function);
    IrSlot *slots = ARENA_ARRAY(arena, IrSlot, function->value_count);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (user, block) {
            for (uint32_t index = 0; index < user->operand_count; index++) {
                IrValue *operand = ir_operand(user, index);
                if (operand->block != block && find_owner(round, operand->block))
                    ir_pass_through_slot(&slots[operand->id], user, index);
            }
        }
    }
}

static void copy_handler(const Round *round, const Handler *handler, IrFunction *function) {
    IrBlock **blocks = round->blocks;
    IrValue **values = round->values;
    VEC_EACH (block, handler->blocks) blocks[(*block)->id] = ir_add_block(function);
    VEC_EACH (item, handler->blocks) {
        const IrBlock *block = *item;
        IrBuilder builder = ir_build_at_end(blocks[block->id]);
        IR_EACH_VALUE (value, block) {
            builder.location = value->location;
            IrValue *copy =
                ir_emit(&builder, value->op, value->type, value->imm, value->operands, value->operand_count);
            copy->callee = value->callee;
            for (uint32_t index = 0; index < copy->operand_count; index++)
                if (ir_operand(copy, index)->block == block)
                    copy->operands[index] = values[ir_operand(copy, index)->id];
            values[value->id] = copy;
        }
        for (uint32_t side = 0; side < block->successor_count; side++) {
            IrBlock *next = block->successors[side];
            ir_add_edge(builder.block, find_owner(round, next) == handler ? blocks[next->id] : next);
        }
    }
    IrBlock *end = blocks[handler->end->id];
    ir_remove_edge(end, end->successors[end->successors[0] == handler->thrower]);
    VEC_EACH (source, handler->sources) ir_redirect_edge(*source, handler->start, blocks[handler->start->id]);
}

static Round find_handlers(IrFunction *function, Arena *arena) {
    IrConvergence convergence = ir_find_convergence(function, arena);
    Round round = {.owners = ARENA_ARRAY(arena, const Handler *, function->block_count),
                   .blocks = ARENA_ARRAY(arena, IrBlock *, function->block_count),
                   .block_count = function->block_count};
    VEC_EACH (item, convergence.order) {
        IrBlock *block = *item;
        if (block->last->op != IR_BRANCH) continue;
        bool is_first_live = convergence.is_live[block->successors[0]->id];
        if (is_first_live == convergence.is_live[block->successors[1]->id]) continue;
        Handler *handler = ARENA_NEW(arena, Handler);
        *handler = (Handler){.arena = arena, .end = block, .thrower = block->successors[is_first_live]};
        if (find_sources(handler) && claim_blocks(&round, handler))
            VEC_PUSH(arena, round.handlers, handler);
        else
            VEC_EACH (claimed, handler->blocks) round.owners[(*claimed)->id] = NULL;
    }
    return round;
}

static bool separate_handlers(IrFunction *function) {
    Arena scratch = {0};
    Round round = find_handlers(function, &scratch);
    if (round.handlers.count) {
        demote_results(&round, function, &scratch);
        round.values = ARENA_ARRAY(&scratch, IrValue *, function->value_count);
        VEC_EACH (handler, round.handlers) copy_handler(&round, *handler, function);
    }
    arena_free(&scratch);
    return round.handlers.count > 0;
}

// ---- Loops

static void separate_loops(IrFunction *function, Arena *arena) {
    IrDominators dominators = ir_find_dominators(function, arena);
    IrLoops loops = ir_find_loops(function, &dominators, arena);
    const IrBlock **last_barrier = ARENA_ARRAY(arena, const IrBlock *, function->block_count); // among its dominators
    for (uint32_t position = 1; position < dominators.count; position++) {
        const IrBlock *block = dominators.order[position];
        last_barrier[block->id] =
            ir_holds_barrier(block) ? block : last_barrier[dominators.nodes[block->id].parent->id];
    }
    for (uint32_t index = 0; index < loops.count; index++) {
        const IrLoop *loop = loops.items[index];
        IrBlockList outer = {0};
        uint32_t meeting = 0; // latches behind a barrier of the loop
        VEC_EACH (source, loop->header->predecessors) {
            bool is_latch = ir_loop_contains(&loops, loop, *source);
            if (is_latch && !ir_loop_contains(&loops, loop, last_barrier[(*source)->id])) continue;
            meeting += is_latch;
            VEC_PUSH(arena, outer, *source);
        }
        if (meeting && meeting < loop->latches.count) ir_funnel_edges(loop->header, outer);
    }
}

void ir_untangle_barriers(IrFunction *function) {
    if (!ir_has_barriers(function)) return;
    uint64_t work = 0;
    for (int round = 0; round < MOST_ROUNDS && !function->excess && separate_handlers(function); round++) {
        work += function->value_count;
        if (work > MOST_VALUES_IN_ALL_ROUNDS)
            function->excess = "barriers, and too many `finally` blocks around each other for its size; split it";
        ir_simplify(function);
    }
    Arena scratch = {0};
    separate_loops(function, &scratch);
    arena_free(&scratch);
    ir_simplify(function);
}
