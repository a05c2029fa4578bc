// A short loop that walks along a row gets a copy before it that takes four steps at once, whose loads can then be
// joined. The loop itself does what is left. Drivers unroll too, but cannot know that the row is aligned.
#include "ir/lower/edit.h"
#include "ir/passes/loop_nest.h"
#include "ir/passes/steps.h"
#include "ir/variants/plan.h"

enum { STEPS = 4, LARGEST_BODY = 48, DEEPEST_ADDRESS = 8, UNKNOWN_STRIDE = 1 << 16 };

typedef struct Walk {
    const IrLoops *loops;
    const IrLoop *loop;
    IrCounter counter;
    IrValueList values;
} Walk;

// How much a value grows with each step.
static uint64_t find_stride(const Walk *walk, const IrValue *value, uint32_t depth) {
    if (value == walk->counter.phi) return 1;
    if (!ir_loop_contains(walk->loops, walk->loop, value->block)) return 0;
    bool is_scaled = ir_has_immediate(value, IR_MUL) && ir_immediate(value) < UNKNOWN_STRIDE;
    bool is_sum = value->op == IR_ADD || value->op == IR_OFFSET || value->op == IR_SEXT_SMALL;
    if (depth == DEEPEST_ADDRESS || !(is_scaled || is_sum)) return UNKNOWN_STRIDE;
    uint64_t stride = 0;
    for (uint32_t index = 0; index < value->operand_count; index++)
        stride += find_stride(walk, ir_operand(value, index), depth + 1);
    if (is_scaled) stride *= ir_immediate(value);
    return stride < UNKNOWN_STRIDE ? stride : UNKNOWN_STRIDE;
}

static bool counts_plainly(const IrCounter *counter, const IrLoop *loop) {
    if (!counter->phi || counter->step != 1 || !counter->is_signed || counter->is_inclusive || counter->tests_next)
        return false;
    return counter->start->op == IR_CONST && counter->start->imm % STEPS == 0 && counter->exit.block == loop->header &&
           loop->block_count == 2 && loop->blocks[1]->last->op == IR_JUMP;
}

static bool walks_along_a_row(const Walk *walk) {
    bool found = false;
    VEC_EACH (item, walk->values) {
        const IrValue *value = *item;
        if (value->op != IR_LOAD && ir_has_property(value, IR_READS | IR_WRITES | IR_THROWS | IR_CONVERGES))
            return false;
        found |= value->op == IR_LOAD && find_stride(walk, ir_operand(value, 0), 0) == value->imm;
    }
    return found;
}

static IrValue *copy_of(IrValue *const *copies, IrValue *value) {
    return copies[value->id] ? copies[value->id] : value;
}

// `state` holds a value for each phi of the header.
static void emit_step(const Walk *walk, IrBuilder *builder, IrValue **copies, IrValueList state) {
    uint32_t position = 0;
    IR_EACH_PHI (phi, walk->loop->header) copies[phi->id] = state.items[position++];
    VEC_EACH (item, walk->values) {
        const IrValue *value = *item;
        if (value->op == IR_PHI || ir_has_property(value, IR_ENDS_BLOCK)) continue;
        IrValue *operands[3];
        for (uint32_t index = 0; index < value->operand_count; index++)
            operands[index] = copy_of(copies, ir_operand(value, index));
        builder->location = value->location;
        copies[value->id] = ir_emit_like(builder, value, operands);
    }
    position = 0;
    IR_EACH_PHI (phi, walk->loop->header)
        state.items[position++] = copy_of(copies, ir_operand(phi, !walk->counter.entry));
}

static void add_long_steps(const Walk *walk, Arena *scratch) {
    const IrCounter *counter = &walk->counter;
    IrBlock *header = walk->loop->header;
    IrValue **copies = ARENA_ARRAY(scratch, IrValue *, header->function->value_count);
    IrBuilder before = ir_build_before(ir_split_incoming(header, counter->entry)->last);
    IrBuilder test = ir_build_before(ir_split_incoming(header, counter->entry)->last);
    IrBlock *done = ir_split_incoming(header, counter->entry);
    IrBuilder body = ir_build_at_end(ir_add_block(header->function));

    IrValueList state = {0};
    IR_EACH_PHI (phi, header) {
        IrValue *twin = ir_add_phi(test.block, phi->type);
        ir_add_phi_operand(twin, ir_operand(phi, counter->entry));
        phi->operands[counter->entry] = twin;
        VEC_PUSH(scratch, state, twin);
    }
    IrValue *end = ir_emit_immediate(&before, IR_AND, counter->limit, -STEPS);
    IrValue *goes_on = ir_emit_binary(&test, IR_SLT, ir_operand(counter->phi, counter->entry), end);
    ir_replace_jump(test.block, goes_on, body.block, done);
    for (uint32_t step = 0; step < STEPS; step++) emit_step(walk, &body, copies, state);
    ir_emit_jump(&body, test.block);
    uint32_t position = 0;
    IR_EACH_PHI (phi, header) ir_add_phi_operand(ir_operand(phi, counter->entry), state.items[position++]);
}

bool ir_unroll_rows(IrFunction *function) {
    Arena scratch = {0};
    IrLoopNest nest = ir_prepare_loops(function, &scratch);
    VEC(Walk) walks = {0};
    for (uint32_t index = 0; index < nest.loops.count; index++) {
        Walk walk = {.loops = &nest.loops, .loop = nest.loops.items[index]};
        walk.counter = ir_find_counter(&nest.loops, &nest.dominators, walk.loop);
        if (counts_plainly(&walk.counter, walk.loop) &&
            ir_list_copyable_values(walk.loop, LARGEST_BODY, &walk.values, &scratch) && walks_along_a_row(&walk))
            VEC_PUSH(&scratch, walks, walk);
    }
    VEC_EACH (walk, walks) add_long_steps(walk, &scratch);
    arena_free(&scratch);
    ir_simplify(function);
    return walks.count > 0;
}
