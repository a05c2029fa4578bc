// The intrinsics that compute addresses and reach memory: Unsafe, and the parts of arrays and buffers.
#include "frontend-cil/import/intrinsics.h"

#include <stddef.h>

static CilType *element_type(const CilMethod *method) { return method->arguments.items[0]; }

bool cil_keep_argument(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method, (void)detail;
    cil_push(translator, cil_pop_as(translator, IR_PTR));
    return true;
}

bool cil_move_by_bytes(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method;
    IrValue *distance = ir_emit_immediate(&translator->builder, IR_MUL, cil_pop_as(translator, IR_I64), detail);
    cil_push(translator, ir_emit_binary(&translator->builder, IR_OFFSET, cil_pop_as(translator, IR_PTR), distance));
    return true;
}

bool cil_move_by_elements(CilTranslator *translator, CilMethod *method, int detail) {
    return cil_move_by_bytes(translator, method, detail * (int)cil_use_layout(translator, element_type(method))->size);
}

bool cil_measure_distance(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method, (void)detail;
    IrValue *target = cil_pop_as(translator, IR_I64);
    cil_push(translator, ir_emit_binary(&translator->builder, IR_SUB, target, cil_pop_as(translator, IR_I64)));
    return true;
}

bool cil_size_of(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    return cil_give_constant(translator, method, (int)cil_use_layout(translator, element_type(method))->size);
}

bool cil_cast_bits(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    CilType *from = element_type(method), *to = method->result;
    IrValue *bytes = cil_spill(translator, from, cil_pop(translator));
    bool fits = cil_use_layout(translator, from)->size == cil_use_layout(translator, to)->size &&
                !cil_is_reference(from) && !cil_is_reference(to);
    cil_check(translator, ir_constant(translator->builder.function, IR_BOOL, fits), "System.NotSupportedException");
    cil_push_from(translator, to, fits ? bytes : cil_add_temporary(translator, to));
    return true;
}

bool cil_read_value(CilTranslator *translator, CilMethod *method, int detail) {
    translator->is_volatile = detail;
    cil_push_from(translator, method->result, cil_pop_address(translator));
    translator->is_volatile = false;
    return true;
}

bool cil_write_value(CilTranslator *translator, CilMethod *method, int detail) {
    CilOperand operand = cil_pop(translator);
    translator->is_volatile = detail;
    cil_store_to(translator, method->parameters.items[1], cil_pop_address(translator), operand);
    translator->is_volatile = false;
    return true;
}

bool cil_copy_referent(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    IrValue *from = cil_pop_address(translator);
    cil_copy_value(translator, element_type(method), cil_pop_address(translator), from);
    return true;
}

bool cil_move_block(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method;
    if (detail)
        cil_translate_block_copy(translator);
    else
        cil_translate_block_fill(translator);
    return true;
}

void cil_push_span(CilTranslator *translator, CilType *span, IrValue *data, IrValue *length) {
    CilMethodList constructors = cil_find_methods(span, ".ctor");
    for (uint32_t i = 0; i < constructors.count; i++) {
        CilMethod *constructor = constructors.items[i];
        if (constructor->parameters.count != 2 || constructor->parameters.items[0]->kind != CIL_BYREF) continue;
        cil_push(translator, data);
        cil_push(translator, length);
        cil_construct(translator, constructor);
        return;
    }
    cil_give_up(translator, cil_problem(translator->importer, DIAGNOSTIC_BAD_ASSEMBLY, "%s lacks a constructor",
                                        cil_display_type(span)));
}

// The bytes of the field whose token is on top of the stack; NULL if it has none.
static IrValue *find_table(CilTranslator *translator, uint32_t *size) {
    CilField *field = cil_peek(translator, 0)->token;
    if (!field || !field->data) return NULL;
    cil_pop(translator);
    *size = cil_use_layout(translator, field->type)->size;
    return cil_constant_data(translator->importer, translator->builder.function, field->data, *size);
}

bool cil_create_span(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    uint32_t size = 0, element_size = cil_use_layout(translator, element_type(method))->size;
    IrValue *table = element_size ? find_table(translator, &size) : NULL;
    if (table) cil_push_span(translator, method->result, table, cil_int32(translator, size / element_size));
    return table != NULL;
}

bool cil_initialize_array(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method, (void)detail;
    const IrValue *array = cil_peek(translator, 1)->value;
    CilType *type = array->op == IR_ALLOC ? translator->importer->tags.items[array->imm].type : NULL;
    uint32_t size = 0;
    IrValue *table = type && type->element && type->element->kind < CIL_STRUCT ? find_table(translator, &size) : NULL;
    if (!table) return false;
    IrValue *data = cil_array_data(translator, cil_pop(translator).value, type->element);
    cil_copy_bytes(translator, data, table, cil_int64(translator, size), cil_value_layout(type->element)->size);
    return true;
}

bool cil_read_part(CilTranslator *translator, CilMethod *method, int detail) {
    IrValue *part = cil_array_part(translator, cil_pop_reference(translator), (uint32_t)detail);
    cil_push(translator, ir_emit_convert(&translator->builder, IR_ZEXT, cil_ir_type(method->result), part));
    return true;
}

bool cil_read_bound(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method;
    IrBuilder *builder = &translator->builder;
    IrValue *dimension = cil_pop_as(translator, IR_I32), *array = cil_pop_reference(translator);
    cil_check_index(translator, dimension, cil_array_part(translator, array, ARRAY_RANK));
    IrValue *length = cil_int32(translator, 0);
    for (uint32_t i = 0; detail != BOUND_LOWER && i < MAX_ARRAY_RANK; i++) {
        IrValue *extent = cil_array_part(translator, array, ARRAY_DIMENSION + i);
        length = ir_emit_ternary(builder, IR_SELECT, ir_emit_immediate(builder, IR_EQ, dimension, i), extent, length);
    }
    cil_push(translator, detail == BOUND_UPPER ? ir_emit_immediate(builder, IR_SUB, length, 1) : length);
    return true;
}

bool cil_first_element(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    if (method->arguments.count != 1) return false;
    cil_push(translator, cil_array_data(translator, cil_pop_reference(translator), element_type(method)));
    return true;
}

bool cil_read_character(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    cil_push_from(translator, method->result, cil_pop_element(translator, method->result));
    return true;
}

static IrValue *buffer_data(CilTranslator *translator, CilMethod *method, IrValue *buffer) {
    CilCallee question = {.kind = CALLEE_BUFFER_DATA, .type = method->owner->arguments.items[0]};
    cil_use_layout(translator, question.type);
    return cil_ask(translator->importer, &translator->builder, question, buffer, NULL);
}

static IrValue *short_length(CilTranslator *translator, IrValue *buffer) {
    IrValue *length = cil_array_part(translator, buffer, ARRAY_LONG_LENGTH);
    cil_check(translator, ir_emit_immediate(&translator->builder, IR_ULE, length, INT32_MAX),
              "System.OverflowException");
    return cil_coerce(translator, length, IR_I32);
}

bool cil_buffer_element(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    IrValue *index = cil_pop_as(translator, IR_I64), *buffer = cil_pop_reference(translator);
    cil_check_index(translator, index, cil_array_part(translator, buffer, ARRAY_LONG_LENGTH));
    cil_push(translator,
             cil_element_address(translator, buffer_data(translator, method, buffer), method->result->element, index));
    return true;
}

bool cil_buffer_length(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method, (void)detail;
    cil_push(translator, short_length(translator, cil_pop_reference(translator)));
    return true;
}

bool cil_buffer_span(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    IrValue *buffer = cil_pop_reference(translator), *length = short_length(translator, buffer);
    cil_push_span(translator, method->result, buffer_data(translator, method, buffer), length);
    return true;
}

// The view is a header of the kernel's own.
bool cil_buffer_slice(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    IrBuilder *builder = &translator->builder;
    IrValue *length = cil_pop_as(translator, IR_I64), *start = cil_pop_as(translator, IR_I64);
    IrValue *buffer = cil_pop_reference(translator), *whole = cil_array_part(translator, buffer, ARRAY_LONG_LENGTH);
    IrValue *starts_inside = ir_emit_binary(builder, IR_ULE, start, whole),
            *rest = ir_emit_binary(builder, IR_SUB, whole, start);
    IrValue *fits = ir_emit_binary(builder, IR_AND, starts_inside, ir_emit_binary(builder, IR_ULE, length, rest));
    cil_check(translator, fits, "System.ArgumentOutOfRangeException");
    IrValue *first = cil_element_address(translator, buffer_data(translator, method, buffer),
                                         method->owner->arguments.items[0], start);
    IrValue *view = cil_allocate_object(translator, (CilTag){.type = method->owner}, sizeof(c2s_array_header));
    ir_emit_store(builder, view, first, 8);
    ir_emit_store(builder, ir_emit_immediate(builder, IR_OFFSET, view, offsetof(c2s_array_header, length)), length, 8);
    cil_push(translator, view);
    return true;
}

// The host takes an array of any rank or a buffer for the same path, so the type of the reference does not matter.
bool cil_first_in_sequence(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    CilCallee question = {.kind = CALLEE_BUFFER_DATA, .type = element_type(method)};
    cil_use_layout(translator, question.type);
    IrValue *sequence = cil_pop_as(translator, IR_PTR);
    cil_push(translator, cil_ask(translator->importer, &translator->builder, question, sequence, NULL));
    return true;
}
