// Finds the kernel behind a generated launcher. Its attribute gives only a name, which overloads share; the kernel,
// with its type arguments, is the one that the launcher's code or a type nested beside it mentions.
#include "frontend-cil/kernels/search.h"

#include <string.h>

typedef struct Lookup {
    Search *search;
    const CilType *launcher_class;
    const char *kernel_name;
    VEC(CilMethod *) pending;
    VEC(CilType *) nested_types;
} Lookup;

static void add_nested_type(Lookup *lookup, CilType *type) {
    const char *outer = lookup->launcher_class->name;
    size_t length = strlen(outer);
    if (!type || strncmp(type->name, outer, length) != 0 || type->name[length] != '+') return;
    VEC_EACH (seen, lookup->nested_types)
        if ((*seen)->token == type->token) return;
    VEC_PUSH(lookup->search->arena, lookup->nested_types, type);
    CilMethodList methods = cil_list_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) VEC_PUSH(lookup->search->arena, lookup->pending, methods.items[i]);
}

// Returns the kernel if the token names it, and otherwise notes the nested types that it mentions.
static CilMethod *inspect_token(Lookup *lookup, CilMethod *context, uint32_t token) {
    CilTokenKind kind = cil_classify_token(context, token);
    if (kind == CIL_TOKEN_TYPE) add_nested_type(lookup, cil_resolve_type(context, token));
    CilMethod *method = kind == CIL_TOKEN_METHOD ? cil_resolve_method(context, token) : NULL;
    if (!method) return NULL;
    if (!strcmp(method->name, lookup->kernel_name) && cil_method_attribute(method, KERNEL_ATTRIBUTE)) return method;
    add_nested_type(lookup, method->owner);
    for (uint32_t i = 0; i < method->arguments.count; i++) add_nested_type(lookup, method->arguments.items[i]);
    return NULL;
}

static CilMethod *inspect_body(Lookup *lookup, CilMethod *method) {
    const CilBody *body = method->has_body ? cil_method_body(method) : NULL;
    CilMethod *kernel = NULL;
    for (CilInstruction instruction = {0}; body && !kernel && instruction.next < body->size;) {
        if (!cil_decode_instruction(body->code, body->size, instruction.next, &instruction)) break;
        uint32_t token = kernel_used_token(&instruction);
        if (token) kernel = inspect_token(lookup, method, token);
    }
    return kernel;
}

CilMethod *kernel_find_launched_method(Search *search, CilMethod *launcher) {
    const CilAttribute *attribute = cil_method_attribute(launcher, KERNEL_LAUNCHER_ATTRIBUTE);
    if (!attribute || attribute->count < 2 || !attribute->values[1].text) return NULL;
    Lookup lookup = {.search = search, .launcher_class = launcher->owner, .kernel_name = attribute->values[1].text};
    VEC_PUSH(search->arena, lookup.pending, launcher);
    for (uint32_t i = 0; i < lookup.pending.count; i++) {
        CilMethod *kernel = inspect_body(&lookup, lookup.pending.items[i]);
        if (kernel) return kernel;
    }
    diagnostics_add_error(search->diagnostics, DIAGNOSTIC_KERNEL_SIGNATURE, cil_source_position(launcher, 0),
                          "launcher %s does not call a kernel named %s", cil_display_method(launcher),
                          lookup.kernel_name);
    return NULL;
}
