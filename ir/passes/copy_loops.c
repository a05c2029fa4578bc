// Copies loops, or their first iterations. A value that is used after its loop then has several definitions, so it is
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
    const IrLoop *loop; // the copied loop that the block belongs to, or is a copy from
    Definitions definitions;
} Region;

typedef struct Copier {
    const IrLoopNest *nest;
    Arena *scratch;
    uint32_t value_count;   // before any were added
    IrVariable **variables; // by value id, for the values that are used after their loops
    VEC(IrVariable *) all_variables;
    Region *regions;  // by block id
    IrValue **values; // these two give the copies in the current iteration, by id
    IrBlock **blocks;
} Copier;

// An alloc in a loop stays one alloc. Of the effects, only those known here may be repeated.
static bool can_copy(const IrValue *value) {
    if (value->op == IR_ALLOC) return false;
    return !ir_has_property(value, IR_WRITES) || value->op == IR_STORE || value->op == IR_ATOMIC ||
           value->op == IR_FENCE || value->op == IR_BARRIER;
}

bool ir_list_copyable_values(const IrLoop *loop, uint32_t limit, IrValueList *values, Arena *arena) {
    values->count = 0;
    if (loop->block_count > limit) return false;
    for (uint32_t i = 0; i < loop->block_count; i++) {
        IR_EACH_VALUE (value, loop->blocks[i]) {
            if (!can_copy(value) || values->count == limit) return false;
            VEC_PUSH(arena, *values, value);
        }
    }
    return true;
}

static const IrLoop *find_home(const Copier *copier, const IrValue *value) {
    return value->block && value->id < copier->value_count ? copier->regions[value->block->id].loop : NULL;
}

static void define(Copier *copier, const IrValue *original, const IrBlock *block, IrValue *value) {
    IrVariable *variable = copier->variables[original->id];
    if (variable) VEC_PUSH(copier->scratch, copier->regions[block->id].definitions, (Definition){variable, value});
}

// A use by a phi counts as one at the end of the predecessor.
static void note_use(Copier *copier, IrValue *value, const IrBlock *user) {
    const IrLoop *loop = find_home(copier, value);
    if (!loop || loop == copier->regions[user->id].loop || copier->variables[value->id]) return;
    IrVariable *variable = copier->variables[value->id] = ARENA_NEW(copier->scratch, IrVariable);
    variable->type = value->type;
    VEC_PUSH(copier->scratch, copier->all_variables, variable);
    define(copier, value, ir_preheader(loop), ir_constant(copier->nest->function, value->type, 0));
    define(copier, value, value->block, value);
}

static IrValue *find_copy(const Copier *copier, const IrLoop *loop, IrValue *value) {
    return find_home(copier, value) == loop ? copier->values[value->id] : value;
}

// Phis get their operands with the edges.
static void copy_block(Copier *copier, const IrLoop *loop, const IrBlock *block, IrBlock *previous) {
    IrFunction *function = copier->nest->function;
    IrBlock *twin = copier->blocks[block->id] = ir_add_block(function);
    ir_move_block_after(twin, previous);
    copier->regions[twin->id].loop = loop;
    for (const IrValue *value = block->first; value; value = value->next) {
        uint32_t count = value->op == IR_PHI ? 0 : value->operand_count;
        IrValue *copy = ir_create_value(function, value->op, value->type, value->imm, value->operands, count);
        copy->callee = value->callee;
        copy->location = value->location;
        for (uint32_t i = 0; i < count; i++) copy->operands[i] = find_copy(copier, loop, ir_operand(value, i));
        ir_place_value(copy, twin, NULL);
        copier->values[value->id] = copy;
        define(copier, value, twin, copy);
    }
}

static void copy_edges(const Copier *copier, const IrLoop *loop, const IrBlock *block, bool is_whole) {
    for (uint32_t side = 0; side < block->successor_count; side++) {
        IrBlock *target = block->successors[side];
        bool is_inner = (is_whole || target != loop->header) && copier->regions[target->id].loop == loop;
        IR_EACH_PHI (phi, target)
            ir_add_phi_operand(is_inner ? copier->values[phi->id] : phi,
                               find_copy(copier, loop, ir_phi_operand_from(phi, block)));
        ir_add_edge(copier->blocks[block->id], is_inner ? copier->blocks[target->id] : target);
    }
}

// Without a test, the copy is one iteration, which leads on to the loop.
static void copy_loop(Copier *copier, const IrLoop *loop, IrValue *test) {
    IrBlock *entry = ir_preheader(loop);
    IrBlock *previous = entry;
    for (uint32_t i = 0; i < loop->block_count; i++) {
        copy_block(copier, loop, loop->blocks[i], previous);
        previous = copier->blocks[loop->blocks[i]->id];
    }
    IR_EACH_PHI (phi, loop->header) ir_add_phi_operand(copier->values[phi->id], ir_phi_operand_from(phi, entry));
    if (test) {
        IrBuilder builder = ir_build_before(entry->last);
        ir_emit(&builder, IR_BRANCH, IR_VOID, 0, &test, 1);
        ir_remove_value(entry->last);
        ir_add_edge(entry, copier->blocks[loop->header->id]);
    } else {
        ir_redirect_edge(entry, loop->header, copier->blocks[loop->header->id]);
    }
    for (uint32_t i = 0; i < loop->block_count; i++) copy_edges(copier, loop, loop->blocks[i], test != NULL);
}

static void repair_use(const Copier *copier, IrSsaBuilder *ssa, IrValue *user, uint32_t index, IrBlock *block) {
    const IrValue *operand = ir_operand(user, index);
    const IrLoop *loop = find_home(copier, operand);
    if (loop && loop != copier->regions[block->id].loop)
        user->operands[index] = ir_read_variable(ssa, copier->variables[operand->id], block);
}

// No block both defines a variable and reads it, so the order within a block does not matter.
static void repair_block(const Copier *copier, IrSsaBuilder *ssa, IrBlock *block) {
    VEC_EACH (definition, copier->regions[block->id].definitions)
        ir_write_variable(ssa, definition->variable, block, definition->value);
    for (IrValue *value = ir_first_after_phis(block); value; value = value->next)
        for (uint32_t i = 0; i < value->operand_count; i++) repair_use(copier, ssa, value, i, block);
    for (uint32_t side = 0; side < block->successor_count; side++)
        IR_EACH_PHI (phi, block->successors[side])
            repair_use(copier, ssa, phi, ir_predecessor_index(phi->block, block), block);
}

static void repair_function(const Copier *copier) {
    IrDominators dominators = ir_find_dominators(copier->nest->function, copier->scratch);
    IrSsaBuilder ssa = {.function = copier->nest->function, .dominators = &dominators, .scratch = copier->scratch};
    for (uint32_t position = 0; position < dominators.count; position++)
        repair_block(copier, &ssa, dominators.preorder[position]);
    VEC_EACH (variable, copier->all_variables) ir_finish_variable(&ssa, *variable);
}

static uint32_t count_copies(IrLoopCopies copies) { return copies.test ? 1 : copies.peeled; }

static void survey(Copier *copier, const IrLoopCopies *copies) {
    const IrLoops *loops = &copier->nest->loops;
    size_t block_count = copier->nest->function->block_count;
    for (uint32_t index = 0; index < loops->count; index++)
        block_count += (size_t)count_copies(copies[index]) * loops->items[index]->block_count;
    copier->regions = ARENA_ARRAY(copier->scratch, Region, block_count);
    for (uint32_t index = 0; index < loops->count; index++)
        for (uint32_t i = 0; count_copies(copies[index]) && i < loops->items[index]->block_count; i++)
            copier->regions[loops->items[index]->blocks[i]->id].loop = loops->items[index];
    IR_EACH_BLOCK (block, copier->nest->function)
        IR_EACH_VALUE (value, block)
            for (uint32_t i = 0; i < value->operand_count; i++)
                note_use(copier, ir_operand(value, i), value->op == IR_PHI ? block->predecessors.items[i] : block);
}

void ir_copy_loops(const IrLoopNest *nest, const IrLoopCopies *copies, Arena *scratch) {
    const IrFunction *function = nest->function;
    Copier copier = {.nest = nest,
                     .scratch = scratch,
                     .value_count = function->value_count,
                     .variables = ARENA_ARRAY(scratch, IrVariable *, function->value_count),
                     .values = ARENA_ARRAY(scratch, IrValue *, function->value_count),
                     .blocks = ARENA_ARRAY(scratch, IrBlock *, function->block_count)};
    survey(&copier, copies);
    for (uint32_t index = 0; index < nest->loops.count; index++)
        for (uint32_t i = 0; i < count_copies(copies[index]); i++)
            copy_loop(&copier, nest->loops.items[index], copies[index].test);
    repair_function(&copier);
}
