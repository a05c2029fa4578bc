// Value numbering down the dominator tree. The table keeps the latest value of each kind; if that does not dominate the
// current place, it never will again.
#include "ir/analysis/facts.h"
#include "ir/passes/steps.h"

typedef struct Entry {
    IrValue *value;
    uint32_t hash;
} Entry;

typedef struct Numberer {
    IrFacts facts;
    Entry *table;
    uint32_t mask;
    bool changed;
} Numberer;

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

// What tells values apart besides their operation, type, immediate and operands.
static const void *find_context(const IrValue *value) {
    if (value->op == IR_EXCEPTION) return value->location;
    return value->op == IR_PHI ? (const void *)value->block : value->callee;
}

static uint32_t hash_value(const IrValue *value) {
    uint64_t hash = mix(mix((uint64_t)value->op << 8 | value->type, value->imm), (uintptr_t)find_context(value));
    if (ir_has_property(value, IR_COMMUTES))
        return (uint32_t)mix(hash, mix(1, ir_operand(value, 0)->id) + mix(1, ir_operand(value, 1)->id));
    for (uint32_t i = 0; i < value->operand_count; i++) hash = mix(hash, ir_operand(value, i)->id);
    return (uint32_t)hash;
}

static bool are_equal(const IrValue *a, const IrValue *b) {
    if (a->op != b->op || a->type != b->type || a->imm != b->imm || find_context(a) != find_context(b)) return false;
    if (ir_has_property(a, IR_COMMUTES) && ir_operand(a, 0) == ir_operand(b, 1) && ir_operand(a, 1) == ir_operand(b, 0))
        return true;
    if (a->operand_count != b->operand_count) return false;
    for (uint32_t i = 0; i < a->operand_count; i++)
        if (ir_operand(a, i) != ir_operand(b, i)) return false;
    return true;
}

static bool can_number(const IrValue *value) {
    if (value->op == IR_LOAD) return ir_pointer_base(ir_operand(value, 0))->op == IR_DATA;
    return value->type != IR_VOID && (value->op == IR_PHI || ir_has_property(value, IR_PURE | IR_PARTIAL));
}

// Returns an equal value that dominates this one, or else remembers this one.
static IrValue *find_twin(Numberer *numberer, IrValue *value) {
    uint32_t hash = hash_value(value);
    for (uint32_t at = hash;; at++) {
        Entry *entry = &numberer->table[at & numberer->mask];
        if (entry->value && (entry->hash != hash || !are_equal(entry->value, value))) continue;
        if (entry->value && ir_dominates(numberer->facts.dominators, entry->value->block, value->block))
            return entry->value;
        *entry = (Entry){value, hash};
        return NULL;
    }
}

// Uses what is known here about an operand. Constants are kept out of phis, where they would hide that a variable is
// unchanged.
static void refine_operand(Numberer *numberer, IrValue *user, uint32_t index) {
    IrValue *operand = ir_operand(user, index);
    IrValue *better = user->op == IR_PHI ? NULL : ir_known_constant(&numberer->facts, operand);
    if (!better && operand->op == IR_SELECT) {
        const IrValue *choice = ir_known_constant(&numberer->facts, ir_operand(operand, 0));
        if (choice) better = ir_operand(operand, choice->imm ? 1 : 2);
    }
    if (!better) return;
    user->operands[index] = better;
    numberer->changed = true;
}

static void number_value(Numberer *numberer, IrValue *value) {
    for (uint32_t i = 0; value->op != IR_PHI && i < value->operand_count; i++) refine_operand(numberer, value, i);
    if (value->op == IR_CHECK && ir_is_constant(ir_operand(value, 0), 1)) {
        ir_remove_value(value);
        numberer->changed = true;
    } else if (value->op == IR_CHECK) {
        ir_assume(&numberer->facts, ir_operand(value, 0), true);
    } else if (can_number(value)) {
        IrValue *twin = ir_known_constant(&numberer->facts, value);
        if (!twin) twin = find_twin(numberer, value);
        if (!twin) return;
        ir_replace_value(value, twin);
        numberer->changed = true;
    }
}

static void number_block(Numberer *numberer, IrBlock *block) {
    ir_enter_block(&numberer->facts, block);
    IR_EACH_VALUE (value, block) number_value(numberer, value);
    for (uint32_t side = 0; side < block->successor_count; side++)
        IR_EACH_PHI (phi, block->successors[side])
            refine_operand(numberer, phi, ir_predecessor_index(phi->block, block));
}

bool ir_number_values(IrFunction *function) {
    Arena scratch = {0};
    IrDominators dominators = ir_find_dominators(function, &scratch);
    Numberer numberer = {.facts = ir_create_facts(function, &dominators, &scratch), .mask = 15};
    for (uint32_t count = ir_count_values(function); numberer.mask / 2 < count;) numberer.mask = 2 * numberer.mask + 1;
    numberer.table = ARENA_ARRAY(&scratch, Entry, (size_t)numberer.mask + 1);
    for (uint32_t position = 0; position < dominators.count; position++)
        number_block(&numberer, dominators.preorder[position]);
    arena_free(&scratch);
    return numberer.changed;
}
