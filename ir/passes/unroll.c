// Chooses the loops whose iterations are worth copying. Drivers unroll loops themselves, but cannot drop our checks or
// turn our allocs into registers. A loop's length is found by running it on its constants; once all its iterations are
// peeled off, ir_simplify finds the rest unreachable.
#include "ir/analysis/aliases.h"
#include "ir/evaluate.h"
#include "ir/passes/loop_nest.h"
#include "ir/passes/steps.h"

enum {
    MOST_ITERATIONS = 65,
    LARGEST_BODY = 1024,
    LARGEST_PEELED_BODY = 160,
    LARGEST_UNROLLED = 1024,
    LARGEST_UNROLLED_FOR_SHARED = 2048,
    LARGEST_UNROLLED_FOR_ALLOC = 4096,
    LARGEST_PROMOTED_ALLOC = 512, // bytes; more would not fit into registers
};

// What running the loop on its constants tells about a value.
typedef struct Guess {
    uint64_t bits, incoming_bits;
    bool is_known, is_incoming_known;
    bool varies; // it depends on a phi that is known
} Guess;

typedef struct Candidate {
    const IrLoopNest *nest;
    const IrAliases *aliases;
    Guess *guesses; // by value id
    const IrLoop *loop;
    IrValueList values; // of the loop, definitions first
    IrUnrolling mode;
    bool indexes_alloc, indexes_shared, folds_access;
} Candidate;

static bool is_inside(const Candidate *candidate, const IrValue *value) {
    return ir_loop_contains(&candidate->nest->loops, candidate->loop, value->block);
}

static bool runs_every_time(const Candidate *candidate, const IrValue *value) {
    return ir_dominates(&candidate->nest->dominators, value->block, candidate->loop->latches.items[0]);
}

static Guess guess_operand(const Candidate *candidate, const IrValue *operand) {
    if (operand->op == IR_CONST) return (Guess){.bits = operand->imm, .is_known = true};
    return is_inside(candidate, operand) ? candidate->guesses[operand->id] : (Guess){0};
}

static void enter_iteration(const Candidate *candidate, const IrBlock *from) {
    IR_EACH_PHI (phi, candidate->loop->header) {
        Guess incoming = guess_operand(candidate, ir_phi_operand_from(phi, from));
        candidate->guesses[phi->id].incoming_bits = incoming.bits;
        candidate->guesses[phi->id].is_incoming_known = incoming.is_known;
    }
    IR_EACH_PHI (phi, candidate->loop->header) {
        Guess *guess = &candidate->guesses[phi->id];
        guess->bits = guess->incoming_bits;
        guess->is_known = guess->varies = guess->is_incoming_known;
    }
}

static void guess_value(const Candidate *candidate, const IrValue *value) {
    Guess guess = {.is_known = value->operand_count > 0};
    uint64_t operands[3] = {0};
    bool is_decided = false;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        Guess operand = guess_operand(candidate, ir_operand(value, i));
        operands[i] = operand.bits;
        guess.is_known &= operand.is_known;
        guess.varies |= operand.varies;
        is_decided |= value->type == IR_BOOL && operand.is_known && value->op == (operand.bits ? IR_OR : IR_AND);
    }
    if (is_decided) {
        guess.is_known = true;
        guess.bits = value->op == IR_OR;
    } else if (guess.is_known) {
        guess.is_known = ir_evaluate(value->op, value->type, ir_operand(value, 0)->type, operands, &guess.bits);
    }
    candidate->guesses[value->id] = guess;
}

static void note_gain(Candidate *candidate, IrValue *value) {
    if (value->op == IR_CHECK) candidate->folds_access |= guess_operand(candidate, ir_operand(value, 0)).is_known;
    if (value->op == IR_LOAD) candidate->folds_access |= candidate->mode == IR_UNROLL_LOADS;
    if (value->op != IR_OFFSET) return;
    Guess amount = guess_operand(candidate, ir_operand(value, 1));
    const IrValue *base = ir_pointer_base(value);
    if (base->op == IR_DATA) candidate->folds_access |= amount.varies && amount.is_known;
    if (base->op == IR_SHARED) candidate->indexes_shared |= amount.varies;
    if (base->op == IR_ALLOC && ir_operand(base, 0)->op == IR_CONST &&
        ir_operand(base, 0)->imm <= LARGEST_PROMOTED_ALLOC)
        candidate->indexes_alloc |= amount.varies;
}

static bool leaves_loop(const Candidate *candidate, const IrValue *value) {
    if (value->op != IR_BRANCH || !runs_every_time(candidate, value)) return false;
    Guess condition = guess_operand(candidate, ir_operand(value, 0));
    return condition.is_known &&
           !ir_loop_contains(&candidate->nest->loops, candidate->loop, value->block->successors[!condition.bits]);
}

// How often the header runs at most, or 0 if that is unknown or too often.
static uint32_t count_iterations(Candidate *candidate) {
    candidate->indexes_alloc = candidate->indexes_shared = candidate->folds_access = false;
    VEC_EACH (value, candidate->values) candidate->guesses[(*value)->id] = (Guess){0};
    for (uint32_t count = 1; count <= MOST_ITERATIONS; count++) {
        if ((count - 1) * candidate->values.count > LARGEST_UNROLLED_FOR_ALLOC) break;
        enter_iteration(candidate, count == 1 ? ir_preheader(candidate->loop) : candidate->loop->latches.items[0]);
        bool may_leave = false;
        VEC_EACH (item, candidate->values) {
            IrValue *value = *item;
            if (ir_has_property(value, IR_PURE | IR_PARTIAL) && !value->callee) guess_value(candidate, value);
            if (leaves_loop(candidate, value)) return count;
            may_leave |= value->op == IR_BRANCH && guess_operand(candidate, ir_operand(value, 0)).varies;
            note_gain(candidate, value);
        }
        if (!may_leave) break;
    }
    return 0;
}

static bool is_repeated(const Candidate *candidate, const IrValue *value) {
    if (value->op != IR_LOAD && !ir_has_property(value, IR_PARTIAL)) return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (is_inside(candidate, ir_operand(value, i))) return false;
    if (!runs_every_time(candidate, value)) return false;
    VEC_EACH (writer, candidate->values)
        if (value->op == IR_LOAD && ir_may_overwrite(candidate->aliases, *writer, value)) return false;
    return true;
}

static bool repeats_work(const Candidate *candidate) {
    const IrLoop *loop = candidate->loop;
    if (loop->end != loop->index + 1 || candidate->values.count > LARGEST_PEELED_BODY) return false;
    VEC_EACH (value, candidate->values)
        if (is_repeated(candidate, *value)) return true;
    return false;
}

static uint32_t choose_count(Candidate *candidate) {
    uint32_t count = count_iterations(candidate);
    uint32_t size = count ? (count - 1) * candidate->values.count : UINT32_MAX;
    bool wants_peel = candidate->mode == IR_UNROLL_AND_PEEL && repeats_work(candidate);
    if (count && count <= 2) return count;
    if (candidate->indexes_alloc && size <= LARGEST_UNROLLED_FOR_ALLOC) return count;
    // Only in straight code does a driver start the next loads from shared memory early.
    if (candidate->indexes_shared && size <= LARGEST_UNROLLED_FOR_SHARED) return count;
    if ((candidate->folds_access || wants_peel) && size <= LARGEST_UNROLLED) return count;
    return wants_peel;
}

bool ir_unroll_loops(IrFunction *function, IrUnrolling mode, uint32_t *budget) {
    Arena scratch = {0};
    IrLoopNest nest = ir_prepare_loops(function, &scratch);
    IrAliases aliases = mode == IR_UNROLL_AND_PEEL ? ir_find_aliases(function, &scratch) : (IrAliases){0};
    Candidate candidate = {.nest = &nest,
                           .aliases = &aliases,
                           .mode = mode,
                           .guesses = ARENA_ARRAY(&scratch, Guess, function->value_count)};
    IrLoopCopies *copies = ARENA_ARRAY(&scratch, IrLoopCopies, nest.loops.count);
    uint32_t last_chosen = UINT32_MAX;
    for (uint32_t index = nest.loops.count; index-- > 0;) {
        candidate.loop = nest.loops.items[index];
        if (last_chosen < candidate.loop->end ||
            !ir_list_copyable_values(candidate.loop, LARGEST_BODY, &candidate.values, &scratch))
            continue;
        uint32_t count = choose_count(&candidate);
        if (count == 0 || count * candidate.values.count > *budget) continue;
        *budget -= count * candidate.values.count;
        copies[index].peeled = count;
        last_chosen = index;
    }
    if (last_chosen != UINT32_MAX) ir_copy_loops(&nest, copies, &scratch);
    arena_free(&scratch);
    return last_chosen != UINT32_MAX;
}
