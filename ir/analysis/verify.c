#include "ir/analysis/verify.h"

#include "ir/analysis/dominators.h"

typedef struct Verifier {
    const IrFunction *function;
    IrDominators dominators;
    uint32_t *positions; // by id: a value's place in its block, from 1
} Verifier;

static IrType operand_type(const IrValue *value, uint32_t index) { return ir_operand(value, index)->type; }

static bool operands_are(const IrValue *value, uint32_t first, IrType type) {
    for (uint32_t i = first; i < value->operand_count; i++)
        if (operand_type(value, i) != type) return false;
    return true;
}

static bool is_valid_bitcast(IrType integer, IrType other) {
    return ir_is_integer(integer) && !ir_is_integer(other) && ir_type_size(integer) == ir_type_size(other);
}

static bool is_valid_conversion(IrOp op, IrType from, IrType to) {
    switch (op) {
    case IR_ZEXT: return ir_is_integer(to) && (from == IR_BOOL || (from == IR_I32 && to == IR_I64));
    case IR_SEXT_SMALL:
    case IR_SEXT: return from == IR_I32 && to == IR_I64;
    case IR_NARROW: return from == IR_I64 && to == IR_I32;
    case IR_BITCAST: return is_valid_bitcast(from, to) || is_valid_bitcast(to, from);
    case IR_STOF:
    case IR_UTOF: return ir_is_integer(from) && ir_is_float(to);
    case IR_FTOS:
    case IR_FTOU: return ir_is_float(from) && ir_is_integer(to);
    case IR_FCONVERT: return ir_is_float(from) && ir_is_float(to) && from != to;
    default: return true;
    }
}

static bool is_valid_comparison(IrOp op, IrType type) {
    if (op == IR_FEQ || op == IR_FLT || op == IR_FLE) return ir_is_float(type);
    return ir_is_integer(type) || type == IR_PTR || (type == IR_BOOL && (op == IR_EQ || op == IR_NE));
}

static bool is_valid_access(IrType type, uint64_t size) {
    if (type == IR_VOID || type == IR_BOOL) return false;
    return size == ir_type_size(type) || (type == IR_I32 && (size == 1 || size == 2));
}

static bool is_valid_call(const IrValue *call) {
    const IrFunction *callee = call->callee;
    if (!callee || call->type != callee->result || call->operand_count != callee->parameter_count) return false;
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (operand_type(call, i) != callee->parameters[i]) return false;
    return true;
}

static bool has_valid_effect_types(const IrFunction *function, const IrValue *value, IrType first) {
    IrType type = value->type;
    switch (value->op) {
    case IR_ALLOC: return type == IR_PTR && first == IR_I64 && value->imm <= UINT16_MAX;
    case IR_SHARED: return type == IR_PTR && first == IR_I64;
    case IR_LOAD: return first == IR_PTR && is_valid_access(type, value->imm);
    case IR_STORE: return type == IR_VOID && first == IR_PTR && is_valid_access(operand_type(value, 1), value->imm);
    case IR_ATOMIC:
        return value->operand_count == (value->imm == IR_ATOMIC_COMPARE_EXCHANGE ? 3 : 2) && first == IR_PTR &&
               value->imm <= IR_ATOMIC_FADD && ir_is_integer(type) && operands_are(value, 1, type);
    case IR_CHECK: return type == IR_VOID && first == IR_BOOL && value->imm < function->module->faults.count;
    case IR_EXCEPTION: return type == IR_PTR && value->imm < function->module->faults.count;
    case IR_CAUGHT: return type == IR_PTR;
    case IR_CALL:
    case IR_INVOKE: return is_valid_call(value);
    case IR_BRANCH: return first == IR_BOOL;
    case IR_RETURN: return value->operand_count <= 1 && first == function->result;
    case IR_THROW: return first == IR_PTR;
    default: return true;
    }
}

static bool has_valid_types(const IrFunction *function, const IrValue *value) {
    IrOp op = value->op;
    IrType type = value->type;
    IrType first = value->operand_count ? operand_type(value, 0) : IR_VOID;
    if (ir_has_property(value, IR_CONVERTS)) return is_valid_conversion(op, first, type);
    if (ir_has_property(value, IR_COMPARES))
        return type == IR_BOOL && operands_are(value, 0, first) && is_valid_comparison(op, first);
    switch (op) {
    case IR_AND:
    case IR_OR:
    case IR_XOR: return (ir_is_integer(type) || type == IR_BOOL) && operands_are(value, 0, type);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return ir_is_integer(type) && first == type && operands_are(value, 1, IR_I32);
    case IR_POPCOUNT:
    case IR_CLZ:
    case IR_CTZ: return type == IR_I32 && first == IR_I32;
    case IR_NOT: return type == IR_BOOL && first == IR_BOOL;
    case IR_SELECT: return first == IR_BOOL && operands_are(value, 1, type);
    case IR_PHI: return type != IR_VOID && operands_are(value, 0, type);
    case IR_OFFSET: return type == IR_PTR && first == IR_PTR && operands_are(value, 1, IR_I64);
    case IR_TAG: return type == IR_I32 && first == IR_PTR;
    default: break;
    }
    if (op >= IR_ADD && op <= IR_SMAX) return ir_is_integer(type) && operands_are(value, 0, type);
    if (op >= IR_HW_EXP2 && op <= IR_HW_COS) return type == IR_F32 && first == IR_F32;
    if (op >= IR_FADD && op <= IR_HW_FMA) return ir_is_float(type) && operands_are(value, 0, type);
    return has_valid_effect_types(function, value, first);
}

static const char *verify_floating(const IrFunction *function, const IrValue *value) {
    if (value->op == IR_PARAM &&
        (value->imm >= function->parameter_count || function->parameters[value->imm] != value->type))
        return "uses a parameter that the function lacks";
    if (value->op == IR_DATA && value->imm >= function->module->data.count) return "uses data that the module lacks";
    const uint64_t key[] = {(uint64_t)value->op << 32 | value->type, value->imm};
    return map_find(&function->floating, key, sizeof key) == value ? NULL : "uses a value of another function";
}

static const char *verify_operand(const Verifier *verifier, const IrValue *value, uint32_t index) {
    if (!value->operands[index]) return "has a null operand";
    const IrValue *operand = ir_operand(value, index);
    if (operand->type == IR_VOID) return "uses a void value";
    if (ir_has_property(operand, IR_FLOATING)) return verify_floating(verifier->function, operand);
    if (!operand->block) return "uses a removed value";
    if (operand->block->function != verifier->function) return "uses a value of another function";
    bool is_phi = value->op == IR_PHI;
    const IrBlock *user = is_phi ? value->block->predecessors.items[index] : value->block;
    if (!ir_is_reachable(&verifier->dominators, user)) return NULL;
    bool is_available = ir_dominates(&verifier->dominators, operand->block, user);
    if (operand->op == IR_INVOKE)
        is_available = ir_dominates(&verifier->dominators, operand->block->successors[0],
                                    user == operand->block ? value->block : user);
    else if (operand->block == user && !is_phi)
        is_available = verifier->positions[operand->id] < verifier->positions[value->id];
    return is_available ? NULL : "uses a value that does not dominate it";
}

static bool is_handler(const IrBlock *block) {
    const IrBlock *from = block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
    return from && from->last->op == IR_INVOKE && from->successors[1] == block;
}

static const char *verify_value(const Verifier *verifier, const IrValue *value) {
    int expected = value->op == IR_PHI ? (int)value->block->predecessors.count : ir_op_operand_count(value->op);
    bool follows_phis = !value->previous || value->previous->op == IR_PHI;
    if (value->replacement) return "was replaced";
    if (ir_has_property(value, IR_FLOATING)) return "stands in a block";
    if (ir_has_property(value, IR_ENDS_BLOCK) && value->next) return "is not last";
    if (value->op == IR_PHI && !follows_phis) return "is not first";
    if (value->op == IR_CAUGHT && ir_is_reachable(&verifier->dominators, value->block) &&
        !(follows_phis && is_handler(value->block)))
        return "is not first in a handler";
    if (expected >= 0 && value->operand_count != (uint32_t)expected) return "has the wrong number of operands";
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const char *problem = verify_operand(verifier, value, i);
        if (problem) return problem;
    }
    return has_valid_types(verifier->function, value) ? NULL : "has a wrong type or immediate";
}

// `edges` counts, by block id, how often a block is listed as a predecessor.
static const char *verify_predecessors(const IrBlock *block, uint32_t *edges) {
    if (block == block->function->entry && block->predecessors.count) return "the entry has a predecessor";
    VEC_EACH (predecessor, block->predecessors) {
        const IrBlock *from = *predecessor;
        uint32_t side = from->successors[0] == block ? 0 : 1;
        if (from->removed || side >= from->successor_count || from->successors[side] != block)
            return "a predecessor does not lead here";
        if (edges[from->id] & 1U << side) return "a predecessor is listed twice";
        edges[from->id] |= 1U << side;
        if (from->last && from->last->op == IR_INVOKE && block->predecessors.count > 1)
            return "it follows an invoke and has another predecessor";
    }
    return NULL;
}

static const char *verify_shape(Verifier *verifier, const IrBlock *block, const uint32_t *edges) {
    if (!block->last || !ir_has_property(block->last, IR_ENDS_BLOCK)) return "it has no terminator";
    IrOp op = block->last->op;
    uint32_t expected = op == IR_BRANCH || op == IR_INVOKE ? 2 : op == IR_JUMP;
    if (block->successor_count != expected) return "its successors do not match its terminator";
    if (edges[block->id] != (1U << expected) - 1) return "a successor does not list it";
    if ((block->merge && block->merge->removed) || (block->latch && block->latch->removed))
        return "its merge or latch was removed";
    uint32_t position = 0;
    for (const IrValue *value = block->first; value; value = value->next) {
        if (value->block != block || (value->next ? value->next->previous : block->last) != value)
            return "its list of values is broken";
        verifier->positions[value->id] = ++position;
    }
    return NULL;
}

static const char *describe(const IrBlock *block, const IrValue *value, const char *problem, Arena *arena) {
    uint32_t number = 0;
    for (const IrBlock *before = block->previous; before; before = before->previous) number++;
    if (!value) return arena_format(arena, "b%u: %s", number, problem);
    uint32_t line = 1;
    for (const IrValue *before = value->previous; before; before = before->previous) line++;
    return arena_format(arena, "b%u, line %u: %s %s", number, line, ir_op_name(value->op), problem);
}

static const char *verify(const IrFunction *function, Arena *arena, Arena *scratch) {
    Verifier verifier = {.function = function, .positions = ARENA_ARRAY(scratch, uint32_t, function->value_count)};
    uint32_t *edges = ARENA_ARRAY(scratch, uint32_t, function->block_count);
    IR_EACH_BLOCK (block, function) {
        const char *problem = verify_predecessors(block, edges);
        if (problem) return describe(block, NULL, problem, arena);
    }
    IR_EACH_BLOCK (block, function) {
        const char *problem = verify_shape(&verifier, block, edges);
        if (problem) return describe(block, NULL, problem, arena);
    }
    verifier.dominators = ir_find_dominators(function, scratch);
    IR_EACH_BLOCK (block, function) {
        for (const IrValue *value = block->first; value; value = value->next) {
            const char *problem = verify_value(&verifier, value);
            if (problem) return describe(block, value, problem, arena);
        }
    }
    return NULL;
}

const char *ir_verify_function(const IrFunction *function, Arena *arena) {
    Arena scratch = {0};
    const char *problem = verify(function, arena, &scratch);
    arena_free(&scratch);
    return problem;
}
