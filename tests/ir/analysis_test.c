// Dominators and loops of random graphs, against their definitions.
#include "ir/analysis/loops.h"
#include "ir/fold/build.h"
#include "tests/common/random.h"

#include <criterion/criterion.h>

enum { BLOCK_COUNT = 24, GRAPH_COUNT = 200 };

static IrFunction *create_graph(Arena *arena, uint64_t seed, IrBlock **blocks) {
    IrFunction *function = ir_create_function(NULL, arena, "graph", IR_VOID, NULL, 0);
    for (uint32_t i = 0; i < BLOCK_COUNT; i++) blocks[i] = ir_add_block(function);
    for (uint32_t i = 0; i < BLOCK_COUNT; i++) {
        IrBuilder builder = ir_build_at_end(blocks[i]);
        IrBlock *near = blocks[1 + (i + test_random(&seed) % 5 / 4) % (BLOCK_COUNT - 1)];
        IrBlock *far = blocks[1 + test_random(&seed) % (BLOCK_COUNT - 1)];
        ir_emit_branch(&builder, ir_constant(function, IR_BOOL, 0), near, test_random(&seed) % 2 ? far : near);
    }
    return function;
}

// A bit for each block that `from` reaches without entering `avoided`.
static uint32_t reach(const IrBlock *from, const IrBlock *avoided, uint32_t seen) {
    if (from == avoided || seen >> from->id & 1) return seen;
    seen |= 1U << from->id;
    for (uint32_t side = 0; side < from->successor_count; side++) seen = reach(from->successors[side], avoided, seen);
    return seen;
}

static void expect_loop(const IrLoops *loops, const IrDominators *dominators, const IrLoop *loop) {
    uint32_t latches = 0;
    uint32_t listed = 0;
    VEC_EACH (latch, loop->latches) latches |= 1U << (*latch)->id;
    for (uint32_t i = 0; i < loop->block_count; i++) listed |= 1U << loop->blocks[i]->id;
    cr_assert_eq(loop->blocks[0], loop->header);
    IR_EACH_BLOCK (block, loop->header->function) {
        bool belongs =
            block == loop->header || (ir_is_reachable(dominators, block) && reach(block, loop->header, 0) & latches);
        if (ir_loop_contains(loops, loop, block) != belongs || (listed >> block->id & 1) != belongs)
            cr_assert_fail("b%u and the loop at b%u", block->id, loop->header->id);
    }
}

Test(analysis, finds_dominators_and_loops_by_their_definitions) {
    for (uint64_t seed = 0; seed < GRAPH_COUNT; seed++) {
        Arena arena = {0};
        IrBlock *blocks[BLOCK_COUNT];
        const IrFunction *function = create_graph(&arena, seed, blocks);
        IrDominators dominators = ir_find_dominators(function, &arena);
        for (uint32_t above = 0; above < BLOCK_COUNT; above++) {
            uint32_t dominated = reach(blocks[0], NULL, 0) & ~reach(blocks[0], blocks[above], 0);
            for (uint32_t below = 0; below < BLOCK_COUNT; below++)
                if (ir_dominates(&dominators, blocks[above], blocks[below]) != (dominated >> below & 1))
                    cr_assert_fail("seed %lu: b%u over b%u", seed, above, below);
        }
        IrLoops loops = ir_find_loops(function, &dominators, &arena);
        for (uint32_t index = 0; index < loops.count; index++) expect_loop(&loops, &dominators, loops.items[index]);
        arena_free(&arena);
    }
}
