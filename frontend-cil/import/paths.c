// Describes the host's data to the interface, and answers the questions that a path decides.
#include "frontend-cil/import/host.h"

#include <string.h>

static bool is_span(const CilType *type) {
    return cil_is_named(type, "System.Span`1") || cil_is_named(type, "System.ReadOnlySpan`1");
}

static uint32_t add_path(CilHost *host, c2s_path path, CilPath known) {
    const uintptr_t key[] = {path.kind, path.parent, path.position, (uintptr_t)known.field};
    uint32_t index = map_number(host->arena, &host->path_numbers, key, sizeof key, host->paths.count);
    if (index < host->paths.count) return index;
    path.type = cil_type_name(known.type);
    path.size = cil_is_reference(known.type) || is_span(known.type) ? 0 : cil_value_layout(known.type)->size;
    for (uint32_t i = 0; i < known.scope_count && path.kind != C2S_PATH_TARGET; i++) {
        const CilBinding *binding = &known.scope[i];
        if (binding->field == known.field && (known.field || binding->parameter == path.position))
            known.binding = binding;
    }
    if (known.binding)
        VEC_PUSH(host->arena, host->kernel->bindings, (c2s_binding){cil_method_key(known.binding->target), index});
    VEC_PUSH(host->arena, host->kernel->paths, path);
    VEC_PUSH(host->arena, host->paths, known);
    return index;
}

uint32_t cil_add_parameter_path(CilHost *host, uint32_t position) {
    const CilKernel *source = host->source;
    CilType *type = source->method->parameters.items[source->rank + position];
    const char *name = cil_parameter_name(source->method, source->rank + position);
    return add_path(host, (c2s_path){name, "", "", C2S_PATH_PARAMETER, C2S_NONE, position, 0},
                    (CilPath){.type = type->kind == CIL_BYREF ? type->element : type,
                              .scope = source->bindings,
                              .scope_count = source->binding_count});
}

uint32_t cil_add_target_path(CilHost *host, uint32_t parent) {
    const CilBinding *binding = parent == C2S_NONE ? NULL : host->paths.items[parent].binding;
    CilMethod *method = binding ? binding->target : host->source->method;
    CilType *type = method->is_static ? method->parameters.items[0] : method->owner;
    CilPath known = {.type = cil_is_reference(type) ? type : cil_core_type(type->program, "System.Object"),
                     .is_present = !method->is_static,
                     .scope = binding ? binding->bindings : host->source->bindings,
                     .scope_count = binding ? binding->binding_count : host->source->binding_count};
    return add_path(host, (c2s_path){"", "", "", C2S_PATH_TARGET, parent, 0, 0}, known);
}

// A closure's links to what is around it are set as it is made, and the library refuses null for a delegate.
static bool is_never_null(const CilHost *host, const CilField *field) {
    return !strcmp(field->name, "<>4__this") || !strncmp(field->name, "CS$<>8__locals", 14) ||
           (field->owner->assembly == host->importer->library && !field->is_static && cil_is_delegate(field->type));
}

uint32_t cil_add_field_path(CilHost *host, uint32_t parent, CilField *field) {
    CilPath known = {.type = field->type, .field = field, .is_present = is_never_null(host, field)};
    if (field->is_static)
        return add_path(
            host, (c2s_path){field->name, "", cil_qualified_type_name(field->owner), C2S_PATH_STATIC, C2S_NONE, 0, 0},
            known);
    known.scope = host->paths.items[parent].scope;
    known.scope_count = host->paths.items[parent].scope_count;
    return add_path(host, (c2s_path){field->name, "", cil_type_name(field->owner), C2S_PATH_FIELD, parent, 0, 0},
                    known);
}

IrValue *cil_path_argument(CilHost *host, c2s_argument_kind kind, IrType type, uint32_t path, uint32_t detail) {
    uint32_t size = kind == C2S_ARGUMENT_PRESENT ? 1 : ir_type_size(type);
    return ir_kernel_argument(host->kernel, type,
                              (c2s_argument){.kind = kind, .source = path, .detail = detail, .size = size});
}

static uint32_t find_source(const CilHost *host, const IrValue *value, c2s_argument_kind kind) {
    const c2s_argument *argument = value->op == IR_ARGUMENT ? &host->kernel->arguments.items[value->imm] : NULL;
    return argument && argument->kind == kind ? argument->source : C2S_NONE;
}

uint32_t cil_path_of(const CilHost *host, const IrValue *value) {
    return find_source(host, value, C2S_ARGUMENT_REFERENCE);
}

uint32_t cil_buffer_of(const CilHost *host, const IrValue *value) {
    return find_source(host, value, C2S_ARGUMENT_ADDRESS);
}

static c2s_buffer describe_buffer(c2s_buffer_kind kind, uint32_t path, const CilField *field, CilType *element) {
    c2s_buffer buffer = {.owner = "", .name = "", .element_type = "", .kind = kind, .path = path};
    buffer.element_size = element ? cil_value_layout(element)->size : sizeof(c2s_array_header);
    buffer.alignment = element ? cil_natural_alignment(cil_value_layout(element)) : 8;
    if (kind == C2S_BUFFER_POOL || kind == C2S_BUFFER_REFERENCE_POOL)
        buffer.alignment = 16;
    else if (element)
        buffer.element_type = cil_type_name(element);
    if (kind == C2S_BUFFER_COLUMN) {
        buffer.owner = cil_type_name(field->owner);
        buffer.name = field->name;
    }
    return buffer;
}

IrValue *cil_buffer_address(CilHost *host, c2s_buffer_kind kind, uint32_t path, CilField *field, CilType *element) {
    c2s_buffer buffer = describe_buffer(kind, path, field, element);
    const uintptr_t key[] = {kind, path, (uintptr_t)field, buffer.element_size, buffer.alignment};
    uint32_t index = map_number(host->arena, &host->buffer_numbers, key, sizeof key, host->kernel->buffers.count);
    if (index == host->kernel->buffers.count) {
        VEC_PUSH(host->arena, host->kernel->buffers, buffer);
        VEC_PUSH(host->arena, host->buffer_fields, field);
    }
    return cil_path_argument(host, C2S_ARGUMENT_ADDRESS, IR_PTR, index, 0);
}

CilType *cil_element_of(CilType *type) {
    if (type->kind == CIL_ARRAY) return type->element;
    if (cil_is_named(type, "System.String")) return cil_primitive_type(type->program, CIL_CHAR);
    bool is_buffer = cil_is_named(type, "Cil2Spv.GpuBuffer`1") || cil_is_named(type, "Cil2Spv.Queries.Scratch`1");
    return is_span(type) || is_buffer ? type->arguments.items[0] : NULL;
}

IrValue *cil_answer_at_path(CilHost *host, const CilCallee *question, uint32_t path) {
    CilType *type = host->paths.items[path].type;
    IrType result = question->function->result;
    if (result == IR_PTR) return cil_buffer_address(host, C2S_BUFFER_ELEMENTS, path, NULL, cil_element_of(type));
    uint32_t rank = type->rank ? type->rank : 1, dimension = question->number - ARRAY_DIMENSION;
    if (question->number == ARRAY_RANK) return ir_constant(host->unit.function, result, rank);
    if (question->number >= ARRAY_DIMENSION && dimension >= rank) return ir_constant(host->unit.function, result, 0);
    if (question->number < ARRAY_DIMENSION || rank == 1)
        return cil_path_argument(host, C2S_ARGUMENT_LENGTH, result, path, 0);
    return cil_path_argument(host, C2S_ARGUMENT_DIMENSION, result, path, dimension);
}

static bool holds_types(const CilType *type) {
    while (type->element) type = type->element;
    for (uint32_t i = 0; i < type->arguments.count; i++)
        if (holds_types(type->arguments.items[i])) return true;
    return cil_is_named(type, "System.Type");
}

// In a kernel a Type is a constant, which no object of the host would equal.
IrValue *cil_refuse_host_field(CilHost *host, IrBuilder *builder, const CilCallee *question) {
    const CilField *field = question->field;
    CilProblem problem = {0};
    if (holds_types(field->type))
        problem = cil_problem(host->importer, DIAGNOSTIC_NEEDS_RUNTIME,
                              "'%s' holds a Type of the host, which a kernel cannot use; compare it before the "
                              "launch, or use a type parameter",
                              field->name);
    else if (question->type)
        problem = cil_problem(host->importer, DIAGNOSTIC_HOST_DATA,
                              "the address of '%s' is used beyond that field, but the fields of the host's objects do "
                              "not lie together on a device; put them into a struct or an inline array",
                              field->name);
    if (!problem.text) return NULL;
    return ir_emit_call(builder, cil_declare_refusal(host->importer, problem, IR_PTR, true)->function, NULL);
}

static IrValue *place_of(CilHost *host, IrValue *call, uint32_t parent) {
    CilField *field = cil_callee_of(call)->field;
    IrBuilder builder = ir_build_before(call);
    IrValue *refusal = cil_refuse_host_field(host, &builder, cil_callee_of(call));
    if (refusal) return refusal;
    return cil_buffer_address(host, C2S_BUFFER_VARIABLE, cil_add_field_path(host, parent, field), field, field->type);
}

static IrValue *is_present(CilHost *host, IrBuilder *builder, uint32_t path) {
    if (host->paths.items[path].is_present) return ir_constant(builder->function, IR_BOOL, true);
    return ir_emit_immediate(builder, IR_NE, cil_path_argument(host, C2S_ARGUMENT_PRESENT, IR_I32, path, 0), 0);
}

static IrValue *answer_about_path(CilHost *host, IrValue *call, uint32_t path) {
    const CilCallee *question = cil_callee_of(call);
    CilPath known = host->paths.items[path];
    IrBuilder builder = ir_build_before(call);
    if (cil_is_named(known.type, "System.Random")) return NULL; // left to randoms.c
    switch (question->kind) {
    case CALLEE_FIELD:
        if (!cil_is_reference(question->field->owner) || question->number != VERSION_NONE) return NULL;
        return place_of(host, call, path);
    case CALLEE_BUFFER_DATA:
        if (!cil_element_of(known.type) && !cil_is_named(known.type, "System.Object")) return NULL;
        return cil_buffer_address(host, C2S_BUFFER_ELEMENTS, path, NULL, question->type);
    case CALLEE_ARRAY_PART: return cil_element_of(known.type) ? cil_answer_at_path(host, question, path) : NULL;
    case CALLEE_DELEGATE_TARGET:
        return known.binding ? cil_path_reference(host, cil_add_target_path(host, path)) : NULL;
    case CALLEE_TYPE_OF:
        return cil_is_exact(known.type) ? cil_type_handle(host->importer, builder.function, known.type) : NULL;
    case CALLEE_IS_INSTANCE:
        if (question->number == TEST_EXACT) return NULL;
        if (cil_is_instance(known.type, question->type)) return is_present(host, &builder, path);
        if (!cil_is_exact(known.type) && !cil_is_device_only(host, question->type)) return NULL;
        return ir_constant(builder.function, IR_BOOL, false);
    default: return NULL;
    }
}

static bool link_virtual(CilHost *host, IrValue *call, uint32_t path) {
    CilPath known = host->paths.items[path];
    // An array of a subclass has the same methods.
    bool is_fixed = cil_is_exact(known.type) || known.type->kind == CIL_ARRAY;
    if (!known.binding && (!is_fixed || cil_is_delegate(known.type))) return false;
    CilTag receiver = {.type = known.type, .target = known.binding ? known.binding->target : NULL};
    uint32_t tag = cil_intern_tag(host->importer, receiver);
    if (!cil_may_receive(host->importer, cil_callee_of(call), tag)) return false;
    cil_inline_target(&host->unit, call, cil_find_target(host->importer, cil_callee_of(call)->method, tag));
    return true;
}

static IrValue *answer_about_work_item(CilHost *host, IrValue *call, uint32_t part) {
    if (part == ITEM_OUTPUT) return cil_path_argument(host, C2S_ARGUMENT_OUTPUT, IR_PTR, 0, 0);
    if (part == ITEM_DISPATCH) return cil_path_argument(host, C2S_ARGUMENT_DISPATCH, IR_I64, 0, 0);
    if (part >= host->kernel->rank) return ir_constant(host->unit.function, IR_I64, 0);
    IrBuilder builder = ir_build_before(call);
    IrType type = host->kernel->index_sizes[part] == 8 ? IR_I64 : IR_I32;
    return ir_emit_convert(&builder, IR_SEXT, IR_I64, ir_floating(builder.function, IR_INDEX, type, part));
}

static bool link_call(CilHost *host, IrValue *call) {
    const CilCallee *callee = cil_callee_of(call);
    uint32_t path = call->operand_count ? cil_path_of(host, ir_operand(call, 0)) : C2S_NONE;
    IrValue *answer = NULL;
    if (callee->kind == CALLEE_FAST_MATH)
        answer = ir_constant(host->unit.function, IR_BOOL, host->source->fast_math);
    else if (callee->kind == CALLEE_WORK_ITEM)
        answer = answer_about_work_item(host, call, callee->number);
    else if (callee->kind == CALLEE_STATIC)
        answer = place_of(host, call, C2S_NONE);
    else if (path != C2S_NONE && callee->kind == CALLEE_VIRTUAL)
        return link_virtual(host, call, path);
    else if (path != C2S_NONE)
        answer = answer_about_path(host, call, path);
    if (answer) ir_replace_value(call, answer);
    return answer != NULL;
}

// A test for null needs one byte, where the reference itself would make the host number its objects.
static bool link_null_test(CilHost *host, IrValue *test) {
    if (test->op != IR_EQ && test->op != IR_NE) return false;
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t path = cil_path_of(host, ir_operand(test, side));
        const IrValue *other = ir_operand(test, !side);
        if (path == C2S_NONE || other->op != IR_CONST || other->imm != 0) continue;
        IrBuilder builder = ir_build_before(test);
        IrValue *present = is_present(host, &builder, path);
        ir_replace_value(test, test->op == IR_NE ? present : ir_emit_unary(&builder, IR_NOT, present));
        return true;
    }
    return false;
}

// A place is never null, and a test of its address would keep it in memory.
static bool link_address_test(CilHost *host, IrValue *test) {
    if (test->op != IR_ULE || ir_operand(test, 0)->op != IR_CONST || ir_operand(test, 0)->imm > UINT32_MAX)
        return false;
    IrValue *base = ir_operand(test, 1);
    while (base->op == IR_OFFSET) base = ir_operand(base, 0);
    uint32_t buffer = cil_buffer_of(host, base);
    if (buffer == C2S_NONE || host->kernel->buffers.items[buffer].kind != C2S_BUFFER_VARIABLE) return false;
    ir_replace_value(test, ir_constant(host->unit.function, IR_BOOL, true));
    return true;
}

bool cil_link_paths(CilHost *host) {
    Arena scratch = {0};
    bool changed = false;
    cil_mark_straying_addresses(host);
    // Following a chain of fields needs no simplification between its links.
    for (bool again = true; again && !host->unit.is_too_large; changed |= again) {
        IrValueList calls = cil_list_calls(host->unit.function, &scratch);
        again = false;
        VEC_EACH (call, calls) again |= link_call(host, *call);
        again |= cil_flatten_places(host, false);
    }
    arena_free(&scratch);
    IR_EACH_BLOCK (block, host->unit.function)
        IR_EACH_VALUE (value, block) changed |= link_null_test(host, value) || link_address_test(host, value);
    return changed;
}
