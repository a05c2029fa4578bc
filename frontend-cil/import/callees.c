// Declares the functions that translated code calls: methods, refusals and questions.
#include "frontend-cil/import/importer.h"

#include <string.h>

IrType cil_ir_type(const CilType *type) {
    if (type->kind == CIL_VOID) return IR_VOID;
    if (type->kind <= CIL_U4) return IR_I32;
    if (type->kind <= CIL_NUINT) return IR_I64;
    if (type->kind == CIL_R4) return IR_F32;
    return type->kind == CIL_R8 ? IR_F64 : IR_PTR;
}

static CilCallee *declare(CilImporter *importer, CilCallee callee, const char *name, IrType result,
                          const IrType *parameters, uint32_t parameter_count) {
    CilCallee *declared = arena_copy(importer->arena, &callee, sizeof callee);
    declared->function =
        ir_create_function(&importer->module, importer->arena, name, result, parameters, parameter_count);
    declared->function->owner = declared;
    return declared;
}

CilCallee *cil_declare_like(CilImporter *importer, CilCalleeKind kind, CilMethod *method) {
    IrType *parameters = ARENA_ARRAY(importer->arena, IrType, method->parameters.count + 2);
    uint32_t count = 0;
    if (!method->is_static) parameters[count++] = IR_PTR;
    for (uint32_t i = 0; i < method->parameters.count; i++)
        parameters[count++] = cil_ir_type(method->parameters.items[i]);
    bool returns_struct = method->result->kind == CIL_STRUCT;
    if (returns_struct) parameters[count++] = IR_PTR;
    IrType result = returns_struct ? IR_VOID : cil_ir_type(method->result);
    return declare(importer, (CilCallee){.kind = kind, .method = method}, method->name, result, parameters, count);
}

CilCallee *cil_declare_method(CilImporter *importer, CilMethod *method) {
    if (!method->import) method->import = cil_declare_like(importer, CALLEE_METHOD, method);
    CilCallee *plain = method->import;
    if (!importer->checks_pointers) return plain;
    if (!plain->checked) plain->checked = cil_declare_like(importer, CALLEE_METHOD, method);
    return plain->checked;
}

CilCallee *cil_declare_virtual(CilImporter *importer, CilMethod *method, CilType *receiver) {
    const uintptr_t key[] = {CALLEE_VIRTUAL, (uintptr_t)method, (uintptr_t)receiver};
    void **slot = map_insert(importer->arena, &importer->questions, key, sizeof key);
    if (!*slot) {
        CilCallee *callee = cil_declare_like(importer, CALLEE_VIRTUAL, method);
        callee->type = receiver;
        *slot = callee;
    }
    return *slot;
}

CilCallee *cil_declare_refusal(CilImporter *importer, CilProblem problem, IrType result, bool is_pure) {
    CilCallee *refusal =
        declare(importer, (CilCallee){.kind = CALLEE_REFUSAL, .problem = problem}, "refusal", result, NULL, 0);
    refusal->function->is_pure = is_pure;
    return refusal;
}

static IrType answer_type(const CilCallee *question) {
    switch (question->kind) {
    case CALLEE_IS_INSTANCE:
    case CALLEE_ACCEPTS:
    case CALLEE_IS_SAME:
    case CALLEE_FAST_MATH: return IR_BOOL;
    case CALLEE_TYPE_HASH: return IR_I32;
    case CALLEE_WORK_ITEM: return question->number == ITEM_OUTPUT ? IR_PTR : IR_I64;
    case CALLEE_ARRAY_PART:
        if (question->number == ARRAY_LONG_LENGTH) return IR_I64;
        return question->number == ARRAY_DATA ? IR_PTR : IR_I32;
    default: return IR_PTR;
    }
}

IrValue *cil_ask(CilImporter *importer, IrBuilder *builder, CilCallee question, IrValue *first, IrValue *second) {
    const uintptr_t key[] = {question.kind, (uintptr_t)question.field, (uintptr_t)question.type, question.number};
    void **slot = map_insert(importer->arena, &importer->questions, key, sizeof key);
    if (!*slot) {
        const IrType objects[] = {IR_PTR, IR_PTR};
        uint32_t count = second ? 2 : first ? 1 : 0;
        const char *name = question.field ? question.field->name : "question";
        CilCallee *declared = declare(importer, question, name, answer_type(&question), objects, count);
        declared->function->is_pure = true;
        *slot = declared;
    }
    return ir_emit_call(builder, ((CilCallee *)*slot)->function, (IrValue *[]){first, second});
}

IrValue *cil_ask_literal(CilImporter *importer, IrBuilder *builder, const uint8_t *text, uint32_t length) {
    // Equal literals are one object. The characters are followed by a zero, as `fixed` expects.
    size_t size = 2 * (size_t)length;
    void **slot = map_insert(importer->arena, &importer->literals, text, size);
    if (!*slot) {
        uint8_t *terminated = memcpy(arena_allocate(importer->arena, 1, size + 2), text, size);
        CilCallee literal = {.kind = CALLEE_LITERAL, .text = terminated, .number = length};
        CilCallee *declared = declare(importer, literal, "literal", IR_PTR, NULL, 0);
        declared->function->is_pure = true;
        *slot = declared;
    }
    return ir_emit_call(builder, ((CilCallee *)*slot)->function, NULL);
}

CilCallee *cil_callee_of(const IrValue *value) {
    return value->op == IR_CALL || value->op == IR_INVOKE ? value->callee->owner : NULL;
}

static uint32_t code_unit(const CilCallee *literal, uint32_t index) {
    return literal->text[2 * (size_t)index] | (uint32_t)literal->text[2 * (size_t)index + 1] << 8;
}

const char *cil_literal_text(CilImporter *importer, const IrValue *value) {
    const CilCallee *literal = cil_callee_of(value);
    if (!literal || literal->kind != CALLEE_LITERAL) return NULL;
    char *text = ARENA_ARRAY(importer->arena, char, 3 * (size_t)literal->number + 1);
    char *end = text;
    for (uint32_t i = 0; i < literal->number; i++) {
        uint32_t point = code_unit(literal, i);
        if (point >> 10 == 0x36 && code_unit(literal, i + 1) >> 10 == 0x37)
            point = 0x10000 + ((point & 0x3FF) << 10 | (code_unit(literal, ++i) & 0x3FF));
        else if (point == 0 || point >> 11 == 0x1B)
            point = 0xFFFD; // UTF-8 in a C string can hold neither
        uint32_t following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        *end++ = (char)((following ? 0xFF80U >> following : 0) | point >> 6 * following);
        while (following--) *end++ = (char)(0x80 | (point >> 6 * following & 0x3F));
    }
    return text;
}

CilProblem cil_problem(CilImporter *importer, DiagnosticCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    CilProblem problem = {code, arena_format_list(importer->arena, format, arguments)};
    va_end(arguments);
    return problem;
}
