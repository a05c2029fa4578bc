// Each field of a host object travels on its own, so a kernel cannot reach one through another: by an address that
// leaves its field, or by fields that overlap in an explicit layout. Both fail the build.
#include "frontend-cil/import/host.h"

static bool steps_over(const IrValue *distance, uint64_t size) {
    const IrValue *factor = distance->op == IR_MUL || distance->op == IR_SHL ? ir_operand(distance, 1) : NULL;
    if (!factor || factor->op != IR_CONST) return size == 1;
    return (distance->op == IR_MUL ? factor->imm : UINT64_C(1) << factor->imm % 64) >= size;
}

static void mark_if_straying(CilImporter *importer, IrValue *access) {
    IrValue *address = ir_operand(access, 0), *base = address;
    while (base->op == IR_OFFSET) base = ir_operand(base, 0);
    const CilCallee *question = cil_callee_of(base);
    if (!question || question->kind != CALLEE_FIELD || question->field->owner->kind != CIL_CLASS ||
        cil_is_library_code(importer, question->field->owner->assembly))
        return;
    CilType *type = question->field->type;
    uint64_t size = cil_value_layout(type)->size, offset = 0;
    bool is_indexed = false, strays = false;
    for (; address != base; address = ir_operand(address, 0)) {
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
