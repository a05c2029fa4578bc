// Binds virtual calls whose receiver is not evident, by tests of its tag. Inlining a target may bring new receivers, so
// the call stays as the last alternative until none turns up.
#include "frontend-cil/import/host.h"
#include "ir/passes.h"

#include <string.h>

// Calls that bring more calls can multiply without end, and each round analyses the whole kernel.
enum { MAX_CASES = 2000, MAX_NESTING = 4 };

static CilProblem unknown_target(CilHost *host, CilMethod *method) {
    if (cil_is_description(method))
        return cil_problem(host->importer, DIAGNOSTIC_BUILDS_STRING,
                           "a kernel cannot print an object of the host; give the variable the value's own type");
    if (cil_is_named(method->owner, "System.Random+ImplBase"))
        return cil_problem(host->importer, DIAGNOSTIC_UNKNOWN_TARGET,
                           "a kernel can use a Random of the host only from a variable or field of exactly that type, "
                           "outside arrays; use Random.Shared, or keep a GpuRandom for each element");
    if (cil_is_named(method->owner, CIL_FUNCTION_POINTER))
        return cil_problem(host->importer, DIAGNOSTIC_UNKNOWN_TARGET,
                           "what this function pointer calls is not known when the kernel is built; take the "
                           "method's address in the kernel");
    if (cil_is_delegate(method->owner))
        return cil_problem(host->importer, DIAGNOSTIC_UNKNOWN_TARGET,
                           "what this %s calls is not known when the kernel is built; create it in the kernel, or "
                           "pass it through a parameter marked [GpuKernel]",
                           cil_display_type(method->owner));
    return cil_problem(host->importer, DIAGNOSTIC_UNKNOWN_TARGET,
                       "no implementation of %s for this host object is known when the kernel is built; give the "
                       "variable the object's own type",
                       cil_display_method(method));
}

// Returns false if the host's object could be anything, or nothing that is known.
static bool add_host_receivers(CilHost *host, CilTagSet *tags, CilType *bound) {
    if (cil_is_delegate(bound) || cil_is_named(bound, "System.Object") || cil_is_named(bound, CIL_FUNCTION_POINTER))
        return false;
    if (cil_is_device_only(host, bound)) return true;
    CilTagSet found = {0};
    cil_add_host_tags(host, &found, bound);
    VEC_EACH (tag, found) VEC_PUSH(host->arena, *tags, *tag);
    // Dictionaries and sets of values keep null in place of their default comparer.
    bool is_optional = cil_is_named(bound, "System.Collections.Generic.IEqualityComparer`1") &&
                       !cil_is_reference(bound->arguments.items[0]);
    return found.count > 0 || is_optional;
}

static IrFunction *create_like(CilHost *host, const IrFunction *model, IrBuilder *builder) {
    IrFunction *function = ir_create_function(&host->importer->module, host->arena, model->name, model->result,
                                              model->parameters, model->parameter_count);
    *builder = ir_build_at_end(ir_add_block(function));
    return function;
}

static void emit_tail_call(CilHost *host, IrBuilder *builder, const CilCallee *callee) {
    IrValue **arguments = ARENA_ARRAY(host->arena, IrValue *, builder->function->parameter_count);
    for (uint32_t i = 0; i < builder->function->parameter_count; i++) arguments[i] = ir_parameter(builder->function, i);
    IrValue *result = ir_emit_call(builder, callee->function, arguments);
    ir_emit_return(builder, result->type == IR_VOID ? NULL : result);
}

static void emit_unreachable_return(IrBuilder *builder) {
    IrType result = builder->function->result;
    ir_emit_return(builder, result == IR_VOID ? NULL : ir_constant(builder->function, result, 0));
}

// The method that objects with this tag run, if others that run it can share their case; else NULL.
static CilMethod *find_shared_override(CilImporter *importer, CilMethod *method, uint32_t tag) {
    CilTag receiver = importer->tags.items[tag];
    if (receiver.target || !cil_is_reference(receiver.type) || cil_is_description(method)) return NULL;
    return cil_find_implementation(receiver.type, method);
}

// Tests for the first of the receivers, and for those after it that run the same override. They count as tried.
static IrValue *emit_case_test(CilHost *host, IrBuilder *builder, CilCallee *rest, CilTagSet receivers,
                               uint32_t first) {
    CilImporter *importer = host->importer;
    CilMethod *override = find_shared_override(importer, rest->method, receivers.items[first]);
    IrValue *actual = ir_emit_unary(builder, IR_TAG, ir_parameter(builder->function, 0)), *matches = NULL;
    for (uint32_t i = first; i < (override ? receivers.count : first + 1); i++) {
        uint32_t tag = receivers.items[i];
        if (!cil_may_receive(importer, rest, tag) || find_shared_override(importer, rest->method, tag) != override)
            continue;
        VEC_PUSH(importer->arena, rest->tried, tag);
        IrValue *is_this = ir_emit_immediate(builder, IR_EQ, actual, tag);
        matches = matches ? ir_emit_binary(builder, IR_OR, matches, is_this) : is_this;
    }
    return matches;
}

static bool is_wrapper(const CilType *type) {
    return cil_is_named(type, CIL_READ_ONLY_COLLECTION) ||
           cil_is_named(type, "System.Collections.ObjectModel.Collection`1");
}

static void add_case(CilHost *host, IrBuilder *builder, const IrValue *call, uint32_t tag, IrValue *matches) {
    CilImporter *importer = host->importer;
    CilCallee *target = cil_find_target(importer, cil_callee_of(call)->method, tag);
    // The library's enumerators read each other, and never themselves.
    bool may_nest = target->target && target->target->owner->assembly == importer->library;
    bool is_recursive =
        target->target && cil_count_frames(call->location, target->target) > (may_nest ? MAX_NESTING : 0);
    // What C# makes for a collection expression wraps an array or a list, and never another of its kind.
    if (is_recursive && strncmp(importer->tags.items[tag].type->name, "<>z__", 5) == 0) return;
    host->case_count++;
    CilMethod *thrower =
        is_recursive && is_wrapper(target->target->owner)
            ? cil_find_device_method(importer, "Cil2Spv.Device.ReadOnlyCollections", "RefuseNested", NULL)
            : NULL;
    if (is_recursive && !thrower)
        target = cil_declare_refusal(importer, cil_recursion_problem(importer, target->target), call->type, false);
    IrBlock *matched = ir_add_block(builder->function), *other = ir_add_block(builder->function);
    ir_emit_branch(builder, matches, matched, other);
    builder->block = matched;
    if (thrower) {
        ir_emit_call(builder, cil_declare_method(importer, thrower)->function, NULL);
        emit_unreachable_return(builder);
    } else {
        emit_tail_call(host, builder, target);
    }
    builder->block = other;
}

static bool dispatch(CilHost *host, IrValue *call, CilTagSet receivers) {
    CilImporter *importer = host->importer;
    const CilCallee *callee = cil_callee_of(call);
    CilCallee *rest = NULL;
    IrBuilder builder = {0};
    VEC_EACH (tag, receivers) {
        if (!cil_may_receive(importer, rest ? rest : callee, *tag)) continue;
        if (!rest) {
            rest = cil_declare_like(importer, CALLEE_VIRTUAL, callee->method);
            rest->type = callee->type;
            VEC_EACH (tried, callee->tried) VEC_PUSH(importer->arena, rest->tried, *tried);
            create_like(host, callee->function, &builder);
        }
        IrValue *matches = emit_case_test(host, &builder, rest, receivers, (uint32_t)(tag - receivers.items));
        add_case(host, &builder, call, *tag, matches);
    }
    if (!rest) return false;
    emit_tail_call(host, &builder, rest);
    call->callee = builder.function;
    ir_inline_call(call);
    return true;
}

// As add_host_receivers, for an object whose variable has the type `declared`. After a cast or a type test, that type
// may show that the call is never reached.
static bool add_declared_receivers(CilHost *host, CilTagSet *tags, CilType *declared, const CilCallee *call) {
    if (!declared) return add_host_receivers(host, tags, call->type);
    if (cil_is_instance(declared, call->type) || cil_is_exact(declared))
        return add_host_receivers(host, tags, declared);
    return add_host_receivers(host, tags, call->type) ||
           (!cil_is_delegate(call->type) && add_host_receivers(host, tags, declared));
}

// Of the host's objects, only a string can be printed without knowing its type.
static CilType *find_numbered_type(CilHost *host, IrValue *call) {
    CilType *declared = cil_declared_type(host, ir_operand(call, 0));
    CilType *string = cil_core_type(host->importer->program, "System.String");
    bool may_be_text = !declared || cil_is_instance(string, declared);
    return may_be_text && cil_is_description(cil_callee_of(call)->method) ? string : declared;
}

static bool dispatch_call(CilHost *host, const IrPointsTo *points_to, IrValue *call) {
    const CilCallee *callee = cil_callee_of(call);
    CilOrigins origins = cil_find_origins(host, points_to, ir_operand(call, 0), callee->type);
    bool is_known =
        !origins.is_numbered || add_declared_receivers(host, &origins.tags, find_numbered_type(host, call), callee);
    VEC_EACH (path, origins.paths)
        is_known &= add_declared_receivers(host, &origins.tags, host->paths.items[*path].type, callee);
    if (is_known && host->case_count <= MAX_CASES) return dispatch(host, call, origins.tags);
    CilProblem problem = is_known ? cil_problem(host->importer, DIAGNOSTIC_TOO_LARGE,
                                                "the kernel's virtual calls have more than %d targets in all; use "
                                                "loops over arrays, and sealed classes",
                                                MAX_CASES)
                                  : unknown_target(host, callee->method);
    cil_refuse_call(host->importer, call, problem);
    return true;
}

static IrValueList list_virtual_calls(CilHost *host, Arena *scratch) {
    IrValueList calls = cil_list_calls(host->unit.function, scratch), found = {0};
    VEC_EACH (call, calls)
        if (cil_callee_of(*call)->kind == CALLEE_VIRTUAL) VEC_PUSH(scratch, found, *call);
    return found;
}

bool cil_dispatch_calls(CilHost *host) {
    Arena scratch = {0};
    IrValueList calls = list_virtual_calls(host, &scratch);
    const IrPointsTo *points_to = calls.count ? ir_find_points_to(host->unit.function, &scratch) : NULL;
    bool changed = false;
    VEC_EACH (call, calls) changed |= dispatch_call(host, points_to, *call);
    arena_free(&scratch);
    return changed;
}

bool cil_close_dispatches(CilHost *host) {
    Arena scratch = {0};
    IrValueList calls = list_virtual_calls(host, &scratch);
    VEC_EACH (call, calls) {
        IrBuilder builder;
        IrFunction *unreachable = create_like(host, (*call)->callee, &builder);
        emit_unreachable_return(&builder);
        (*call)->callee = unreachable;
        ir_inline_call(*call);
    }
    bool changed = calls.count > 0;
    arena_free(&scratch);
    return changed;
}
