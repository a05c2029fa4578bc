// Phis may go at the iterated dominance frontier of the writes (Cytron et al., 1991). A read finds the nearest write or
// phi above it by a binary search, so a variable costs what its own accesses cost, however large the function is.
//
// SSA form itself can be quadratic: each variable takes an operand for each way into a join. So the steps of the search
// are counted, and a variable that would take more than are left stays in memory, at one access for each block.
#include "ir/passes/variables.h"

#include "ir/fold/build.h"

#include <assert.h>
#include <stdlib.h>

enum {
    // Steps that a function may take besides one for each value, and that each variable may take even when those are
    // spent.
    STEPS_PER_FUNCTION = 1 << 15,
    STEPS_PER_ACCESS = 16,
    // A reference in memory hides which object it is, and with that what a call on it runs.
    STEPS_FOR_REFERENCES = 1 << 19,
    FRONTIER_FACTOR = 16,  // an entry of a frontier costs far less than a phi's operand
    MOST_OPERANDS = 32766, // of a phi: what one instruction of SPIR-V can hold
};

// What a block does with the variable whose stamp it carries.
typedef struct IrBlockState {
    uint32_t stamp;
    bool is_join;
    IrValue *written, *phi;
} IrBlockState;

// From this place in the pre-order until the next span, `block` is the nearest dominator that defines the variable.
typedef struct Span {
    uint32_t start;
    IrBlock *block;
} Span;

typedef VEC(Span) Spans;

typedef struct Finisher {
    IrSsaBuilder *ssa;
    IrVariable variable;
    Arena arena;
    Spans spans;
    IrValueList phis, empty_phis;
    uint64_t step_limit;
} Finisher;

void ir_write_variable(IrSsaBuilder *ssa, IrVariable *variable, IrBlock *block, IrValue *value) {
    variable->current = (IrBinding){block, value};
    if (variable->writes.count && VEC_LAST(variable->writes).block == block) variable->writes.count--;
    VEC_PUSH(ssa->scratch, variable->writes, variable->current);
}

IrValue *ir_read_variable(IrSsaBuilder *ssa, IrVariable *variable, IrBlock *block) {
    if (variable->current.block != block) {
        variable->current = (IrBinding){block, ir_create_value(ssa->function, IR_PHI, variable->type, 0, NULL, 0)};
        VEC_PUSH(ssa->scratch, variable->reads, variable->current);
    }
    return variable->current.value;
}

// Returns whether the variable may go on.
static bool take_steps(const Finisher *finisher, uint32_t count) {
    if (finisher->ssa->steps + count > finisher->step_limit) return false;
    finisher->ssa->steps += count;
    return true;
}

// Leaves `frontiers` NULL if they are too large, as among thousands of tangled jumps.
static void find_frontiers(IrSsaBuilder *ssa) {
    const IrDominators *dominators = ssa->dominators;
    IrBlockList *frontiers = ARENA_ARRAY(ssa->scratch, IrBlockList, ssa->function->block_count);
    ssa->states = ARENA_ARRAY(ssa->scratch, IrBlockState, ssa->function->block_count);
    uint64_t room = FRONTIER_FACTOR * ssa->budget;
    for (uint32_t position = 0; position < dominators->count; position++) {
        IrBlock *join = dominators->order[position];
        VEC_EACH (predecessor, join->predecessors) {
            const IrBlock *block = *predecessor;
            for (; block != dominators->nodes[join->id].parent; block = dominators->nodes[block->id].parent) {
                IrBlockList *frontier = &frontiers[block->id];
                if (frontier->count && VEC_LAST(*frontier) == join) break;
                if (room-- == 0) return;
                VEC_PUSH(ssa->scratch, *frontier, join);
            }
        }
    }
    ssa->frontiers = frontiers;
}

static IrBlockState *touch_block(Finisher *finisher, Spans *definitions, IrBlock *block) {
    IrSsaBuilder *ssa = finisher->ssa;
    IrBlockState *state = &ssa->states[block->id];
    if (state->stamp != ssa->stamp) {
        *state = (IrBlockState){.stamp = ssa->stamp};
        VEC_PUSH(&finisher->arena, *definitions, (Span){ssa->dominators->nodes[block->id].enter, block});
    }
    return state;
}

static int compare_spans(const void *left, const void *right) {
    uint32_t a = ((const Span *)left)->start;
    uint32_t b = ((const Span *)right)->start;
    return (a > b) - (a < b);
}

// The blocks with a write or a possible phi, in pre-order. None if that takes too many steps.
static Spans find_definitions(Finisher *finisher) {
    const IrSsaBuilder *ssa = finisher->ssa;
    const IrBlock *home = finisher->variable.writes.items[0].block;
    Spans definitions = {0};
    VEC_EACH (write, finisher->variable.writes)
        touch_block(finisher, &definitions, write->block)->written = write->value;
    for (uint32_t i = 1; i < definitions.count; i++) {
        const IrBlockList *frontier = &ssa->frontiers[definitions.items[i].block->id];
        if (!take_steps(finisher, frontier->count)) return (Spans){0};
        VEC_EACH (join, *frontier)
            if (*join != home && ir_dominates(ssa->dominators, home, *join))
                touch_block(finisher, &definitions, *join)->is_join = true;
    }
    if (definitions.count) qsort(definitions.items, definitions.count, sizeof(Span), compare_spans);
    return definitions;
}

static void find_spans(Finisher *finisher, Spans definitions) {
    const IrDominatorNode *nodes = finisher->ssa->dominators->nodes;
    IrBlockList open = {0};
    for (uint32_t i = 0; i <= definitions.count; i++) {
        uint32_t start = i < definitions.count ? definitions.items[i].start : UINT32_MAX;
        while (open.count > 1 && nodes[VEC_LAST(open)->id].leave <= start) {
            uint32_t end = nodes[VEC_POP(open)->id].leave;
            VEC_PUSH(&finisher->arena, finisher->spans, (Span){end, VEC_LAST(open)});
        }
        if (i == definitions.count) break;
        VEC_PUSH(&finisher->arena, finisher->spans, definitions.items[i]);
        VEC_PUSH(&finisher->arena, open, definitions.items[i].block);
    }
}

static IrValue *find_phi(Finisher *finisher, IrBlock *block) {
    IrBlockState *state = &finisher->ssa->states[block->id];
    if (!state->phi) {
        state->phi = ir_add_phi(block, finisher->variable.type);
        VEC_PUSH(&finisher->arena, finisher->phis, state->phi);
        VEC_PUSH(&finisher->arena, finisher->empty_phis, state->phi);
    }
    return state->phi;
}

static IrValue *find_value_at_end(Finisher *finisher, const IrBlock *block) {
    assert(finisher->spans.items);
    uint32_t place = finisher->ssa->dominators->nodes[block->id].enter;
    uint32_t low = 0;
    for (uint32_t high = finisher->spans.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(finisher->spans.items[middle].start <= place ? &low : &high) = middle;
    }
    IrBlock *definer = finisher->spans.items[low].block;
    IrValue *written = finisher->ssa->states[definer->id].written;
    return written ? written : find_phi(finisher, definer);
}

static IrValue *find_value_at_start(Finisher *finisher, IrBlock *block) {
    const IrSsaBuilder *ssa = finisher->ssa;
    const IrBlockState *state = &ssa->states[block->id];
    if (state->stamp == ssa->stamp && state->is_join) return find_phi(finisher, block);
    return find_value_at_end(finisher, ssa->dominators->nodes[block->id].parent);
}

// Returns false, with the reads unchanged, if it takes too many steps.
static bool connect_by_phis(Finisher *finisher) {
    Spans definitions = finisher->ssa->frontiers ? find_definitions(finisher) : (Spans){0};
    if (!definitions.count) return false;
    find_spans(finisher, definitions);
    VEC_EACH (read, finisher->variable.reads) find_value_at_start(finisher, read->block);
    while (finisher->empty_phis.count) {
        IrValue *phi = VEC_POP(finisher->empty_phis);
        uint32_t count = phi->block->predecessors.count;
        if (count > MOST_OPERANDS || !take_steps(finisher, count)) return false;
        VEC_EACH (predecessor, phi->block->predecessors)
            ir_add_phi_operand(phi, find_value_at_end(finisher, *predecessor));
    }
    VEC_EACH (read, finisher->variable.reads) ir_replace_value(read->value, find_value_at_start(finisher, read->block));
    return true;
}

static void connect_by_memory(IrFunction *function, const IrVariable *variable) {
    uint32_t size = ir_type_size(variable->type) == 8 ? 8 : 4;
    IrType stored = variable->type == IR_PTR ? IR_PTR : ir_integer_of_size(size);
    IrBuilder builder = ir_build_before(function->entry->first);
    IrValue *alloc = ir_emit_alloc(&builder, ir_constant(function, IR_I64, size), 0);
    alloc->is_variable = true;
    VEC_EACH (read, variable->reads) {
        IrValue *first = ir_first_after_phis(read->block);
        builder = ir_build_before(first->op == IR_CAUGHT ? first->next : first);
        ir_replace_value(read->value,
                         ir_convert_bits(&builder, ir_emit_load(&builder, stored, alloc, size), variable->type));
    }
    VEC_EACH (write, variable->writes) {
        builder = ir_build_before(write->block->last);
        ir_emit_store(&builder, alloc, ir_convert_bits(&builder, write->value, stored), size);
    }
}

// Keeps the last write that dominates all reads, and those that it dominates in turn: no other can reach a read.
static IrVariable drop_hidden_writes(const IrDominatorNode *nodes, IrVariable variable) {
    uint32_t first_read = nodes[variable.reads.items[0].block->id].enter;
    uint32_t last_read = nodes[VEC_LAST(variable.reads).block->id].enter;
    uint32_t first = 0;
    for (uint32_t i = 1; i < variable.writes.count; i++) {
        const IrDominatorNode *node = &nodes[variable.writes.items[i].block->id];
        if (node->enter < first_read && last_read < node->leave) first = i;
    }
    uint32_t end = nodes[variable.writes.items[first].block->id].leave;
    while (nodes[VEC_LAST(variable.writes).block->id].enter >= end) variable.writes.count--;
    variable.writes.items += first;
    variable.writes.count -= first;
    return variable;
}

static uint64_t find_step_limit(const IrSsaBuilder *ssa, const IrVariable *variable) {
    uint64_t shared = ssa->budget + (variable->type == IR_PTR && ssa->favours_references ? STEPS_FOR_REFERENCES : 0);
    uint64_t own = ssa->steps + STEPS_PER_ACCESS * ((uint64_t)variable->reads.count + variable->writes.count);
    return shared > own ? shared : own;
}

void ir_finish_variable(IrSsaBuilder *ssa, const IrVariable *variable) {
    if (!variable->reads.count) return;
    IrVariable live = drop_hidden_writes(ssa->dominators->nodes, *variable);
    if (live.writes.count == 1) {
        VEC_EACH (read, live.reads) ir_replace_value(read->value, live.writes.items[0].value);
        return;
    }
    if (!ssa->states) {
        ssa->budget = STEPS_PER_FUNCTION + (uint64_t)ir_count_values(ssa->function);
        find_frontiers(ssa);
    }
    ssa->stamp++;
    Finisher finisher = {.ssa = ssa, .variable = live, .step_limit = find_step_limit(ssa, &live)};
    if (!connect_by_phis(&finisher)) {
        VEC_EACH (phi, finisher.phis) ir_remove_value(*phi);
        connect_by_memory(ssa->function, &live);
    }
    arena_free(&finisher.arena);
}
