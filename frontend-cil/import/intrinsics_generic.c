// The intrinsics that call a generic method, with type arguments that C# has no way to name.
#include "frontend-cil/import/intrinsics.h"

#include <string.h>

enum { MAX_ARRAY_ARGUMENTS = 2 };

// Whether the stand-in takes the method's arguments. Each array must have the elements that it has at the call.
static bool takes_arguments(CilTranslator *translator, const CilMethod *stand_in, const CilMethod *method) {
    uint32_t count = cil_count_arguments(method), skipped = !method->is_static;
    if (stand_in->parameters.count != count) return false;
    for (uint32_t i = 0; i < count; i++) {
        const CilType *array = cil_peek(translator, count - 1 - i)->array, *wanted = stand_in->parameters.items[i];
        if (array ? wanted->kind != CIL_ARRAY || wanted->element != array->element
                  : i < skipped || wanted != method->parameters.items[i - skipped])
            return false;
    }
    return true;
}

// A method that takes System.Array becomes its namesake in TypedArrays, for the arrays' element types.
bool cil_type_arrays(CilTranslator *translator, CilMethod *method, int detail) {
    CilType *elements[MAX_ARRAY_ARGUMENTS] = {0};
    uint32_t count = 0;
    for (uint32_t depth = cil_count_arguments(method); depth-- > 0 && count < MAX_ARRAY_ARGUMENTS;)
        if (cil_peek(translator, depth)->array) elements[count++] = cil_peek(translator, depth)->array->element;
    if (count == 0 || (detail == ONLY_ONE_DIMENSION && cil_peek(translator, 0)->array->rank)) return false;
    CilAssembly *library = translator->importer->library;
    CilType *owner = library ? cil_find_type(library, "Cil2Spv.Device.TypedArrays") : NULL;
    CilMethodList candidates = owner ? cil_find_methods(owner, method->name) : (CilMethodList){0};
    for (uint32_t i = 0; i < candidates.count; i++) {
        CilTypeList arguments = {elements, candidates.items[i]->arguments.count};
        CilMethod *stand_in = arguments.count <= count ? cil_instantiate_method(candidates.items[i], arguments) : NULL;
        if (!stand_in || !takes_arguments(translator, stand_in, method)) continue;
        cil_call_method(translator, stand_in);
        return true;
    }
    return false;
}

// No stand-in can name this method's class, which is the array itself.
bool cil_enumerate_array(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    CilMethod *generic =
        cil_find_device_method(translator->importer, "Cil2Spv.Device.ArrayEnumerators", "Create", NULL);
    CilMethod *stand_in = generic ? cil_instantiate_method(generic, method->arguments) : NULL;
    if (stand_in) cil_call_method(translator, stand_in);
    return stand_in != NULL;
}

// A comparison of two T becomes its namesake in System.Nullable, for the type inside T.
bool cil_lift_comparison(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    CilType *type = method->arguments.items[0];
    CilMethodList found = cil_find_methods(cil_core_type(translator->program, "System.Nullable"), method->name);
    CilMethod *lifted = found.count && cil_is_named(type, "System.Nullable`1")
                            ? cil_instantiate_method(found.items[0], type->arguments)
                            : NULL;
    if (!lifted) return cil_give_constant(translator, method, 0); // behind a test that folds later
    cil_call_method(translator, lifted);
    return true;
}

// A comparison of two structs becomes a call of Structs.AlsoEqual for each field.
bool cil_compare_fields(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    IrBuilder *builder = &translator->builder;
    const CilLayout *layout = cil_use_layout(translator, method->arguments.items[0]);
    CilMethod *generic = cil_find_device_method(translator->importer, method->owner->name, "AlsoEqual", NULL);
    if (!generic) return false;
    IrValue *second = cil_pop_as(translator, IR_PTR), *first = cil_pop_as(translator, IR_PTR);
    bool is_inline_array =
        cil_type_attribute(method->arguments.items[0], "System.Runtime.CompilerServices.InlineArrayAttribute");
    cil_check(translator, ir_constant(builder->function, IR_BOOL, !is_inline_array), "System.NotSupportedException");
    cil_push(translator, cil_int32(translator, true));
    for (uint32_t i = 0; i < layout->fields.count && !translator->problem.text; i++) {
        const CilField *field = layout->fields.items[i];
        CilType *type =
            field->type->kind == CIL_POINTER ? cil_primitive_type(translator->program, CIL_NINT) : field->type;
        CilMethod *comparison = cil_instantiate_method(generic, (CilTypeList){&type, 1});
        cil_push(translator, ir_emit_immediate(builder, IR_OFFSET, first, field->offset));
        cil_push(translator, ir_emit_immediate(builder, IR_OFFSET, second, field->offset));
        if (comparison)
            cil_call_method(translator, comparison);
        else
            cil_give_up(translator, translator->program->problem);
    }
    return true;
}

static bool takes_operand(const CilMethod *method, uint32_t position, CilType *type) {
    return method->parameters.items[position] == type || method->parameters.items[position] == cil_byref_type(type);
}

// The name may have an interface's in front, as it has in the primitive types.
static CilMethod *find_operator(CilType *type, const char *name) {
    CilMethodList methods = cil_list_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        CilMethod *method = methods.items[i];
        const char *dot = strrchr(method->name, '.');
        if (!strcmp(dot ? dot + 1 : method->name, name) && method->is_static && method->result == type &&
            method->parameters.count == 2 && takes_operand(method, 0, type) && takes_operand(method, 1, type))
            return method;
    }
    return NULL;
}

// The sum of two T becomes T's own operator, which no interface need declare.
bool cil_call_addition(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    CilType *type = method->result;
    CilMethod *addition = type->kind == CIL_STRUCT ? find_operator(type, "op_CheckedAddition") : NULL;
    if (!addition) addition = find_operator(type, "op_Addition");
    if (!addition) {
        cil_give_up(translator, cil_problem(translator->importer, DIAGNOSTIC_UNKNOWN_TARGET,
                                            "%s cannot be summed, since it has no operator + that takes and gives it",
                                            cil_display_type(type)));
        return true;
    }
    for (uint32_t i = 0; i < 2; i++) {
        CilOperand *operand = cil_peek(translator, 1 - i);
        if (addition->parameters.items[i] != type)
            *operand = (CilOperand){.value = cil_spill(translator, type, *operand)};
    }
    cil_call_method(translator, addition);
    return true;
}
