// Gives a loop a second version without the checks that one test before it can vouch for. The test never throws: if it
// fails, the checked version runs, and throws where the program would have. The test goes before the outermost loop at
// which it vouches for as much as it would further in.
#include "ir/group.h"
#include "ir/passes/loop_tests.h"
#include "ir/passes/steps.h"

enum { LARGEST_BODY = 600, DEEPEST_NEST = 4, FEWEST_ITERATIONS = 8 };

typedef struct Versioner {
    Arena scratch;
    IrLoopNest nest;
    IrCounter *counters;
    IrValueList values;  // of the loop at hand
    IrValueList vouched; // the checks to remove
} Versioner;

// A check under a condition is often out of range just where the condition skips it.
static bool runs_in_all_iterations(const IrLoopNest *nest, const IrLoop *outermost, const IrBlock *block) {
    for (const IrLoop *loop = nest->loops.innermost[block->id]; loop != outermost->parent; loop = loop->parent) {
        if (loop->depth - outermost->depth >= DEEPEST_NEST) return false;
        if (!ir_dominates(&nest->dominators, block, loop->latches.items[0])) return false;
        block = loop->header;
    }
    return true;
}

static bool runs_often(const Versioner *versioner, const IrLoop *outermost, const IrValue *check) {
    int64_t total = 1;
    const IrLoop *loop = versioner->nest.loops.innermost[check->block->id];
    for (; loop != outermost->parent && total < FEWEST_ITERATIONS; loop = loop->parent) {
        const IrCounter *counter = &versioner->counters[loop->index];
        if (!counter->phi || counter->start->op != IR_CONST || counter->limit->op != IR_CONST) return true;
        int64_t distance = (int32_t)(uint32_t)(counter->limit->imm - counter->start->imm);
        int64_t count = distance / counter->step + counter->is_inclusive;
        if (count > 1) total *= count;
    }
    return total >= FEWEST_ITERATIONS;
}

static IrValue *find_test(const Versioner *versioner, const IrLoop *loop, const IrValue *check, IrBlock *trial) {
    const IrLoopNest *nest = &versioner->nest;
    bool is_invariant = !ir_loop_contains(&nest->loops, loop, ir_operand(check, 0)->block);
    if (!is_invariant && !runs_in_all_iterations(nest, loop, check->block)) return NULL;
    IrLoopTester tester = {
        .nest = nest, .counters = versioner->counters, .loop = loop, .builder = ir_build_at_end(trial)};
    return ir_emit_loop_test(&tester, check);
}

static bool is_better_further_in(const Versioner *versioner, const IrLoop *loop, const IrValue *check) {
    const IrLoop *inner = versioner->nest.loops.innermost[check->block->id];
    IrBlock trial = {.function = versioner->nest.function};
    return inner != loop && runs_often(versioner, inner, check) && find_test(versioner, inner, check, &trial);
}

// Adds the loop's test to `trial`, which is no part of the function. Returns NULL if the loop is better left alone.
static IrValue *build_test(Versioner *versioner, const IrLoop *loop, IrBlock *trial) {
    IrBuilder builder = ir_build_at_end(trial);
    IrValue *all = ir_constant(builder.function, IR_BOOL, 1);
    bool pays = false;
    VEC_EACH (item, versioner->values) {
        IrValue *check = *item;
        if (check->op != IR_CHECK) continue;
        IrValue *test = find_test(versioner, loop, check, trial);
        if (!test && is_better_further_in(versioner, loop, check)) return NULL;
        if (!test) continue;
        all = ir_emit_binary(&builder, IR_AND, all, test);
        pays |= runs_often(versioner, loop, check);
        VEC_PUSH(&versioner->scratch, versioner->vouched, check);
    }
    return pays ? all : NULL;
}

static IrValue *place_test(Versioner *versioner, const IrLoop *loop) {
    IrBlock trial = {.function = versioner->nest.function};
    uint32_t vouched_count = versioner->vouched.count;
    IrValue *test = build_test(versioner, loop, &trial);
    if (!test) versioner->vouched.count = vouched_count;
    while (test && trial.first) ir_place_value(trial.first, ir_preheader(loop), ir_preheader(loop)->last);
    return test;
}

// Work items may take different versions. They could not meet inside, nor agree there on which barrier comes next.
static bool keeps_group_together(const Versioner *versioner, const IrLoop *loop, bool has_barriers) {
    uint32_t exits = 0;
    VEC_EACH (item, versioner->values) {
        if (ir_has_property(*item, IR_CONVERGES)) return false;
        for (uint32_t side = 0; (*item)->op == IR_BRANCH && side < 2; side++)
            exits += !ir_loop_contains(&versioner->nest.loops, loop, (*item)->block->successors[side]);
    }
    return !has_barriers || exits == 1;
}

bool ir_version_loops(IrFunction *function, uint32_t *budget) {
    Versioner versioner = {0};
    versioner.nest = ir_prepare_loops(function, &versioner.scratch);
    const IrLoops *loops = &versioner.nest.loops;
    versioner.counters = ARENA_ARRAY(&versioner.scratch, IrCounter, loops->count);
    for (uint32_t index = 0; index < loops->count; index++)
        versioner.counters[index] = ir_find_counter(loops, &versioner.nest.dominators, loops->items[index]);
    bool has_barriers = ir_has_barriers(function);
    IrLoopCopies *copies = ARENA_ARRAY(&versioner.scratch, IrLoopCopies, loops->count);
    for (uint32_t index = 0; index < loops->count; index++) {
        const IrLoop *loop = loops->items[index];
        uint32_t limit = *budget < LARGEST_BODY ? *budget : LARGEST_BODY;
        if (!ir_list_copyable_values(loop, limit, &versioner.values, &versioner.scratch)) continue;
        if (!keeps_group_together(&versioner, loop, has_barriers)) continue;
        copies[index].test = place_test(&versioner, loop);
        if (!copies[index].test) continue;
        *budget -= versioner.values.count;
        index = loop->end - 1;
    }
    bool changed = versioner.vouched.count > 0;
    if (changed) ir_copy_loops(&versioner.nest, copies, &versioner.scratch);
    VEC_EACH (check, versioner.vouched) {
        VEC_PUSH(function->arena, function->hoisted_checks, (*check)->location);
        ir_remove_value(*check);
    }
    arena_free(&versioner.scratch);
    return changed;
}
