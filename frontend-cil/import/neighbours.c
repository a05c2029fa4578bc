// Each field of a host object travels on its own, so a kernel cannot reach one through another: by an address that
// leaves its field, or by fields that overlap in an explicit layout. Both fail the build, but for an address that
// only the launch's data takes out of its field, which throws.
#include "frontend-cil/import/host.h"
#include "ir/analysis/dominators.h"

static bool is_hosted_apart(const CilImporter *importer, const CilField *field) {
    return field && !field->is_static && field->owner->kind == CIL_CLASS &&
           !cil_is_library_code(importer, field->owner->assembly);
}

static bool steps_over(const IrValue *distance, uint64_t size) {
    const IrValue *factor = distance->op == IR_MUL || distance->op == IR_SHL ? ir_operand(distance, 1) : NULL;
    if (!factor || factor->op != IR_CONST) return size == 1;
    return (distance->op == IR_MUL ? factor->imm : UINT64_C(1) << factor->imm % 64) >= size;
}

// Where a pointer starts that a loop moves by a constant, which goes to `step`. Any other address is its own start.
static IrValue *find_start(IrValue *address, uint64_t *step) {
    for (uint32_t side = 0; address->op == IR_PHI && address->operand_count == 2 && side < 2; side++) {
        const IrValue *next = ir_operand(address, side);
        if (next->op != IR_OFFSET || ir_operand(next, 0) != address || ir_operand(next, 1)->op != IR_CONST) continue;
        *step = ir_operand(next, 1)->imm;
        return ir_operand(address, !side);
    }
    return address;
}

static void mark_if_straying(CilImporter *importer, IrValue *access) {
    IrValue *address = ir_operand(access, 0), *walker = address;
    while (walker->op == IR_OFFSET) walker = ir_operand(walker, 0);
    uint64_t step = 0;
    IrValue *base = find_start(walker, &step);
    const CilCallee *question = cil_callee_of(base);
    if (!question || question->kind != CALLEE_FIELD || !is_hosted_apart(importer, question->field)) return;
    CilType *type = question->field->type;
    uint64_t size = cil_value_layout(type)->size, offset = 0;
    bool is_indexed = step != 0, strays = type->kind < CIL_STRUCT && step >= size;
    for (; address != walker; address = ir_operand(address, 0)) {
        const IrValue *distance = ir_operand(address, 1);
        if (distance->op == IR_CONST) {
            offset += distance->imm;
            continue;
        }
        is_indexed = true;
        // An atomic on less than a word leaves the rest of that word as it is.
        bool is_narrow = access->op == IR_ATOMIC && size < sizeof(uint32_t);
        strays |= type->kind < CIL_STRUCT && !is_narrow && steps_over(distance, size);
    }
    // The framework's loops over a span keep to its length, which may well be 1.
    const IrLocation *innermost = access->location;
    while (innermost && innermost->inner) innermost = innermost->inner;
    const CilMethod *method = innermost ? innermost->origin : NULL;
    if (method && cil_is_library_code(importer, method->owner->assembly)) strays = false;
    uint64_t length = access->op == IR_ATOMIC ? ir_type_size(access->type) : access->imm;
    if (!strays && (is_indexed || (offset < size && length <= size - offset))) return;
    CilCallee straying = {.kind = CALLEE_FIELD, .field = question->field, .type = question->field->owner};
    IrBuilder builder = ir_build_before(base);
    base->callee = cil_ask(importer, &builder, straying, ir_operand(base, 0), NULL)->callee;
}

void cil_mark_straying_addresses(CilHost *host) {
    IR_EACH_BLOCK (block, host->unit.function)
        IR_EACH_VALUE (value, block)
            if (ir_is_access(value)) mark_if_straying(host->importer, value);
}

// An address that may lie in a field, as its distance from that field's start and the field's size.
typedef struct Position {
    bool may_be_in_field, is_computed;
    IrValue *offset, *size;
} Position;

// The field whose place or column this is the address of; else NULL.
static const CilField *field_of_buffer(const CilHost *host, const IrValue *address, c2s_buffer_kind kind) {
    uint32_t buffer = cil_buffer_of(host, address);
    if (buffer == C2S_NONE || host->kernel->buffers.items[buffer].kind != kind) return NULL;
    return is_hosted_apart(host->importer, host->buffer_fields.items[buffer]) ? host->buffer_fields.items[buffer]
                                                                              : NULL;
}

static const CilField *field_starting_at(const CilHost *host, const IrValue *address) {
    return address->op == IR_OFFSET ? field_of_buffer(host, ir_operand(address, 0), C2S_BUFFER_COLUMN)
                                    : field_of_buffer(host, address, C2S_BUFFER_VARIABLE);
}

// Any other address stands in the middle of a field without end.
static Position position_of(const CilHost *host, const Position *positions, const IrValue *address) {
    IrFunction *function = host->unit.function;
    const CilField *field = field_starting_at(host, address);
    if (!field && address->block && positions[address->id].may_be_in_field) return positions[address->id];
    return (Position){
        .may_be_in_field = field,
        .offset = ir_constant(function, IR_I64, field ? 0 : UINT64_C(1) << 61),
        .size = ir_constant(function, IR_I64, field ? cil_value_layout(field->type)->size : UINT64_C(1) << 62)};
}

static bool passes_address_on(const CilHost *host, const IrValue *value) {
    return value->type == IR_PTR && (value->op == IR_OFFSET || value->op == IR_SELECT || value->op == IR_PHI) &&
           !field_starting_at(host, value);
}

static IrValueList find_derived_addresses(const CilHost *host, Position *positions, Arena *arena) {
    IrBlockList order = ir_order_blocks(host->unit.function, arena);
    IrValueList derived = {0};
    for (bool changed = true; changed;) {
        changed = false;
        derived.count = 0;
        VEC_EACH (block, order) {
            IR_EACH_VALUE (value, *block) {
                if (!passes_address_on(host, value)) continue;
                Position before = positions[value->id], *own = &positions[value->id];
                for (uint32_t i = 0; i < value->operand_count; i++) {
                    Position source = position_of(host, positions, ir_operand(value, i));
                    own->may_be_in_field |= source.may_be_in_field;
                    own->is_computed |= source.may_be_in_field && (source.is_computed || value->op == IR_OFFSET);
                }
                changed |= own->may_be_in_field != before.may_be_in_field || own->is_computed != before.is_computed;
                if (own->may_be_in_field) VEC_PUSH(arena, derived, value);
            }
        }
    }
    return derived;
}

static void emit_position(const CilHost *host, Position *positions, IrValue *address) {
    Position *own = &positions[address->id];
    IrBuilder builder = ir_build_before(address);
    if (address->op == IR_PHI) {
        own->offset = ir_add_phi(address->block, IR_I64);
        own->size = ir_add_phi(address->block, IR_I64);
    } else if (address->op == IR_OFFSET) {
        Position base = position_of(host, positions, ir_operand(address, 0));
        own->offset = ir_emit_binary(&builder, IR_ADD, base.offset, ir_operand(address, 1));
        own->size = base.size;
    } else {
        Position first = position_of(host, positions, ir_operand(address, 1));
        Position second = position_of(host, positions, ir_operand(address, 2));
        own->offset = ir_emit_ternary(&builder, IR_SELECT, ir_operand(address, 0), first.offset, second.offset);
        own->size = ir_emit_ternary(&builder, IR_SELECT, ir_operand(address, 0), first.size, second.size);
    }
}

// An atomic may cover a whole word around a smaller field, so only loads and stores are checked.
static void check_access(CilHost *host, const Position *positions, IrValue *access) {
    Position position = position_of(host, positions, ir_operand(access, 0));
    if (!position.is_computed || access->op == IR_ATOMIC) return;
    IrBuilder builder = ir_build_before(access);
    IrValue *room = ir_emit_immediate(&builder, IR_ADD, position.size, 1 - (int64_t)access->imm);
    IrValue *fits = ir_emit_binary(&builder, IR_ULT, position.offset, ir_emit_immediate(&builder, IR_SMAX, room, 0));
    if (fits->op == IR_CONST && fits->imm) return;
    CilType *exception = cil_core_type(host->importer->program, "System.NotSupportedException");
    ir_emit_check(&builder, fits,
                  cil_intern_fault(host->importer, exception,
                                   "An address has left a field of the host's object, but those fields do not lie "
                                   "together on a device. Put them into a struct or an inline array.",
                                   false));
}

void cil_check_field_addresses(CilHost *host) {
    Arena scratch = {0};
    Position *positions = ARENA_ARRAY(&scratch, Position, host->unit.function->value_count);
    IrValueList derived = find_derived_addresses(host, positions, &scratch);
    VEC_EACH (address, derived) emit_position(host, positions, *address);
    VEC_EACH (address, derived) {
        for (uint32_t i = 0; (*address)->op == IR_PHI && i < (*address)->operand_count; i++) {
            Position source = position_of(host, positions, ir_operand(*address, i));
            ir_add_phi_operand(positions[(*address)->id].offset, source.offset);
            ir_add_phi_operand(positions[(*address)->id].size, source.size);
        }
    }
    IR_EACH_BLOCK (block, host->unit.function)
        IR_EACH_VALUE (value, block)
            if (ir_is_access(value)) check_access(host, positions, value);
    arena_free(&scratch);
}

static bool overlap(const CilField *first, const CilField *second) {
    return first->offset < second->offset + cil_value_layout(second->type)->size &&
           second->offset < first->offset + cil_value_layout(first->type)->size;
}

const CilField *cil_find_overlapping_field(const CilHost *host, const CilField *field) {
    if (!field || field->is_static || field->owner->kind != CIL_CLASS || !cil_object_layout(field->owner)->is_explicit)
        return NULL;
    VEC_EACH (other, host->buffer_fields)
        if (*other && *other != field && (*other)->owner == field->owner && !(*other)->is_static &&
            overlap(field, *other))
            return *other;
    return NULL;
}
