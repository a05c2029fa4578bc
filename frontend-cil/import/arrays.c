// Arrays of any rank. Their parts are questions, as they may be the kernel's own or the host's.
#include "frontend-cil/import/translator.h"

#include <stddef.h>
#include <string.h>

static const char OUT_OF_RANGE[] = "System.IndexOutOfRangeException";

static void store_part(IrBuilder *builder, IrValue *header, size_t offset, IrValue *value) {
    IrValue *address = ir_emit_immediate(builder, IR_OFFSET, header, (int64_t)offset);
    ir_emit_store(builder, address, value, ir_type_size(value->type));
}

// The elements are an alloc of their own, so that the header dissolves even if they are indexed by a variable.
static IrValue *emit_array(CilImporter *importer, IrBuilder *builder, CilType *type, IrValue *const *dimensions) {
    IrFunction *function = builder->function;
    uint32_t rank = type->rank ? type->rank : 1;
    IrValue *size = ir_constant(function, IR_I64, sizeof(c2s_array_header));
    IrValue *header = ir_emit_alloc(builder, size, cil_type_tag(importer, type));
    IrValue *length = ir_constant(function, IR_I64, 1);
    for (uint32_t i = 0; i < rank; i++) {
        store_part(builder, header, offsetof(c2s_array_header, dimensions) + i * sizeof(uint32_t), dimensions[i]);
        // Saturates, so that an absurd size stays one.
        length = ir_emit_binary(builder, IR_MUL, length, ir_emit_convert(builder, IR_ZEXT, IR_I64, dimensions[i]));
        if (i > 0) length = ir_emit_immediate(builder, IR_UMIN, length, UINT32_MAX);
    }
    IrValue *data =
        ir_emit_alloc(builder, ir_emit_immediate(builder, IR_MUL, length, cil_value_layout(type->element)->size), 0);
    store_part(builder, header, offsetof(c2s_array_header, start), data);
    store_part(builder, header, offsetof(c2s_array_header, length),
               ir_emit_convert(builder, IR_NARROW, IR_I32, length));
    store_part(builder, header, offsetof(c2s_array_header, rank), ir_constant(function, IR_I32, rank));
    return header;
}

IrValue *cil_make_empty_array(CilTranslator *translator, CilType *type) {
    IrValue *length = cil_int32(translator, 0);
    return emit_array(translator->importer, &translator->builder, type, &length);
}

IrValue *cil_array_part(CilTranslator *translator, IrValue *array, uint32_t part) {
    CilCallee question = {.kind = CALLEE_ARRAY_PART, .number = part};
    return cil_ask(translator->importer, &translator->builder, question, array, NULL);
}

IrValue *cil_array_data(CilTranslator *translator, IrValue *array, CilType *element) {
    cil_use_layout(translator, element);
    CilCallee question = {.kind = CALLEE_ARRAY_PART, .number = ARRAY_DATA, .type = element};
    return cil_ask(translator->importer, &translator->builder, question, array, NULL);
}

IrValue *cil_element_address(CilTranslator *translator, IrValue *data, CilType *element, IrValue *index) {
    IrBuilder *builder = &translator->builder;
    IrValue *wide = ir_emit_convert(builder, IR_ZEXT, IR_I64, index);
    IrValue *distance = ir_emit_immediate(builder, IR_MUL, wide, cil_use_layout(translator, element)->size);
    return ir_emit_binary(builder, IR_OFFSET, data, distance);
}

void cil_check_index(CilTranslator *translator, IrValue *index, IrValue *length) {
    IrBuilder *builder = &translator->builder;
    length = ir_emit_convert(builder, IR_ZEXT, index->type, length);
    cil_check(translator, ir_emit_binary(builder, IR_ULT, index, length), OUT_OF_RANGE);
}

IrValue *cil_pop_reference(CilTranslator *translator) {
    IrValue *reference = cil_pop_as(translator, IR_PTR);
    cil_check_reference(translator, reference);
    return reference;
}

typedef struct Element {
    IrValue *array, *address;
} Element;

// Pops the indices and the array, and checks them. Rank 0 stands for T[].
static Element pop_element(CilTranslator *translator, CilType *element, uint32_t rank) {
    IrBuilder *builder = &translator->builder;
    IrValue *indices[MAX_ARRAY_RANK] = {0};
    for (uint32_t i = rank; i-- > 0;) indices[i] = cil_pop_as(translator, IR_I32);
    IrValue *index = rank ? cil_int32(translator, 0) : cil_pop_integer(translator);
    IrValue *array = cil_pop_reference(translator);
    if (rank == 0) cil_check_index(translator, index, cil_array_part(translator, array, ARRAY_LENGTH));
    for (uint32_t i = 0; i < rank; i++) {
        IrValue *dimension = cil_array_part(translator, array, ARRAY_DIMENSION + i);
        cil_check_index(translator, indices[i], dimension);
        index = ir_emit_binary(builder, IR_ADD, ir_emit_binary(builder, IR_MUL, index, dimension), indices[i]);
    }
    return (Element){array,
                     cil_element_address(translator, cil_array_data(translator, array, element), element, index)};
}

IrValue *cil_pop_element(CilTranslator *translator, CilType *element) {
    return pop_element(translator, element, 0).address;
}

static void store_element(CilTranslator *translator, CilType *type, uint32_t rank) {
    CilOperand item = cil_pop(translator);
    Element element = pop_element(translator, type, rank);
    if (cil_is_reference(type)) {
        IrValue *accepts = cil_ask(translator->importer, &translator->builder, (CilCallee){.kind = CALLEE_ACCEPTS},
                                   element.array, cil_coerce(translator, item.value, IR_PTR));
        cil_check(translator, accepts, "System.ArrayTypeMismatchException");
    }
    cil_store(translator, type, element.address, item);
}

// A store through the address could not be checked, so the array must have exactly this element type.
static void push_element_address(CilTranslator *translator, CilType *type, uint32_t rank) {
    Element element = pop_element(translator, type, rank);
    if (!translator->is_readonly && !cil_is_exact(type)) {
        CilCallee question = {.kind = CALLEE_IS_INSTANCE, .type = cil_array_type(type, rank), .number = TEST_EXACT};
        cil_check(translator, cil_ask(translator->importer, &translator->builder, question, element.array, NULL),
                  "System.ArrayTypeMismatchException");
    }
    cil_push(translator, element.address);
}

static void create_array(CilTranslator *translator, CilType *type) {
    IrValue *dimensions[MAX_ARRAY_RANK] = {0};
    for (uint32_t i = type->rank ? type->rank : 1; i-- > 0;) {
        IrValue *dimension = cil_pop_integer(translator);
        cil_check(translator, ir_emit_immediate(&translator->builder, IR_ULE, dimension, INT32_MAX),
                  "System.OverflowException");
        dimensions[i] = cil_coerce(translator, dimension, IR_I32);
    }
    cil_use_layout(translator, type->element);
    IrValue *array = emit_array(translator->importer, &translator->builder, type, dimensions);
    cil_push_operand(translator, (CilOperand){.value = array, .array = type});
}

void cil_call_array_method(CilTranslator *translator, CilMethod *method) {
    CilType *type = method->owner;
    if (type->rank > MAX_ARRAY_RANK)
        cil_give_up(translator, cil_problem(translator->importer, DIAGNOSTIC_TOO_LARGE,
                                            "an array in a kernel can have at most %d dimensions", MAX_ARRAY_RANK));
    else if (strcmp(method->name, "Get") == 0)
        cil_push_from(translator, type->element, pop_element(translator, type->element, type->rank).address);
    else if (strcmp(method->name, "Address") == 0)
        push_element_address(translator, type->element, type->rank);
    else if (strcmp(method->name, "Set") == 0)
        store_element(translator, type->element, type->rank);
    else if (method->parameters.count == (type->rank ? type->rank : 1))
        create_array(translator, type);
    else
        cil_give_up(translator, cil_problem(translator->importer, DIAGNOSTIC_UNSUPPORTED_INSTRUCTION,
                                            "an array with lower bounds cannot be made in a kernel"));
}

bool cil_translate_array(CilTranslator *translator) {
    CilOpcode opcode = translator->instruction.opcode;
    if (opcode == CIL_OP_LDLEN) {
        IrValue *length = cil_array_part(translator, cil_pop_reference(translator), ARRAY_LENGTH);
        cil_push(translator, ir_emit_convert(&translator->builder, IR_ZEXT, IR_I64, length));
        return true;
    }
    bool names_type =
        opcode == CIL_OP_NEWARR || opcode == CIL_OP_LDELEMA || opcode == CIL_OP_LDELEM || opcode == CIL_OP_STELEM;
    CilType *element = names_type ? cil_type_operand(translator) : cil_implied_type(translator);
    if (!element) return names_type;
    // The instruction does not say that a jagged array's element is an array.
    if (opcode == CIL_OP_LDELEM_REF && translator->stack.count >= 2) {
        const CilType *array = translator->stack.items[translator->stack.count - 2].array;
        if (array && array->element->kind == CIL_ARRAY) element = array->element;
    }
    if (opcode == CIL_OP_NEWARR)
        create_array(translator, cil_array_type(element, 0));
    else if (opcode == CIL_OP_LDELEMA)
        push_element_address(translator, element, 0);
    else if (translator->instruction.pushes)
        cil_push_from(translator, element, cil_pop_element(translator, element));
    else
        store_element(translator, element, 0);
    return true;
}
