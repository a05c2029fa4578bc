#include "tests/frontend-cil/explore.h"

#include "frontend-cil/metadata/instruction.h"
#include "frontend-cil/metadata/resources.h"
#include "tests/common/require.h"

static void explore_token(CilMethod *method, uint32_t token) {
    CilProgram *program = method->owner->program;
    program->problem.text = NULL;
    CilTokenKind kind = cil_classify_token(method, token);
    CilMethod *callee = kind == CIL_TOKEN_METHOD ? cil_resolve_method(method, token) : NULL;
    bool is_resolved = callee || (kind == CIL_TOKEN_FIELD && cil_resolve_field(method, token)) ||
                       (kind == CIL_TOKEN_TYPE && cil_resolve_type(method, token));
    test_require(is_resolved || program->problem.text, "a token fails without a problem");
    if (callee)
        test_require(cil_find_implementation(method->owner, callee) || program->problem.text, "no implementation");
}

static void explore_method(CilMethod *method) {
    test_require(cil_method_key(method) && cil_display_method(method) && cil_parameter_name(method, 0),
                 "a nameless method");
    (void)cil_method_attribute(method, "Zoo.MarkAttribute");
    (void)cil_method_attribute(method, "Cil2Spv.GpuKernelAttribute");
    (void)cil_find_implementation(method->owner, method);
    test_require(cil_source_position(method, 5).file != NULL, "a position without a file");
    const CilBody *body = cil_method_body(method);
    for (uint32_t i = 0; body && i < body->clause_count; i++)
        test_require(body->clauses[i].try_end <= body->size && body->clauses[i].handler_end <= body->size,
                     "a stray clause");
    for (CilInstruction step = {0}; body && cil_decode_instruction(body->code, body->size, step.next, &step);)
        if (step.operand >> 24) explore_token(method, (uint32_t)step.operand);
}

static void explore_type(CilType *type, CilType *other) {
    test_require(cil_type_name(type) && cil_qualified_type_name(type) && cil_display_type(type), "a nameless type");
    (void)cil_type_attribute(type, "Zoo.MarkAttribute");
    (void)cil_is_instance(type, other);
    CilType *base = cil_base_type(type);
    CilMethodList inherited = base && base->assembly == type->assembly ? cil_list_methods(base) : (CilMethodList){0};
    for (uint32_t i = 0; i < inherited.count; i++) (void)cil_find_implementation(type, inherited.items[i]);
    const CilLayout *layout = cil_object_layout(type);
    for (uint32_t i = 0; i < layout->fields.count; i++)
        test_require(layout->fields.items[i]->offset + cil_value_layout(layout->fields.items[i]->type)->size <=
                         layout->size,
                     "a field outside its type");
    (void)cil_list_fields(type);
    CilMethodList methods = cil_list_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) explore_method(methods.items[i]);
    CilTypeList interfaces = cil_list_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++) {
        (void)cil_is_instance(other, interfaces.items[i]);
        (void)cil_is_instance(cil_array_type(other, 0), cil_array_type(interfaces.items[i], 0));
        methods = cil_list_methods(interfaces.items[i]);
        for (uint32_t j = 0; j < methods.count; j++) (void)cil_find_implementation(type, methods.items[j]);
    }
}

void explore_program(CilProgram *program) {
    Cursor text = cil_find_resource_string(cil_assembly_image(program->main), "Second");
    test_require(!text.failed || !text.left, "a missing resource has a size");
    CilTypeList types = cil_list_types(program->main);
    for (uint32_t i = 0; i < types.count; i++) {
        CilType *type = types.items[i], *other = types.items[(i + 1) % types.count];
        explore_type(type, other);
        if (type->arguments.count == 1) explore_type(cil_instantiate_type(type, (CilTypeList){&other, 1}), type);
    }
}
