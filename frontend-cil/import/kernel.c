// Builds a kernel's entry, which calls its method with the launch's arguments, and resolves all that is left in it.
#include "frontend-cil/import/host.h"
#include "frontend-cil/import/translator.h"
#include "ir/passes/steps.h"

#include <string.h>

enum { MAX_PARAMETER_LEAVES = 16384 };

static void push_value(CilHost *host, CilTranslator *translator, uint32_t path, CilType *type) {
    CilLeaves leaves = {0};
    IrValue *copy = cil_add_temporary(translator, type);
    if (translator->problem.text) return;
    if (!cil_list_leaves(translator->scratch, type, MAX_PARAMETER_LEAVES, &leaves))
        cil_give_up(translator, cil_problem(host->importer, DIAGNOSTIC_TOO_LARGE,
                                            "a parameter of type %s has more than %d scalars; pass it in an array",
                                            cil_display_type(type), MAX_PARAMETER_LEAVES));
    cil_copy_leaves(translator, leaves, copy, cil_buffer_address(host, C2S_BUFFER_VARIABLE, path, NULL, type));
    cil_push(translator, copy);
}

static void push_parameter(CilHost *host, CilTranslator *translator, uint32_t position) {
    uint32_t path = cil_add_parameter_path(host, position);
    CilType *type = host->paths.items[path].type, *element = cil_element_of(type);
    cil_use_type(translator, type);
    if (type->kind == CIL_STRUCT && element) {
        cil_use_layout(translator, element);
        IrValue *length = cil_path_argument(host, C2S_ARGUMENT_LENGTH, IR_I32, path, 0);
        cil_push_span(translator, type, cil_buffer_address(host, C2S_BUFFER_ELEMENTS, path, NULL, element), length);
        return;
    }
    push_value(host, translator, path, type);
    if (host->source->method->parameters.items[host->source->rank + position]->kind == CIL_BYREF) return;
    IrValue *copy = cil_pop_as(translator, IR_PTR);
    if (type->kind == CIL_STRUCT)
        cil_push_operand(translator, (CilOperand){.value = copy, .structure = type});
    else
        cil_push_from(translator, type, copy);
}

static void build_entry(CilHost *host) {
    const CilKernel *source = host->source;
    CilMethod *method = source->method;
    Arena scratch = {0};
    CilTranslator translator;
    cil_begin_function(&translator, host->importer, host->unit.function, NULL, &host->unit.assemblies, &scratch);
    if (!method->is_static) {
        IrValue *target = cil_path_reference(host, cil_add_target_path(host, C2S_NONE));
        cil_push(&translator, cil_is_reference(method->owner) ? target : cil_unbox(&translator, target, method->owner));
    }
    for (uint32_t i = 0; i < source->rank; i++) {
        IrType type = cil_ir_type(method->parameters.items[i]);
        uint32_t axis = source->rank - 1 - i;
        host->kernel->index_sizes[axis] = ir_type_size(type);
        cil_push(&translator, ir_floating(host->unit.function, IR_INDEX, type, axis));
    }
    for (uint32_t i = source->rank; i < method->parameters.count; i++)
        push_parameter(host, &translator, i - source->rank);
    if (!translator.problem.text) cil_call_method(&translator, method);
    cil_end_function(&translator, method->result);
    arena_free(&scratch);
}

// An object that stays in memory hides what its fields hold, unless their stores are followed. That shows receivers,
// and that a small collection never grows.
static bool follow_stores(CilHost *host) {
    IR_EACH_BLOCK (block, host->unit.function)
        IR_EACH_VALUE (value, block)
            if (value->op == IR_ALLOC && value->imm) return ir_forward_loads(host->unit.function);
    return false;
}

// Each step is tried only when those before it, which give better code, have nothing left to do.
static bool resolve_further(CilHost *host) {
    return cil_link_group(host) || cil_link_paths(host) || follow_stores(host) || cil_link_randoms(host) ||
           cil_settle_constants(host) || cil_dispatch_calls(host) || cil_close_dispatches(host) ||
           cil_link_list_versions(host) || cil_settle_identities(host) || cil_answer_questions(host, true) ||
           cil_answer_questions(host, false) || cil_link_text(host) || cil_answer_unboxings(host);
}

static bool tests_arguments(const IrFault *fault) {
    static const char *const prefixes[] = {"System.NullReferenceException", "System.ArgumentOutOfRangeException"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(fault->exception, prefixes[i], strlen(prefixes[i]))) return true;
    return false;
}

// The library has tested the arguments of its own unchecked kernels, so they lose the checks of nulls and slices too.
static void drop_bounds_checks(CilHost *host, const CilKernel *source) {
    const CilImporter *importer = host->importer;
    bool is_trusted = source->method->owner->assembly == importer->library && !source->binding_count;
    IR_EACH_BLOCK (block, host->unit.function)
        IR_EACH_VALUE (value, block)
            if (value->op == IR_CHECK && (importer->bounds_faults.items[value->imm] ||
                                          (is_trusted && tests_arguments(&importer->module.faults.items[value->imm]))))
                ir_remove_value(value);
}

static void list_dependencies(CilHost *host) {
    // The library's own kernels read its private fields, so they fit only this build of it.
    CilAssembly *library = host->importer->library;
    if (host->source->method->owner->assembly == library) VEC_PUSH(host->arena, host->unit.assemblies, library);
    VEC_EACH (type, host->unit.initialized) cil_list_needed_type(host, *type);
    VEC_EACH (assembly, host->unit.assemblies) {
        c2s_dependency dependency = {.assembly = (*assembly)->name};
        memcpy(dependency.mvid, (*assembly)->mvid, sizeof dependency.mvid);
        VEC_PUSH(host->arena, host->kernel->dependencies, dependency);
    }
}

static IrKernel *create_kernel(CilImporter *importer, const CilKernel *source, Arena *arena) {
    IrKernel *kernel = ARENA_NEW(arena, IrKernel);
    kernel->arena = arena;
    kernel->function = ir_create_function(&importer->module, arena, "kernel", IR_VOID, NULL, 0);
    kernel->location = ir_create_location(arena, source->method, 0);
    kernel->name = source->name;
    kernel->key = arena_format(arena, "%s%s", cil_method_key(source->method),
                               importer->program->has_narrow_vectors ? CIL_NARROW_VECTORS : "");
    kernel->flags = (source->fast_math ? C2S_KERNEL_FAST_MATH : 0U) | (source->unchecked ? C2S_KERNEL_UNCHECKED : 0U);
    kernel->rank = source->rank;
    memcpy(kernel->group_size, source->group_size, sizeof kernel->group_size);
    return kernel;
}

static CilProblem find_excess(const CilHost *host) {
    CilImporter *importer = host->importer;
    const char *name = host->source->name;
    if (importer->work > MAX_WORK)
        return cil_problem(importer, DIAGNOSTIC_TOO_LARGE,
                           "the methods that %s calls have too many operations in all; turn repeated calls into loops, "
                           "and do not let generic methods call each other with ever new type arguments",
                           name);
    if (host->unit.function->excess)
        return cil_problem(importer, DIAGNOSTIC_TOO_LARGE, "%s has %s", name, host->unit.function->excess);
    if (host->unit.is_too_large)
        return cil_problem(importer, DIAGNOSTIC_TOO_LARGE,
                           "%s has more than %d operations once its calls are inlined; turn repeated calls into loops",
                           name, MAX_FUNCTION_VALUES);
    if (importer->tags.count > MAX_TAGS)
        return cil_problem(importer, DIAGNOSTIC_TOO_LARGE,
                           "%s and the kernels before it use more than %d types; spread them over several assemblies",
                           name, MAX_TAGS);
    return (CilProblem){0};
}

static bool refuse_excess(CilHost *host, CilReport *report) {
    CilImporter *importer = host->importer;
    CilProblem excess = find_excess(host);
    if (excess.text) {
        cil_report_problem(importer, report, NULL, excess);
        importer->wasted_work += host->unit.function->excess ? MAX_WORK / 4 : importer->work;
    }
    importer->work = 0;
    return excess.text;
}

bool cil_uses_host_vectors(const IrKernel *kernel) {
    VEC_EACH (path, kernel->paths)
        if (strstr(path->owner, "Cil2Spv.Device.HostVectors") || strstr(path->type, "System.Numerics.Vector`1"))
            return true;
    return false;
}

IrKernel *cil_import_kernel(CilImporter *importer, const CilKernel *source, Arena *arena) {
    // The build has failed, and further errors are not worth waiting for.
    if (importer->wasted_work > MAX_WORK / 2) return NULL;
    IrKernel *kernel = create_kernel(importer, source, arena);
    CilHost host = {.unit = {.importer = importer, .function = kernel->function, .takes_in_all = true},
                    .importer = importer,
                    .arena = arena,
                    .kernel = kernel,
                    .source = source};
    CilReport report = {.arena = arena, .kernel = kernel->location};
    if (source->caller) report.kernel = ir_create_location(arena, source->caller, source->call_offset);
    build_entry(&host);
    do cil_complete_unit(&host.unit);
    while (!host.unit.is_too_large && resolve_further(&host));
    if (refuse_excess(&host, &report)) return NULL;
    cil_forget_uncallable_types(&host);
    if (!source->unchecked) cil_check_field_addresses(&host);
    cil_flatten_places(&host, true);
    cil_place_in_columns(&host);
    if (source->unchecked) {
        drop_bounds_checks(&host, source);
    } else if (!cil_check_null_pointers(&host) && !importer->checks_pointers) {
        importer->checks_pointers = true;
        kernel = cil_import_kernel(importer, source, arena);
        importer->checks_pointers = false;
        return kernel;
    }
    ir_simplify(kernel->function);
    cil_drop_kept_references(&host);
    ir_untangle_barriers(kernel->function);
    if (refuse_excess(&host, &report)) return NULL; // the analyses since then have limits of their own
    cil_enforce_rules(&host, &report);
    list_dependencies(&host);
    return report.has_errors ? NULL : kernel;
}
