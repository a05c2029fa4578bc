// The intrinsics that build strings to be printed. The library's Text.cs describes them, and text.c finishes the job.
#include "frontend-cil/import/intrinsics.h"

#include <string.h>

static const char TEXT[] = "Cil2Spv.Device.Text";

bool cil_mark_text(CilTranslator *translator, CilMethod *method, int detail) {
    CilImporter *importer = translator->importer;
    const uintptr_t key[] = {CALLEE_TEXT, (uintptr_t)method};
    void **slot = map_insert(importer->arena, &importer->questions, key, sizeof key);
    if (!*slot) {
        CilCallee *marker = cil_declare_like(importer, CALLEE_TEXT, method);
        marker->number = (uint32_t)detail;
        marker->function->is_pure = detail == TEXT_NODE || detail == TEXT_OF;
        *slot = marker;
    }
    IrFunction *function = ((CilCallee *)*slot)->function;
    IrValue **arguments = ARENA_ARRAY(translator->scratch, IrValue *, function->parameter_count + 1);
    for (uint32_t i = function->parameter_count; i-- > 0;)
        arguments[i] = cil_pop_as(translator, function->parameters[i]);
    cil_push(translator, ir_emit_call(&translator->builder, function, arguments));
    return true;
}

bool cil_ask_work_item(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method;
    CilCallee question = {.kind = CALLEE_WORK_ITEM, .number = (uint32_t)detail};
    cil_push(translator, cil_ask(translator->importer, &translator->builder, question, NULL, NULL));
    return true;
}

IrValue *cil_ask_bytes(CilImporter *importer, IrBuilder *builder, const char *bytes) {
    size_t length = strlen(bytes);
    uint8_t *units = ARENA_ARRAY(importer->arena, uint8_t, 2 * length + 2);
    for (size_t i = 0; i < length; i++) units[2 * i] = (uint8_t)bytes[i];
    return cil_ask_literal(importer, builder, units, (uint32_t)length);
}

bool cil_name_type(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    CilType *type = method->arguments.items[0];
    IrValue *name = cil_ask_bytes(translator->importer, &translator->builder, cil_qualified_type_name(type));
    cil_callee_of(name)->type = type;
    cil_push(translator, name);
    return true;
}

// It is dispatched as a virtual call, whose targets cil_describe_object writes.
bool cil_dispatch_description(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method, (void)detail;
    CilType *object = cil_core_type(translator->program, "System.Object");
    CilCallee *callee =
        cil_declare_virtual(translator->importer, cil_find_methods(object, "ToString").items[0], object);
    IrValue *receiver = cil_pop_as(translator, IR_PTR);
    cil_push(translator, cil_emit_call(translator, callee->function, &receiver));
    return true;
}

bool cil_is_description(const CilMethod *method) {
    return cil_is_named(method->owner, "System.Object") && strcmp(method->name, "ToString") == 0;
}

static bool is_plain_value(CilType *type) {
    return type->kind <= CIL_STRUCT && !cil_value_layout(type)->has_references;
}

void cil_describe_object(CilTranslator *translator, CilType *type) {
    if (cil_is_named(type, "System.String")) return;
    CilMethod *generic = cil_find_device_method(translator->importer, TEXT, "Value", NULL);
    CilMethod *describe =
        generic && is_plain_value(type) ? cil_instantiate_method(generic, (CilTypeList){&type, 1}) : NULL;
    if (!describe) {
        cil_give_up(translator, cil_problem(translator->importer, DIAGNOSTIC_BUILDS_STRING,
                                            "a kernel cannot print a %s, only strings and values that hold no "
                                            "references; print its fields",
                                            cil_display_type(type)));
        return;
    }
    cil_push(translator, cil_unbox(translator, cil_pop_as(translator, IR_PTR), type));
    cil_call_method(translator, describe);
}

bool cil_format_value(CilTranslator *translator, CilMethod *method) {
    uint32_t count = method->parameters.count;
    if (method->is_static || strcmp(method->name, "ToString") != 0 || !is_plain_value(method->owner) || count > 1 ||
        translator->stack.count <= count || (count && !cil_is_named(method->parameters.items[0], "System.String")))
        return false;
    // A user's own ToString runs on the device, where it may give a literal.
    if (!cil_is_library_code(translator->importer, method->owner->assembly) &&
        !cil_method_attribute(method, "System.Runtime.CompilerServices.CompilerGeneratedAttribute"))
        return false;
    CilOperand value =
        cil_load(translator, method->owner, cil_coerce(translator, cil_peek(translator, count)->value, IR_PTR));
    *cil_peek(translator, count) = (CilOperand){.value = cil_box(translator, method->owner, value)};
    cil_call_device_method(translator, TEXT, count ? "Formatted" : "Plain", NULL);
    return true;
}

// The string that this span was just made from, or NULL.
static IrValue *find_spanned_string(CilTranslator *translator, const IrValue *span) {
    for (IrBlock *block = translator->builder.block; block;
         block = block->predecessors.count == 1 ? block->predecessors.items[0] : NULL) {
        for (const IrValue *value = block->last; value; value = value->previous) {
            const CilCallee *callee = cil_callee_of(value);
            if (!callee || callee->kind != CALLEE_METHOD || value->operand_count != 2 || ir_operand(value, 1) != span)
                continue;
            bool converts = cil_is_named(callee->method->owner, "System.String") &&
                            strcmp(callee->method->name, "op_Implicit") == 0;
            return converts ? ir_operand(value, 0) : NULL;
        }
    }
    return NULL;
}

// C# adds a char to a string by joining spans, of which a built string has none.
bool cil_concatenate_spans(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    uint32_t count = method->parameters.count;
    if (count < 2 || method->parameters.items[0]->kind != CIL_STRUCT) return false;
    CilOperand *spans = ARENA_ARRAY(translator->scratch, CilOperand, count);
    for (uint32_t i = count; i-- > 0;) spans[i] = cil_pop(translator);
    for (uint32_t i = 0; i < count && !translator->problem.text; i++) {
        IrValue *string = find_spanned_string(translator, spans[i].value);
        cil_push_operand(translator, string ? (CilOperand){.value = string} : spans[i]);
        if (!string) cil_call_device_method(translator, TEXT, "Characters", NULL);
        if (i) cil_call_device_method(translator, TEXT, "Concatenate", method->result);
    }
    return true;
}
