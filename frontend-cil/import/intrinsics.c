// Looks methods up in intrinsics.def, and expands those that concern types and options.
#include "frontend-cil/import/intrinsics.h"

#include <stdio.h>
#include <string.h>

typedef struct Intrinsic {
    const char *key;
    CilExpander *expand;
    int detail;
} Intrinsic;

static const Intrinsic INTRINSICS[] = {
#define INTRINSIC(type, method, expander, detail) {type " " method, cil_##expander, detail},
#include "frontend-cil/import/intrinsics.def"
#undef INTRINSIC
};

static const Intrinsic *find_intrinsic(CilImporter *importer, const CilMethod *method) {
    for (size_t i = importer->intrinsics.count; i < COUNT_OF(INTRINSICS); i++)
        *map_insert(importer->arena, &importer->intrinsics, INTRINSICS[i].key, strlen(INTRINSICS[i].key)) =
            (void *)&INTRINSICS[i];
    char key[128];
    size_t length = (size_t)snprintf(key, sizeof key, "%s %s", method->owner->name, method->name);
    return length < sizeof key ? map_find(&importer->intrinsics, key, length) : NULL;
}

// On a generic type such as Vector128<T>, IsSupported is about T.
static bool tests_instruction_set(const CilMethod *method) {
    if (!method->owner->assembly->is_framework || method->owner->arguments.count) return false;
    return strcmp(method->name, "get_IsHardwareAccelerated") == 0 ||
           (strcmp(method->name, "get_IsSupported") == 0 && cil_is_processor_instruction(method));
}

bool cil_expand_intrinsic(CilTranslator *translator, CilMethod *method) {
    if (!cil_is_library_code(translator->importer, method->owner->assembly) ||
        translator->stack.count < cil_count_arguments(method))
        return false;
    if (tests_instruction_set(method)) return cil_give_constant(translator, method, false);
    const Intrinsic *intrinsic = find_intrinsic(translator->importer, method);
    return intrinsic && intrinsic->expand(translator, method, intrinsic->detail);
}

bool cil_give_constant(CilTranslator *translator, CilMethod *method, int detail) {
    translator->stack.count -= cil_count_arguments(method);
    IrType type = cil_ir_type(method->result);
    if (type != IR_VOID) cil_push(translator, ir_constant(translator->builder.function, type, (uint64_t)detail));
    return true;
}

// Only counts, and leaves the call to its stand-in. `detail` is 1 at the start of the string and -1 at its end.
bool cil_note_interpolation(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method;
    if (detail > 0 || translator->open_strings) translator->open_strings += (uint32_t)detail;
    return false;
}

// Iterators only compare it, to decide whether they may be their own enumerator.
bool cil_iterator_thread(CilTranslator *translator, CilMethod *method, int detail) {
    const CilType *caller = translator->method ? translator->method->owner : NULL;
    bool is_iterator = caller && (cil_is_state_machine(caller) || strncmp(caller->name, "System.Linq.", 12) == 0);
    return is_iterator && cil_give_constant(translator, method, detail);
}

bool cil_compare(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method;
    cil_push(translator, cil_pop_condition(translator, (CilOpcode)detail));
    return true;
}

bool cil_ask_fast_math(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method, (void)detail;
    cil_push(translator,
             cil_ask(translator->importer, &translator->builder, (CilCallee){.kind = CALLEE_FAST_MATH}, NULL, NULL));
    return true;
}

bool cil_read_trait(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method, (void)detail;
    const IrValue *trait = cil_peek(translator, 0)->value;
    if (trait->op != IR_CONST || trait->imm >= C2S_TRAIT_COUNT) return false;
    cil_pop(translator);
    cil_push(translator, ir_floating(translator->builder.function, IR_TRAIT, IR_BOOL, trait->imm));
    return true;
}

bool cil_holds_references(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    CilType *type = method->arguments.items[0];
    return cil_give_constant(translator, method,
                             cil_is_reference(type) || cil_use_layout(translator, type)->has_references);
}

bool cil_type_of(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method, (void)detail;
    IrValue *object = cil_pop_reference(translator);
    cil_push(translator,
             cil_ask(translator->importer, &translator->builder, (CilCallee){.kind = CALLEE_TYPE_OF}, object, NULL));
    return true;
}

bool cil_hash_type(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method, (void)detail;
    IrValue *type = cil_pop_as(translator, IR_PTR);
    cil_push(translator,
             cil_ask(translator->importer, &translator->builder, (CilCallee){.kind = CALLEE_TYPE_HASH}, type, NULL));
    return true;
}

// A string's method that reads past its last character becomes its namesake for a span, which does not.
bool cil_call_on_span(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    CilMethodList namesakes = cil_find_methods(method->owner, method->name);
    CilMethodList conversions = cil_find_methods(method->owner, "op_Implicit");
    for (uint32_t i = 0; !method->is_static && conversions.count && i < namesakes.count; i++) {
        CilMethod *namesake = namesakes.items[i];
        if (namesake->parameters.count != 1 || namesake->parameters.items[0] != conversions.items[0]->result) continue;
        cil_call_method(translator, conversions.items[0]);
        cil_call_method(translator, namesake);
        return true;
    }
    return false;
}

bool cil_type_from_handle(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method, (void)detail;
    CilOperand handle = cil_pop(translator);
    cil_push(translator, handle.named ? handle.named
                                      : ir_emit_load(&translator->builder, IR_PTR,
                                                     cil_coerce(translator, handle.value, IR_PTR), 8));
    return true;
}

bool cil_describe_type(CilTranslator *translator, CilMethod *method, int detail) {
    CilType *type = cil_handle_type(translator->importer, cil_peek(translator, 0)->value);
    if (!type) return false;
    if (detail == TYPE_IS_VALUE) return cil_give_constant(translator, method, type->kind <= CIL_STRUCT);
    if (detail == TYPE_IS_ENUM) return cil_give_constant(translator, method, type->is_enum);
    if (detail == TYPE_IS_PRIMITIVE)
        return cil_give_constant(translator, method,
                                 type->kind != CIL_VOID && type->kind < CIL_STRUCT && !type->is_enum);
    if (!type->is_enum) return false;
    CilType *underlying = cil_primitive_type(translator->program, type->kind);
    cil_peek(translator, 0)->value = cil_type_handle(translator->importer, translator->builder.function, underlying);
    return true;
}

bool cil_relate_types(CilTranslator *translator, CilMethod *method, int detail) {
    CilType *source = cil_handle_type(translator->importer, cil_peek(translator, !detail)->value);
    CilType *target = cil_handle_type(translator->importer, cil_peek(translator, detail != 0)->value);
    if (!source || !target) return false;
    bool is_lifted = cil_is_named(target, "System.Nullable`1") && target->arguments.items[0] == source;
    return cil_give_constant(translator, method, is_lifted || cil_is_instance(source, target));
}

bool cil_create_instance(CilTranslator *translator, CilMethod *method, int detail) {
    (void)detail;
    if (method->arguments.count != 1) return false;
    CilType *type = method->arguments.items[0];
    CilMethodList constructors = cil_find_methods(type, ".ctor");
    for (uint32_t i = 0; i < constructors.count; i++) {
        if (constructors.items[i]->parameters.count) continue;
        cil_construct(translator, constructors.items[i]);
        return true;
    }
    if (cil_is_reference(type)) return false;
    cil_push_from(translator, type, cil_add_temporary(translator, type));
    return true;
}

bool cil_has_flag(CilTranslator *translator, CilMethod *method, int detail) {
    (void)method, (void)detail;
    IrValue *flags = cil_peek(translator, 1)->value, *flag = cil_peek(translator, 0)->value;
    CilType *type = flags->op == IR_ALLOC ? translator->importer->tags.items[flags->imm].type : NULL;
    if (!type || !type->is_enum || flag->op != IR_ALLOC || flag->imm != flags->imm) return false;
    translator->stack.count -= 2;
    IrBuilder *builder = &translator->builder;
    IrValue *wanted = cil_load(translator, type, flag).value;
    IrValue *common = ir_emit_binary(builder, IR_AND, cil_load(translator, type, flags).value, wanted);
    cil_push(translator, ir_emit_binary(builder, IR_EQ, common, wanted));
    return true;
}
