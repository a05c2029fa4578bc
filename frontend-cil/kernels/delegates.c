// Traces a delegate back to the lambda or method group that it was made from, and on to the delegates that a lambda
// has captured.
#include "frontend-cil/kernels/search.h"

#include <string.h>

// Steps from a use to its delegate, through variables and captures.
enum { TRACE_DEPTH_LIMIT = 1000 };

typedef struct Trace {
    Search *search;
    Frame *frame;
    uint32_t depth;
} Trace;

static const char several_values[] = "it comes from a variable that can hold several values";

static Delegate unknown(const char *problem) { return (Delegate){.state = DELEGATE_UNKNOWN, .problem = problem}; }
static Delegate pending(void) { return (Delegate){.state = DELEGATE_PENDING}; }

static Delegate trace_source(Trace trace, Source source);

bool kernel_takes_delegate(const Search *search, CilMethod *method, uint32_t position) {
    uint32_t marks = kernel_method_marks(&search->index, method);
    if (position >= method->parameters.count || !(marks & (MARK_TAKES_DELEGATES | MARK_LAUNCHER | MARK_KERNEL)) ||
        !cil_is_delegate(method->parameters.items[position]))
        return false;
    return marks & (MARK_LAUNCHER | MARK_KERNEL) || cil_parameter_attribute(method, position, KERNEL_ATTRIBUTE);
}

bool kernel_depends_on_instance(CilMethod *context, uint32_t token) {
    CilMethod *definition = context->definition;
    const CilMethod *method = definition->is_open ? cil_resolve_method(definition, token) : NULL;
    return method && method->is_open;
}

Delegate kernel_create_delegate(Search *search, CilMethod *target, uint32_t capacity) {
    return (Delegate){.state = target->is_open ? DELEGATE_PENDING : DELEGATE_KNOWN,
                      .target = target,
                      .bindings = ARENA_ARRAY(search->arena, CilBinding, capacity),
                      .size = 1,
                      .identity = arena_format(search->arena, "%p", (void *)target)};
}

void kernel_bind_delegate(Search *search, Delegate *delegate, CilBinding place, const Delegate *bound) {
    if (bound->state == DELEGATE_PENDING) delegate->state = DELEGATE_PENDING;
    if (delegate->state != DELEGATE_KNOWN) return;
    delegate->size += bound->size;
    if (delegate->size > KERNEL_DELEGATE_SIZE_LIMIT) {
        kernel_report_limit(search, delegate->target, 0, "delegates in one kernel", KERNEL_DELEGATE_SIZE_LIMIT);
        delegate->state = DELEGATE_PENDING;
        return;
    }
    place.target = bound->target;
    place.bindings = bound->bindings;
    place.binding_count = bound->binding_count;
    ((CilBinding *)delegate->bindings)[delegate->binding_count++] = place;
    delegate->identity = arena_format(search->arena, "%s(%p:%u=%s)", delegate->identity, (void *)place.field,
                                      place.parameter, bound->identity);
    delegate->is_new |= bound->is_new;
}

const Family *kernel_find_outermost_family(const Frame *frame) {
    while (frame->outer) frame = frame->outer;
    return frame->family;
}

static Delegate trace_captured(Trace trace, const Source *source) {
    if (!source) return unknown("it comes from a variable that is never assigned");
    if (!source->origin) return unknown(several_values);
    Arena *arena = trace.search->arena;
    void **entry = map_insert(arena, &trace.frame->values, (const void *)&source, sizeof(Source *));
    Delegate *value = *entry;
    if (value) return *value;
    // This is what a lambda that captures itself finds.
    value = *entry = ARENA_NEW(arena, Delegate);
    *value = unknown(several_values);
    return *value = trace_source(trace, *source);
}

static Delegate trace_field(Trace trace, Source source) {
    const CilField *field = cil_resolve_field(source.method, source.origin->number);
    if (!field || !(kernel_type_marks(&trace.search->index, field->owner) & MARK_GENERATED))
        return unknown("it comes from a field, which can hold any delegate");
    return trace_captured(trace, kernel_read_captured(kernel_find_outermost_family(trace.frame), field, 0));
}

static Delegate trace_argument(Trace trace, Source source) {
    CilMethod *method = source.method;
    if (!kernel_read_variable(kernel_find_summary(trace.search, method), source.origin)) return unknown(several_values);
    uint32_t position = source.origin->number - !method->is_static;
    if (method == trace.frame->applied && position == 0) return *trace.frame->applied_to;
    const Source *captured = kernel_read_captured(kernel_find_outermost_family(trace.frame), method, position);
    if (captured) return trace_captured(trace, captured);
    if (!kernel_takes_delegate(trace.search, method, position))
        return unknown("it comes from a parameter that has no [GpuKernel]");
    for (const Frame *frame = trace.frame; frame; frame = frame->outer)
        if (frame->family->root == method && frame->arguments) return frame->arguments[position];
    return pending();
}

// The value that a local was given. It has no origin if several are possible, or if `source` is no local.
static Source read_local(Search *search, Source source) {
    if (source.origin->kind != ORIGIN_LOCAL) return (Source){source.method, NULL};
    return (Source){source.method, kernel_read_variable(kernel_find_summary(search, source.method), source.origin)};
}

static CilType *find_declared_type(Source source) {
    CilMethod *method = source.method;
    uint32_t number = source.origin->number;
    if (source.origin->kind == ORIGIN_ARGUMENT) {
        if (!method->is_static && !number--) return method->owner;
        return number < method->parameters.count ? method->parameters.items[number] : NULL;
    }
    if (source.origin->kind == ORIGIN_LOCAL) {
        const CilBody *body = cil_method_body(method);
        return body && number < body->locals.count ? body->locals.items[number] : NULL;
    }
    if (source.origin->kind == ORIGIN_FIELD) {
        const CilField *field = cil_resolve_field(method, number);
        return field ? field->type : NULL;
    }
    const CilMethod *callee = source.origin->kind == ORIGIN_RESULT ? cil_resolve_method(method, number) : NULL;
    return callee ? callee->result : NULL;
}

// The class of an object, if it is sealed or the object was made here; else NULL.
static CilType *find_exact_type(Trace trace, Source source) {
    for (; source.origin && trace.depth < TRACE_DEPTH_LIMIT; trace.depth++) {
        if (source.origin->kind == ORIGIN_OBJECT) {
            const CilMethod *constructor = cil_resolve_method(source.method, source.origin->number);
            return constructor ? constructor->owner : NULL;
        }
        CilType *type = find_declared_type(source);
        if (type && type->is_sealed) return type;
        source = read_local(trace.search, source);
    }
    return NULL;
}

static CilMethod *find_target(Trace trace, Source source) {
    const Origin *function = source.origin->function;
    CilMethod *method = cil_resolve_method(source.method, function->number);
    if (!method || function->kind != ORIGIN_VIRTUAL || !method->is_virtual || method->is_final ||
        method->owner->is_sealed)
        return method;
    CilType *type = find_exact_type(trace, (Source){source.method, source.origin->receiver});
    if (type && (type->is_open || method->is_open)) return method;
    return type ? cil_find_implementation(type, method) : NULL;
}

// A delegate can also hold a static method's first argument, as it does for an extension method.
static bool has_same_parameters(Source source, const CilMethod *target) {
    const CilMethod *constructor = cil_resolve_method(source.method, source.origin->number);
    CilMethodList invokes = constructor ? cil_find_methods(constructor->owner, "Invoke") : (CilMethodList){0};
    return invokes.count && invokes.items[0]->parameters.count == target->parameters.count;
}

// A captured delegate that cannot be traced stays unbound: that is an error only if the kernel calls it.
static Delegate trace_creation(Trace trace, Source source) {
    Search *search = trace.search;
    CilMethod *target = find_target(trace, source);
    if (!target) return unknown("it is a virtual method, and its object's class is not known; call it in a lambda");
    if (cil_is_delegate(target->owner)) return unknown("it wraps another delegate; pass that one itself");
    if (!has_same_parameters(source, target)) return unknown("it is an extension method; call it in a lambda");
    bool is_lambda = kernel_method_marks(&search->index, target) & MARK_GENERATED;
    const Family *family = is_lambda ? kernel_find_family(search, target) : NULL;
    uint32_t capture_count = family ? family->captures.count : 0;
    Delegate delegate = kernel_create_delegate(search, target, capture_count);
    delegate.is_new = source.method->owner->assembly == search->program->main ||
                      kernel_depends_on_instance(source.method, source.origin->function->number);
    for (uint32_t i = 0; i < capture_count; i++) {
        CilField *field = family->captures.items[i];
        if (kernel_read_captured(family, field, 0)) continue; // the kernel sets this one itself
        Delegate bound =
            trace_captured(trace, kernel_read_captured(kernel_find_outermost_family(trace.frame), field, 0));
        if (bound.state != DELEGATE_UNKNOWN)
            kernel_bind_delegate(search, &delegate, (CilBinding){.field = field}, &bound);
    }
    return delegate;
}

static Delegate trace_source(Trace trace, Source source) {
    if (!source.origin) return unknown("it is chosen while the program runs");
    if (++trace.depth > TRACE_DEPTH_LIMIT) return unknown("it passes through too many variables");
    switch (source.origin->kind) {
    case ORIGIN_NULL: return pending();
    case ORIGIN_ARGUMENT: return trace_argument(trace, source);
    case ORIGIN_LOCAL:
        source = read_local(trace.search, source);
        return source.origin ? trace_source(trace, source) : unknown(several_values);
    case ORIGIN_FIELD:
    case ORIGIN_CACHE: return trace_field(trace, source);
    case ORIGIN_DELEGATE: return trace_creation(trace, source);
    default: return unknown("it is the result of a call, which can be any delegate");
    }
}

Delegate kernel_trace_delegate(Search *search, Frame *frame, Source source) {
    return trace_source((Trace){search, frame, 0}, source);
}

static Delegate trace_parameter(Search *search, Frame *frame, const Site *site, uint32_t position, bool is_call) {
    CilMethod *callee = site->callee;
    bool is_this = position == callee->parameters.count;
    if (is_this && (callee->is_static || site->use->opcode == CIL_OP_NEWOBJ)) return pending();
    CilType *type = is_this ? callee->owner : callee->parameters.items[position];
    Source source = {site->caller, !is_call ? NULL : is_this ? site->use->receiver : site->use->operands[position]};
    if (kernel_is_query_type(type) && kernel_is_in_library(callee))
        return kernel_trace_query(search, frame, source, type);
    if (!is_call || !kernel_takes_delegate(search, callee, position)) return pending();
    Delegate delegate = kernel_trace_delegate(search, frame, source);
    if (delegate.state == DELEGATE_UNKNOWN)
        diagnostics_add_error(search->diagnostics, DIAGNOSTIC_UNKNOWN_DELEGATE,
                              kernel_locate(site->caller, site->use->offset),
                              "the code passed as '%s' must be known when the project builds, but %s",
                              cil_parameter_name(callee, position), delegate.problem);
    return delegate.state == DELEGATE_KNOWN ? delegate : pending();
}

Delegate *kernel_trace_arguments(Search *search, Frame *frame, const Site *site) {
    if (!kernel_is_in_library(site->caller)) search->user_site = *site;
    uint32_t count = site->callee->parameters.count;
    Delegate *arguments = ARENA_ARRAY(search->arena, Delegate, count + 1);
    bool is_call = site->use->opcode != CIL_OP_LDVIRTFTN && site->use->operand_count == count;
    for (uint32_t i = 0; i <= count; i++) arguments[i] = trace_parameter(search, frame, site, i, is_call);
    return arguments;
}
