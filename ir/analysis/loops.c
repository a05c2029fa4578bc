// Finds loops from the inside out, walking back from their latches and stepping over the loops that are known already.
#include "ir/analysis/loops.h"

typedef struct Finder {
    const IrDominators *dominators;
    Arena *arena;
    IrLoops loops;
    IrLoop **enclosing; // by the id of a header: a loop around its own, as far out as is known; NULL if there is none
    IrBlockList pending;
} Finder;

static IrLoop *find_outermost(Finder *finder, IrLoop *loop) {
    IrLoop *outermost = loop;
    while (finder->enclosing[outermost->header->id]) outermost = finder->enclosing[outermost->header->id];
    while (loop != outermost) {
        IrLoop **link = &finder->enclosing[loop->header->id];
        loop = *link;
        *link = outermost;
    }
    return outermost;
}

// Until the forest is numbered, `end` counts a loop and those inside it.
static void collect_body(Finder *finder, IrLoop *loop) {
    finder->loops.innermost[loop->header->id] = loop;
    VEC_EACH (latch, loop->latches) VEC_PUSH(finder->arena, finder->pending, *latch);
    while (finder->pending.count) {
        IrBlock *block = VEC_POP(finder->pending);
        if (!ir_is_reachable(finder->dominators, block)) continue;
        IrLoop *inner = finder->loops.innermost[block->id];
        if (inner) {
            inner = find_outermost(finder, inner);
            if (inner == loop) continue;
            inner->parent = finder->enclosing[inner->header->id] = loop;
            loop->end += inner->end;
            loop->block_count += inner->block_count;
            block = inner->header;
        } else {
            finder->loops.innermost[block->id] = loop;
            loop->block_count++;
        }
        VEC_EACH (predecessor, block->predecessors) VEC_PUSH(finder->arena, finder->pending, *predecessor);
    }
}

static void find_loop_at(Finder *finder, IrBlock *header) {
    const IrDominatorNode *nodes = finder->dominators->nodes;
    IrBlockList latches = {0};
    VEC_EACH (predecessor, header->predecessors) {
        if (ir_dominates(finder->dominators, header, *predecessor))
            VEC_PUSH(finder->arena, latches, *predecessor);
        else if (nodes[(*predecessor)->id].position > nodes[header->id].position)
            finder->loops.irreducible = true;
    }
    if (!latches.count) return;
    IrLoop *loop = ARENA_NEW(finder->arena, IrLoop);
    *loop = (IrLoop){.header = header, .end = 1, .latches = latches, .block_count = 1};
    finder->loops.count++;
    collect_body(finder, loop);
}

// The next free loop index and place for a block, within a loop or outside all.
typedef struct Cursor {
    uint32_t index;
    IrBlock **block;
} Cursor;

// Gives each loop a slice of its parent's blocks, so that deep nests take no more room than shallow ones.
static void number_forest(Finder *finder) {
    IrLoops *loops = &finder->loops;
    loops->items = ARENA_ARRAY(finder->arena, IrLoop *, loops->count);
    Cursor *cursors = ARENA_ARRAY(finder->arena, Cursor, loops->count);
    Cursor outside = {0, ARENA_ARRAY(finder->arena, IrBlock *, finder->dominators->count)};
    for (uint32_t position = 0; position < finder->dominators->count; position++) {
        IrBlock *block = finder->dominators->order[position];
        IrLoop *loop = loops->innermost[block->id];
        if (!loop) continue;
        if (loop->header == block) {
            Cursor *around = loop->parent ? &cursors[loop->parent->index] : &outside;
            loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
            loop->index = around->index;
            loop->end = around->index += loop->end;
            loop->blocks = around->block;
            around->block += loop->block_count;
            loops->items[loop->index] = loop;
            cursors[loop->index] = (Cursor){loop->index + 1, loop->blocks};
        }
        *cursors[loop->index].block++ = block;
    }
}

IrLoops ir_find_loops(const IrFunction *function, const IrDominators *dominators, Arena *arena) {
    Finder finder = {.dominators = dominators,
                     .arena = arena,
                     .loops.innermost = ARENA_ARRAY(arena, IrLoop *, function->block_count),
                     .enclosing = ARENA_ARRAY(arena, IrLoop *, function->block_count)};
    for (uint32_t position = dominators->count; position-- > 0;) find_loop_at(&finder, dominators->order[position]);
    number_forest(&finder);
    return finder.loops;
}
