// Control dependence from post-dominators (Ferrante, Ottenstein and Warren, 1987), on the live blocks.
#include "ir/analysis/convergence.h"

#include "ir/group.h"

enum { MOST_DECISIONS = 2000000 };

// Marks the block and all from which it can be reached.
static void mark_backwards(Arena *arena, bool *marks, IrBlock *start) {
    if (marks[start->id]) return;
    IrBlockList work = {0};
    marks[start->id] = true;
    VEC_PUSH(arena, work, start);
    while (work.count) {
        const IrBlock *block = VEC_POP(work);
        VEC_EACH (source, block->predecessors) {
            if (!marks[(*source)->id]) VEC_PUSH(arena, work, *source);
            marks[(*source)->id] = true;
        }
    }
}

static uint32_t count_live_successors(const IrConvergence *result, const IrBlock *block) {
    uint32_t count = 0;
    for (uint32_t side = 0; side < block->successor_count; side++)
        count += result->is_live[block->successors[side]->id];
    return count;
}

// In the reversed graph, node 0 is the end, and a block's node is one above its id. A loop that only a throw can leave
// counts as ending at its last block.
static void find_joins(IrConvergence *result, const IrFunction *function, Arena *arena) {
    IrGraph reversed = ir_create_graph(arena, function->block_count + 1);
    IrBlock **blocks = ARENA_ARRAY(arena, IrBlock *, function->block_count + 1);
    bool *ends = ARENA_ARRAY(arena, bool, function->block_count);
    VEC_EACH (item, result->order) {
        IrBlock *block = blocks[(*item)->id + 1] = *item;
        if (!result->is_live[block->id]) continue;
        VEC_EACH (source, block->predecessors) ir_add_graph_edge(&reversed, block->id + 1, (*source)->id + 1);
        if (count_live_successors(result, block)) continue;
        ir_add_graph_edge(&reversed, 0, block->id + 1);
        mark_backwards(arena, ends, block);
    }
    for (uint32_t position = result->order.count; position-- > 0;) {
        IrBlock *block = result->order.items[position];
        if (!result->is_live[block->id] || ends[block->id]) continue;
        ir_add_graph_edge(&reversed, 0, block->id + 1);
        mark_backwards(arena, ends, block);
    }
    const uint32_t *parents = ir_find_graph_dominators(&reversed);
    VEC_EACH (block, result->order)
        if (result->is_live[(*block)->id]) result->joins[(*block)->id] = blocks[parents[(*block)->id + 1]];
}

// Returns false if there are too many, as among thousands of jumps backwards.
static bool find_decisions(IrConvergence *result) {
    VEC_EACH (item, result->order) {
        if (result->decisions.edges.count > MOST_DECISIONS) return false;
        const IrBlock *branch = *item;
        for (uint32_t side = 0; side < 2 && count_live_successors(result, branch) == 2; side++)
            for (const IrBlock *block = branch->successors[side]; block != result->joins[branch->id];
                 block = result->joins[block->id])
                ir_add_graph_edge(&result->decisions, branch->id, block->id);
    }
    return true;
}

static void find_deciders(IrConvergence *result, Arena *arena) {
    const IrGraph *graph = &result->decisions;
    VEC(uint32_t) work = {0};
    VEC_EACH (block, result->order)
        if (ir_holds_barrier(*block)) VEC_PUSH(arena, work, (*block)->id);
    while (work.count) {
        uint32_t decided = VEC_POP(work);
        for (uint32_t edge = graph->first_in[decided]; edge; edge = graph->edges.items[edge].next_in) {
            uint32_t branch = graph->edges.items[edge].from;
            if (!result->decides_barrier[branch]) VEC_PUSH(arena, work, branch);
            result->decides_barrier[branch] = true;
        }
    }
}

IrConvergence ir_find_convergence(IrFunction *function, Arena *arena) {
    IrConvergence result = {
        .order = ir_order_blocks(function, arena),
        .is_live = ARENA_ARRAY(arena, bool, function->block_count),
        .precedes_barrier = ARENA_ARRAY(arena, bool, function->block_count),
        .decides_barrier = ARENA_ARRAY(arena, bool, function->block_count),
        .joins = ARENA_ARRAY(arena, IrBlock *, function->block_count),
        .decisions = ir_create_graph(arena, function->block_count),
    };
    VEC_EACH (block, result.order) {
        bool has_barrier = ir_holds_barrier(*block);
        if (has_barrier) mark_backwards(arena, result.precedes_barrier, *block);
        if (has_barrier || (*block)->last->op == IR_RETURN) mark_backwards(arena, result.is_live, *block);
    }
    find_joins(&result, function, arena);
    if (!find_decisions(&result))
        function->excess = "barriers, and more than 2,000,000 pairs of a branch and a block that it decides on; use "
                           "loops in place of jumps, or split the kernel";
    find_deciders(&result, arena);
    return result;
}
