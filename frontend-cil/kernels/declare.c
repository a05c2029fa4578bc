// Checks kernels' signatures and options, and collects the kernels, each once.
#include "frontend-cil/kernels/search.h"

#include <string.h>

enum { MAXIMUM_RANK = 3, MAXIMUM_GROUP_SIZE = 1024 };

static const CilAttributeValue *find_option(CilMethod *method, const char *name) {
    const CilAttribute *attribute = cil_method_attribute(method, KERNEL_ATTRIBUTE);
    for (uint32_t i = 0; attribute && i < attribute->count; i++)
        if (!strcmp(attribute->values[i].name, name)) return &attribute->values[i];
    return NULL;
}

// Messages leave out type arguments, so that a generic kernel's fault is reported once.
static bool refuse(Search *search, DiagnosticCode code, CilMethod *method, const char *problem) {
    method = method->definition;
    diagnostics_add_error(search->diagnostics, code, cil_source_position(method, 0), "kernel %s %s",
                          cil_display_method(method), problem);
    return false;
}

static bool read_group_size(Search *search, CilMethod *marked, CilKernel *kernel) {
    const CilAttributeValue *sizes = find_option(marked, "GroupSize");
    if (!sizes || !sizes->item_count) return true;
    if (sizes->item_count != kernel->rank)
        return refuse(search, DIAGNOSTIC_KERNEL_OPTIONS, marked,
                      arena_format(search->arena, "needs one GroupSize for each index: %u, not %u", kernel->rank,
                                   sizes->item_count));
    int64_t total = 1;
    for (uint32_t i = 0; i < kernel->rank; i++) {
        int64_t size = sizes->items[i].number;
        if (size < 1 || size > MAXIMUM_GROUP_SIZE || (total *= size) > MAXIMUM_GROUP_SIZE)
            return refuse(
                search, DIAGNOSTIC_KERNEL_OPTIONS, marked,
                arena_format(search->arena, "needs a GroupSize of 1 to %d work items in all", MAXIMUM_GROUP_SIZE));
        kernel->group_size[kernel->rank - 1 - i] = (uint32_t)size;
    }
    return true;
}

// A method without the attribute, such as a library's lambda around a user's, has a flag if all that it calls has it.
static bool read_flag(const CilBinding *code, const char *name) {
    if (cil_method_attribute(code->target, KERNEL_ATTRIBUTE)) {
        const CilAttributeValue *flag = find_option(code->target, name);
        return flag && flag->number;
    }
    for (uint32_t i = 0; i < code->binding_count; i++)
        if (!read_flag(&code->bindings[i], name)) return false;
    return code->binding_count;
}

// The outermost method that gives a group size, or NULL.
static CilMethod *find_group_size(const CilBinding *code) {
    CilMethod *found = find_option(code->target, "GroupSize") ? code->target : NULL;
    for (uint32_t i = 0; !found && i < code->binding_count; i++) found = find_group_size(&code->bindings[i]);
    return found;
}

static bool read_options(Search *search, CilKernel *kernel) {
    CilBinding code = {.target = kernel->method, .bindings = kernel->bindings, .binding_count = kernel->binding_count};
    kernel->fast_math = read_flag(&code, "FastMath");
    kernel->unchecked = read_flag(&code, "Unchecked");
    CilMethod *marked = find_group_size(&code);
    return !marked || read_group_size(search, marked, kernel);
}

static bool is_index(const CilType *type) { return !type->is_enum && (type->kind == CIL_I4 || type->kind == CIL_I8); }

static bool check_indices(Search *search, const CilKernel *kernel) {
    CilTypeList parameters = kernel->method->parameters;
    for (uint32_t i = 0; i < kernel->rank; i++) {
        if (i < parameters.count && is_index(parameters.items[i])) continue;
        return refuse(search, DIAGNOSTIC_KERNEL_SIGNATURE, kernel->method,
                      kernel->rank == 1
                          ? "must take the work item's index, an int or a long, as its first parameter"
                          : arena_format(search->arena, "has rank %u, so its first %u parameters must be int or long",
                                         kernel->rank, kernel->rank));
    }
    return true;
}

static bool check_kernel(Search *search, CilKernel *kernel) {
    CilMethod *method = kernel->method;
    if (method->result->kind != CIL_VOID)
        return refuse(search, DIAGNOSTIC_KERNEL_SIGNATURE, method, "must return void");
    if (!method->has_body) return refuse(search, DIAGNOSTIC_KERNEL_SIGNATURE, method, "must have a body");
    if (method->is_vararg) return refuse(search, DIAGNOSTIC_KERNEL_SIGNATURE, method, "cannot take __arglist");
    return check_indices(search, kernel) && read_options(search, kernel);
}

uint32_t kernel_read_rank(CilMethod *method) {
    const CilAttributeValue *rank = find_option(method, "Rank");
    if (!rank) return 1;
    return rank->number >= 1 && rank->number <= MAXIMUM_RANK ? (uint32_t)rank->number : 0;
}

static bool check_named_kernel(Search *search, CilKernel *kernel) {
    CilMethod *method = kernel->method;
    kernel->rank = kernel_read_rank(method);
    if (!method->is_static) return refuse(search, DIAGNOSTIC_KERNEL_SIGNATURE, method, "must be static");
    if (!kernel->rank) return refuse(search, DIAGNOSTIC_KERNEL_OPTIONS, method, "needs a Rank of 1, 2 or 3");
    return check_kernel(search, kernel);
}

static CilKernel describe_kernel(const Delegate *code) {
    return (CilKernel){.method = code->target, .bindings = code->bindings, .binding_count = code->binding_count};
}

// The host finds a module by the keys of its methods, which spell all calling conventions of function pointers alike.
static void check_keys(Search *search, const CilBinding *code) {
    const char *key = cil_method_key(code->target);
    void **slot = map_insert(search->arena, &search->keyed_methods, key, strlen(key));
    const CilMethod *other = *slot;
    if (other && other->owner == code->target->owner && other->definition != code->target->definition)
        (void)refuse(
            search, DIAGNOSTIC_KERNEL_SIGNATURE, code->target,
            "has an overload whose parameters reflection spells alike, so a launch cannot tell them apart; rename one");
    *slot = code->target;
    for (uint32_t i = 0; i < code->binding_count; i++) check_keys(search, &code->bindings[i]);
}

static void add_kernel(Search *search, CilKernel kernel, const char *identity) {
    if (!map_add(search->arena, &search->kernel_identities, identity, strlen(identity))) return;
    if (kernel_is_held(search, &kernel)) return;
    check_keys(
        search,
        &(CilBinding){.target = kernel.method, .bindings = kernel.bindings, .binding_count = kernel.binding_count});
    const Site *entry = search->frame && kernel_is_in_library(kernel.method) ? search->frame->entry : NULL;
    if (entry) {
        kernel.caller = entry->caller;
        kernel.call_offset = entry->use->offset;
    }
    kernel.name = cil_display_method(kernel.method);
    kernel.file_name = kernel_choose_file_name(search->arena, &search->file_names, kernel.name);
    VEC_PUSH(search->arena, search->kernels, kernel);
}

void kernel_add_named(Search *search, const Delegate *code) {
    CilKernel kernel = describe_kernel(code);
    if (check_named_kernel(search, &kernel) && code->state == DELEGATE_KNOWN)
        add_kernel(search, kernel, code->identity);
}

// On a lambda, and on an instance method that can be passed to For, the attribute only sets options.
static bool is_named_kernel(Search *search, CilMethod *method) {
    bool only_indices = method->parameters.count && method->parameters.count <= MAXIMUM_RANK;
    for (uint32_t i = 0; i < method->parameters.count; i++) only_indices &= is_index(method->parameters.items[i]);
    if (!method->is_static && only_indices && method->result->kind == CIL_VOID) return false;
    return !(kernel_method_marks(&search->index, method) & MARK_GENERATED) &&
           cil_method_attribute(method, KERNEL_ATTRIBUTE);
}

void kernel_add_launched(Search *search, const Delegate *body) {
    CilKernel kernel = describe_kernel(body);
    kernel.rank = body->target->parameters.count;
    bool has_rank = is_named_kernel(search, body->target) || find_option(body->target, "Rank");
    if ((has_rank && kernel_read_rank(body->target) != kernel.rank) || kernel.rank < 1 || kernel.rank > MAXIMUM_RANK)
        (void)refuse(search, DIAGNOSTIC_KERNEL_OPTIONS, body->target,
                     arena_format(search->arena, "is launched with rank %u, which is not its Rank", kernel.rank));
    else if (check_kernel(search, &kernel))
        add_kernel(search, kernel, body->identity);
}

static void check_marked_parameters(Search *search, CilMethod *method) {
    for (uint32_t i = 0; i < method->parameters.count; i++) {
        CilType *type = method->parameters.items[i];
        if (type->problem.text || cil_is_delegate(type) || !cil_parameter_attribute(method, i, KERNEL_ATTRIBUTE))
            continue;
        diagnostics_add_error(search->diagnostics, DIAGNOSTIC_KERNEL_SIGNATURE, cil_source_position(method, 0),
                              "parameter '%s' of %s has [GpuKernel], so it must be a delegate, not %s",
                              cil_parameter_name(method, i), cil_display_method(method), cil_display_type(type));
    }
}

void kernel_declare_method(Search *search, CilMethod *method) {
    check_marked_parameters(search, method);
    if (!is_named_kernel(search, method)) return;
    Delegate code = kernel_create_delegate(search, method, 0);
    for (uint32_t i = 0; i < method->parameters.count; i++)
        if (kernel_takes_delegate(search, method, i)) code.state = DELEGATE_PENDING;
    kernel_add_named(search, &code);
}
