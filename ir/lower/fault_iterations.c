// A load waits for the checks before it, so a loop that checks what it has loaded, as x[columns[j]] does, could not
// start an iteration's loads until the last one's had come. Where the iterations owe each other nothing, a load waits
// only for the checks of its own. The passes may have used a check to bound what the loop carries, so no check may
// speak of that, and nothing that has to be safe may rest on more than the counter.
#include "ir/analysis/counters.h"
#include "ir/lower/faults.h"

enum { ON_COUNTER = 1, ON_CARRIED = 2 }; // what a value depends on; a load's result is free of the counter

static bool is_independent(const IrLoop *loop, const IrValue *value, uint32_t sources) {
    if (value->op == IR_CHECK) return !sources && value->block == loop->latches.items[0];
    if (value->op != IR_DEVICE_LOAD && ir_has_property(value, IR_READS | IR_WRITES | IR_THROWS | IR_CONVERGES))
        return false;
    return !(sources & ON_CARRIED) || !ir_has_property(value, IR_READS | IR_PARTIAL | IR_ENDS_BLOCK);
}

static bool has_independent_iterations(const IrFaultPass *pass, const IrLoop *loop, uint8_t *sources) {
    IrCounter counter = ir_find_counter(&pass->loops, &pass->dominators, loop);
    if (!counter.phi || loop->end != loop->index + 1 || loop->block_count > 2) return false;
    for (uint32_t position = 0; position < loop->block_count; position++) {
        const IrBlock *block = loop->blocks[position];
        if (block->last->op == IR_BRANCH && block != counter.exit.block) return false;
        IR_EACH_VALUE (value, block) {
            uint8_t found = value->op != IR_PHI ? 0 : value == counter.phi ? ON_COUNTER : ON_CARRIED;
            for (uint32_t index = 0; value->op != IR_PHI && index < value->operand_count; index++) {
                const IrValue *operand = ir_operand(value, index);
                if (ir_loop_contains(&pass->loops, loop, operand->block)) found |= sources[operand->id];
            }
            if (!is_independent(loop, value, found)) return false;
            sources[value->id] = value->op == IR_DEVICE_LOAD ? 0 : found;
        }
    }
    return true;
}

void ir_find_independent_loops(IrFaultPass *pass) {
    IrFunction *function = pass->lowering->function;
    uint8_t *sources = ARENA_ARRAY(pass->scratch, uint8_t, function->value_count);
    pass->is_independent = ARENA_ARRAY(pass->scratch, bool, pass->loops.count);
    for (uint32_t index = 0; !pass->paces && index < pass->loops.count; index++) {
        pass->is_independent[index] = pass->loop_sites[index] != IR_NO_SITE &&
                                      has_independent_iterations(pass, pass->loops.items[index], sources);
    }
}
