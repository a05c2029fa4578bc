// Keeps out of a user's assembly what the library brings along: it has its kernels for primitive types built in.
#include "frontend-cil/embed/embed.h"
#include "frontend-cil/kernels/search.h"

#include <string.h>

#define ONLY_FOR_ATTRIBUTE "Cil2Spv.Algorithms.OnlyForAttribute"

// As the library's TypeArguments.
enum { ONLY_STRUCTS, ONLY_DECIMALS, ONLY_VALUES, ONLY_REFERENCES };

static bool reads_stored(const CilMethod *method) {
    static const char prefix[] = "<ReadStored>";
    return kernel_is_in_library(method) && !strncmp(method->name, prefix, sizeof prefix - 1);
}

bool kernel_is_held(Search *search, const CilKernel *kernel) {
    CilAssembly *home = kernel->method->owner->assembly;
    // A key says nothing of the delegates that its kernel calls, and the library's queries have no steps.
    bool is_plain = !kernel->binding_count || (kernel->binding_count == 1 && reads_stored(kernel->bindings[0].target));
    if (!is_plain || home == search->program->main || !kernel_is_in_library(kernel->method)) return false;
    if (!search->library_keys.count)
        cil_list_module_keys(search->arena, cil_assembly_image(home), &search->library_keys);
    const char *key = cil_method_key(kernel->method);
    return map_find(&search->library_keys, key, strlen(key));
}

bool kernel_is_never_called(CilMethod *method) {
    CilType *type = kernel_is_in_library(method) && method->arguments.count ? method->arguments.items[0] : NULL;
    const CilAttribute *attribute = type && !type->is_open ? cil_method_attribute(method, ONLY_FOR_ATTRIBUTE) : NULL;
    if (!attribute || !attribute->count) return false;
    int64_t kind = attribute->values[0].number;
    if (kind == ONLY_STRUCTS) return type->kind != CIL_STRUCT;
    if (kind == ONLY_DECIMALS) return strcmp(type->name, "System.Decimal") != 0;
    bool has_references = type->kind == CIL_CLASS || type->kind == CIL_ARRAY || cil_value_layout(type)->has_references;
    return has_references != (kind == ONLY_REFERENCES);
}
