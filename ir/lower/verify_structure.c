// Checks SPIR-V's rules for structured control flow (2.11) in one walk. Constructs are ranges of the list of blocks, so
// each rule is about where an edge may lead from the innermost one.
#include "ir/lower/structurize.h"

enum { DEEPEST_NESTING = 1023 }; // one of the universal limits (2.17)

typedef struct Place {
    uint32_t position;               // in the list, from 1
    const IrBlock *construct, *loop; // the headers of the innermost ones around it; a header lies outside its own
    bool is_merge;
} Place;

static const char *find_places(const IrFunction *function, Place *places) {
    Place here = {0};
    uint32_t depth = 0;
    IR_EACH_BLOCK (block, function) {
        here.position++;
        here.is_merge = here.construct && here.construct->merge == block;
        if (here.is_merge) {
            if (here.construct->latch && here.construct->latch != block->previous)
                return "a loop goes on after its latch";
            here.loop = places[here.construct->id].loop;
            here.construct = places[here.construct->id].construct;
            depth--;
        }
        places[block->id] = here;
        if (block->latch) here.loop = block;
        if (block->merge) here.construct = block;
        if (block->merge && ++depth > DEEPEST_NESTING) return "constructs nest too deep";
    }
    return here.construct ? "a construct does not end within the one around it" : NULL;
}

static const char *verify_edges(const Place *places, const IrBlock *block) {
    const Place *from = &places[block->id];
    const IrBlock *construct = block->merge ? block : from->construct, *loop = block->latch ? block : from->loop;
    if (loop && block == loop->latch)
        return block->successor_count == 1 && block->successors[0] == loop ? NULL : "a latch does not only jump back";
    bool breaks = false;
    for (uint32_t side = 0; side < block->successor_count; side++) {
        const IrBlock *target = block->successors[side];
        const Place *to = &places[target->id];
        bool is_break = loop && target == loop->merge;
        breaks |= is_break;
        if (is_break || (construct && target == construct->merge)) continue;
        if (to->position <= from->position) return "a block that is no latch jumps back";
        if (to->construct != construct || to->is_merge) return "an edge enters or leaves a construct midway";
    }
    bool is_selection = block->merge && !block->latch;
    if (is_selection) return block->successor_count == 2 ? NULL : "a selection has no condition";
    return block->successor_count < 2 || breaks ? NULL : "a branch has no merge and is no break";
}

const char *ir_verify_structure(const IrFunction *function) {
    Arena scratch = {0};
    Place *places = ARENA_ARRAY(&scratch, Place, function->block_count);
    const char *problem = find_places(function, places);
    for (const IrBlock *block = function->entry; block && !problem; block = block->next) {
        if (block != function->entry && !block->predecessors.count)
            problem = "a block is unreachable";
        else if (block->latch && (!block->merge || block->predecessors.count < 2))
            problem = "a loop has no merge or no way in";
        else
            problem = verify_edges(places, block);
    }
    arena_free(&scratch);
    return problem;
}
