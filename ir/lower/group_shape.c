// Chooses the group of a kernel that does not set one. Its rows are as wide as a subgroup on most devices, so that the
// subgroup's accesses fall on neighbouring addresses, unless a subgroup that covers a tile touches far fewer lines.
#include "ir/analysis/counters.h"
#include "ir/analysis/strides.h"
#include "ir/lower/lower.h"

enum { SUBGROUP_SIZE = 32, TILE_WIDTH = 8, LOOP_WEIGHT = 16 };

typedef struct Shaper {
    Arena scratch;
    IrDominators dominators;
    IrLoops loops;
    const uint32_t *strides[2]; // by axis
} Shaper;

static uint32_t count_lines(uint32_t items, uint32_t stride) {
    return items * stride > IR_SCATTERED ? items * stride / IR_SCATTERED : 1;
}

static uint64_t weigh_accesses(const Shaper *shaper, uint32_t width) {
    uint64_t total = 0;
    for (uint32_t position = 0; position < shaper->dominators.count; position++) {
        const IrBlock *block = shaper->dominators.order[position];
        uint64_t weight = shaper->loops.innermost[block->id] ? LOOP_WEIGHT : 1;
        IR_EACH_VALUE (value, block) {
            if (value->op != IR_LOAD && value->op != IR_STORE) continue;
            uint32_t address = ir_operand(value, 0)->id;
            total += weight * count_lines(width, shaper->strides[0][address]) *
                     count_lines(SUBGROUP_SIZE / width, shaper->strides[1][address]);
        }
    }
    return total;
}

void ir_choose_group_size(IrLowering *lowering) {
    IrKernel *kernel = lowering->kernel;
    if (kernel->group_size[0]) {
        for (uint32_t axis = 0; axis < 3; axis++)
            lowering->group_size[axis] = kernel->group_size[axis] ? kernel->group_size[axis] : 1;
        return;
    }
    bool is_loose = !(kernel->flags & C2S_KERNEL_WHOLE_GROUPS);
    if (is_loose) kernel->flags |= C2S_KERNEL_LOOSE_GROUPS;
    Shaper shaper = {0};
    shaper.dominators = ir_find_dominators(kernel->function, &shaper.scratch);
    shaper.loops = ir_find_loops(kernel->function, &shaper.dominators, &shaper.scratch);
    for (uint32_t axis = 0; axis < 2; axis++)
        shaper.strides[axis] = ir_find_strides(&shaper.dominators, axis, &shaper.scratch);
    bool prefers_tiles = is_loose && 2 * weigh_accesses(&shaper, TILE_WIDTH) < weigh_accesses(&shaper, SUBGROUP_SIZE);
    uint32_t width = prefers_tiles ? TILE_WIDTH : SUBGROUP_SIZE;
    lowering->group_size[0] = kernel->rank == 1 ? IR_DEFAULT_GROUP_SIZE : width;
    lowering->group_size[1] = IR_DEFAULT_GROUP_SIZE / lowering->group_size[0];
    lowering->group_size[2] = 1;
    arena_free(&shaper.scratch);
}
