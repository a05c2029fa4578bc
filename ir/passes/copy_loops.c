// Copies iterations of loops to before them. A value that is used after its loop then has several definitions, so it is
// treated as a variable and put into SSA form again.
#include "ir/passes/loop_nest.h"
#include "ir/passes/steps.h"
#include "ir/passes/variables.h"

// What a value, or a copy of it, defines.
typedef struct Definition {
    IrVariable *variable;
    IrValue *value;
} Definition;

typedef VEC(Definition) Definitions;

typedef struct Region {
    const IrLoop *loop; // the peeled loop that the block belongs to, or is a copy from
    Definitions definitions;
} Region;

typedef struct Peeler {
    const IrLoopNest *nest;
    Arena *scratch;
    uint32_t value_count;   // before any were added
    IrVariable **variables; // by value id, for the values that are used after their loops
    VEC(IrVariable *) all_variables;
    Region *regions;  // by block id
    IrValue **values; // these two give the copies in the current iteration, by id
    IrBlock **blocks;
} Peeler;

static const IrLoop *find_home(const Peeler *peeler, const IrValue *value) {
    return value->block && value->id < peeler->value_count ? peeler->regions[value->block->id].loop : NULL;
}

static void define(Peeler *peeler, const IrValue *original, const IrBlock *block, IrValue *value) {
    IrVariable *variable = peeler->variables[original->id];
    if (variable) VEC_PUSH(peeler->scratch, peeler->regions[block->id].definitions, (Definition){variable, value});
}

// A use by a phi counts as one at the end of the predecessor.
static void note_use(Peeler *peeler, IrValue *value, const IrBlock *user) {
    const IrLoop *loop = find_home(peeler, value);
    if (!loop || loop == peeler->regions[user->id].loop || peeler->variables[value->id]) return;
    IrVariable *variable = peeler->variables[value->id] = ARENA_NEW(peeler->scratch, IrVariable);
    variable->type = value->type;
    VEC_PUSH(peeler->scratch, peeler->all_variables, variable);
    define(peeler, value, ir_preheader(loop), ir_constant(peeler->nest->function, value->type, 0));
    define(peeler, value, value->block, value);
}

static IrValue *find_copy(const Peeler *peeler, const IrLoop *loop, IrValue *value) {
    return find_home(peeler, value) == loop ? peeler->values[value->id] : value;
}

// The header's phis are copied with the one operand that they have on entry.
static void copy_block(Peeler *peeler, const IrLoop *loop, const IrBlock *block, IrBlock *previous) {
    IrFunction *function = peeler->nest->function;
    IrBlock *twin = peeler->blocks[block->id] = ir_add_block(function);
    ir_move_block_after(twin, previous);
    peeler->regions[twin->id].loop = loop;
    for (const IrValue *value = block->first; value; value = value->next) {
        uint32_t count = value->op == IR_PHI ? 0 : value->operand_count;
        IrValue *copy = ir_create_value(function, value->op, value->type, value->imm, value->operands, count);
        copy->callee = value->callee;
        copy->location = value->location;
        for (uint32_t i = 0; i < count; i++) copy->operands[i] = find_copy(peeler, loop, ir_operand(value, i));
        ir_place_value(copy, twin, NULL);
        peeler->values[value->id] = copy;
        define(peeler, value, twin, copy);
    }
}

static void copy_edges(const Peeler *peeler, const IrLoop *loop, const IrBlock *block) {
    for (uint32_t side = 0; side < block->successor_count; side++) {
        IrBlock *target = block->successors[side];
        bool is_inner = target != loop->header && peeler->regions[target->id].loop == loop;
        IR_EACH_PHI (phi, target)
            ir_add_phi_operand(is_inner ? peeler->values[phi->id] : phi,
                               find_copy(peeler, loop, ir_phi_operand_from(phi, block)));
        ir_add_edge(peeler->blocks[block->id], is_inner ? peeler->blocks[target->id] : target);
    }
}

static void peel_iteration(Peeler *peeler, const IrLoop *loop) {
    IrBlock *entry = ir_preheader(loop);
    IrBlock *previous = entry;
    for (uint32_t i = 0; i < loop->block_count; i++) {
        copy_block(peeler, loop, loop->blocks[i], previous);
        previous = peeler->blocks[loop->blocks[i]->id];
    }
    IR_EACH_PHI (phi, loop->header) ir_add_phi_operand(peeler->values[phi->id], ir_phi_operand_from(phi, entry));
    ir_redirect_edge(entry, loop->header, peeler->blocks[loop->header->id]);
    for (uint32_t i = 0; i < loop->block_count; i++) copy_edges(peeler, loop, loop->blocks[i]);
}

static void repair_use(const Peeler *peeler, IrSsaBuilder *ssa, IrValue *user, uint32_t index, IrBlock *block) {
    const IrValue *operand = ir_operand(user, index);
    const IrLoop *loop = find_home(peeler, operand);
    if (loop && loop != peeler->regions[block->id].loop)
        user->operands[index] = ir_read_variable(ssa, peeler->variables[operand->id], block);
}

// No block both defines a variable and reads it, so the order within a block does not matter.
static void repair_block(const Peeler *peeler, IrSsaBuilder *ssa, IrBlock *block) {
    VEC_EACH (definition, peeler->regions[block->id].definitions)
        ir_write_variable(ssa, definition->variable, block, definition->value);
    for (IrValue *value = ir_first_after_phis(block); value; value = value->next)
        for (uint32_t i = 0; i < value->operand_count; i++) repair_use(peeler, ssa, value, i, block);
    for (uint32_t side = 0; side < block->successor_count; side++)
        IR_EACH_PHI (phi, block->successors[side])
            repair_use(peeler, ssa, phi, ir_predecessor_index(phi->block, block), block);
}

static void repair_function(const Peeler *peeler) {
    IrDominators dominators = ir_find_dominators(peeler->nest->function, peeler->scratch);
    IrSsaBuilder ssa = {.function = peeler->nest->function, .dominators = &dominators, .scratch = peeler->scratch};
    for (uint32_t position = 0; position < dominators.count; position++)
        repair_block(peeler, &ssa, dominators.preorder[position]);
    VEC_EACH (variable, peeler->all_variables) ir_finish_variable(&ssa, *variable);
}

static void survey(Peeler *peeler, const uint32_t *counts) {
    const IrLoops *loops = &peeler->nest->loops;
    size_t block_count = peeler->nest->function->block_count;
    for (uint32_t index = 0; index < loops->count; index++)
        block_count += (size_t)counts[index] * loops->items[index]->block_count;
    peeler->regions = ARENA_ARRAY(peeler->scratch, Region, block_count);
    for (uint32_t index = 0; index < loops->count; index++)
        for (uint32_t i = 0; counts[index] && i < loops->items[index]->block_count; i++)
            peeler->regions[loops->items[index]->blocks[i]->id].loop = loops->items[index];
    IR_EACH_BLOCK (block, peeler->nest->function)
        IR_EACH_VALUE (value, block)
            for (uint32_t i = 0; i < value->operand_count; i++)
                note_use(peeler, ir_operand(value, i), value->op == IR_PHI ? block->predecessors.items[i] : block);
}

void ir_peel_loops(const IrLoopNest *nest, const uint32_t *counts, Arena *scratch) {
    const IrFunction *function = nest->function;
    Peeler peeler = {.nest = nest,
                     .scratch = scratch,
                     .value_count = function->value_count,
                     .variables = ARENA_ARRAY(scratch, IrVariable *, function->value_count),
                     .values = ARENA_ARRAY(scratch, IrValue *, function->value_count),
                     .blocks = ARENA_ARRAY(scratch, IrBlock *, function->block_count)};
    survey(&peeler, counts);
    for (uint32_t index = 0; index < nest->loops.count; index++)
        for (uint32_t i = 0; i < counts[index]; i++) peel_iteration(&peeler, nest->loops.items[index]);
    repair_function(&peeler);
}
