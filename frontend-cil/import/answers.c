// Answers the questions that are left when a reference may stand for several objects, by tests at run time.
#include "frontend-cil/import/host.h"
#include "frontend-cil/import/translator.h"

// Selects among the answers for each tag that the object may have.
static IrValue *answer_by_tags(CilHost *host, IrBuilder *builder, IrValue *call, CilTagSet tags) {
    IrValue *actual = ir_emit_unary(builder, IR_TAG, ir_operand(call, 0));
    IrValue *answer = cil_answer_by_tag(host->importer, builder, call, 0);
    VEC_EACH (tag, tags) {
        IrValue *own = cil_answer_by_tag(host->importer, builder, call, *tag);
        answer = ir_emit_ternary(builder, IR_SELECT, ir_emit_immediate(builder, IR_EQ, actual, *tag), own, answer);
    }
    return answer;
}

// The host gives each type a tag of its own, also those that the kernel does not know.
static IrValue *type_by_tag(CilHost *host, IrBuilder *builder, IrValue *call) {
    CilType *runtime_type = cil_core_type(host->importer->program, "System.RuntimeType");
    IrValue *first = ir_constant(builder->function, IR_PTR, IR_HANDLE(cil_type_tag(host->importer, runtime_type), 0));
    IrValue *tag = ir_emit_unary(builder, IR_TAG, ir_operand(call, 0));
    return ir_emit_binary(builder, IR_OFFSET, first, ir_emit_convert(builder, IR_ZEXT, IR_I64, tag));
}

static IrValue *load_header(CilHost *host, IrBuilder *builder, const CilCallee *question, IrValue *array) {
    IrValue *headers = cil_buffer_address(host, C2S_BUFFER_HEADERS, C2S_NONE, NULL, NULL);
    IrValue *header = cil_numbered_address(builder, headers, array, sizeof(c2s_array_header));
    if (question->function->result != IR_PTR) return cil_answer_locally(builder, question, header);
    const CilLayout *layout = cil_value_layout(question->type);
    c2s_buffer_kind kind =
        layout->has_references || cil_is_reference(question->type) ? C2S_BUFFER_REFERENCE_POOL : C2S_BUFFER_POOL;
    if (question->kind == CALLEE_BUFFER_DATA) kind = C2S_BUFFER_DEVICE_POOL;
    IrValue *pool = cil_buffer_address(host, kind, C2S_NONE, NULL, question->type);
    IrValue *start = ir_emit_load(builder, IR_I64, header, 8);
    // Staying relative to the pool lets the analyses see which accesses go to numbered buffers.
    if (kind == C2S_BUFFER_DEVICE_POOL)
        start = ir_emit_binary(builder, IR_SUB, start, ir_emit_convert(builder, IR_BITCAST, IR_I64, pool));
    int64_t alignment = host->kernel->buffers.items[cil_buffer_of(host, pool)].alignment;
    return ir_emit_binary(builder, IR_OFFSET, pool, ir_emit_immediate(builder, IR_AND, start, -alignment));
}

static IrValue *answer_for_host(CilHost *host, IrBuilder *builder, IrValue *call, CilOrigins origins) {
    const CilCallee *question = cil_callee_of(call);
    IrValue *object = ir_operand(call, 0), *answer = NULL;
    if (question->kind == CALLEE_FIELD && question->number != VERSION_NONE)
        return ir_emit_alloc(builder, ir_constant(builder->function, IR_I64, sizeof(int32_t)), 0);
    if (question->kind == CALLEE_FIELD) {
        IrValue *refusal = cil_refuse_host_field(host, builder, question);
        return refusal ? refusal : cil_column_address(host, builder, question->field, object);
    }
    VEC_EACH (path, origins.paths) {
        CilType *type = host->paths.items[*path].type;
        origins.is_numbered |= !cil_element_of(type) && !cil_is_exact(type);
    }
    if (origins.is_numbered) return load_header(host, builder, question, object);
    VEC_EACH (path, origins.paths) {
        if (!cil_element_of(host->paths.items[*path].type)) continue;
        IrValue *part = cil_answer_at_path(host, question, *path);
        IrValue *is_this = ir_emit_binary(builder, IR_EQ, object, cil_path_reference(host, *path));
        answer = answer ? ir_emit_ternary(builder, IR_SELECT, is_this, part, answer) : part;
    }
    return answer ? answer : ir_constant(builder->function, call->type, 0);
}

IrValue *cil_is_hosted(IrBuilder *builder, IrValue *object) {
    IrValue *root = ir_emit_immediate(builder, IR_LSHR, ir_emit_convert(builder, IR_BITCAST, IR_I64, object), 48);
    return ir_emit_immediate(builder, IR_EQ, root, IR_MARK >> 48);
}

// The two answers stand in branches, since neither may read memory for the other kind of object.
static IrValue *answer_for_either(CilHost *host, IrValue *call, CilOrigins origins) {
    IrFunction *function = host->unit.function;
    IrValue *object = ir_operand(call, 0);
    IrBuilder builder = ir_build_at_end(call->block);
    builder.location = call->location;
    IrBlock *join = ir_split_block(call), *hosted = ir_add_block(function), *own = ir_add_block(function);
    ir_emit_branch(&builder, cil_is_hosted(&builder, object), hosted, own);
    IrValue *answer = ir_add_phi(join, call->type);
    builder.block = hosted;
    ir_add_phi_operand(answer, answer_for_host(host, &builder, call, origins));
    ir_emit_jump(&builder, join);
    builder.block = own;
    ir_add_phi_operand(answer, cil_answer_locally(&builder, cil_callee_of(call), object));
    ir_emit_jump(&builder, join);
    return answer;
}

// The host works out the hash code of each type that the kernel names.
static IrValue *hash_type(CilHost *host, const IrPointsTo *points_to, IrValue *call) {
    CilImporter *importer = host->importer;
    IrBuilder builder = ir_build_before(call);
    CilType *hashes = importer->library ? cil_find_type(importer->library, "Cil2Spv.Device.TypeHashes`1") : NULL;
    IrValue *handle = ir_operand(call, 0), *hash = ir_constant(builder.function, IR_I32, 0);
    IrRootSet roots = ir_roots_of(points_to, handle);
    VEC_EACH (index, roots) {
        IrValue *root = points_to->roots.items[*index].value;
        CilType *type = root && hashes ? cil_handle_type(importer, root) : NULL;
        if (!type || type->is_open || type->kind == CIL_VOID || type->kind > CIL_ARRAY) {
            CilProblem problem =
                cil_problem(importer, DIAGNOSTIC_NEEDS_RUNTIME,
                            "the hash code of a Type that the kernel does not name needs the .NET runtime");
            return ir_emit_call(&builder, cil_declare_refusal(importer, problem, IR_I32, true)->function, NULL);
        }
        CilField *field = cil_list_fields(cil_instantiate_type(hashes, (CilTypeList){&type, 1})).items[0];
        IrValue *address = cil_ask(importer, &builder, (CilCallee){.kind = CALLEE_STATIC, .field = field}, NULL, NULL);
        IrValue *own = ir_emit_load(&builder, IR_I32, address, sizeof(int32_t));
        hash = ir_emit_ternary(&builder, IR_SELECT, ir_emit_binary(&builder, IR_EQ, handle, root), own, hash);
    }
    return hash;
}

static IrValue *has_id_in(IrBuilder *builder, IrValue *object, int64_t first, int64_t count) {
    IrValue *distance = ir_emit_immediate(builder, IR_ADD, ir_emit_unary(builder, IR_TAG, object), -first);
    return ir_emit_immediate(builder, IR_ULT, distance, count);
}

static bool may_be_hosted_type(const CilHost *host, IrValue *object, CilOrigins origins) {
    CilType *type = cil_core_type(host->importer->program, "System.RuntimeType");
    VEC_EACH (path, origins.paths)
        if (cil_is_instance(type, host->paths.items[*path].type)) return true;
    CilType *declared = cil_declared_type(host, object);
    return origins.is_numbered && (!declared || cil_is_instance(type, declared));
}

static IrValue *test_hosted(CilHost *host, IrBuilder *builder, IrValue *call, CilOrigins origins) {
    CilImporter *importer = host->importer;
    const CilCallee *test = cil_callee_of(call);
    if (cil_is_instance(test->type, cil_core_type(importer->program, "System.Type")) &&
        may_be_hosted_type(host, ir_operand(call, 0), origins)) {
        CilProblem problem = {DIAGNOSTIC_NEEDS_RUNTIME, CIL_HOSTED_TYPE_PROBLEM};
        return ir_emit_call(builder, cil_declare_refusal(importer, problem, IR_BOOL, true)->function, NULL);
    }
    cil_add_tested_tags(host, &origins.tags, test);
    IrValue *is_known = answer_by_tags(host, builder, call, origins.tags);
    if (!cil_is_instance(cil_core_type(importer->program, "System.Array"), test->type)) return is_known;
    IrValue *is_other_array =
        has_id_in(builder, ir_operand(call, 0), C2S_FIRST_ARRAY_ID, C2S_FIRST_ENUM_ID - C2S_FIRST_ARRAY_ID);
    return ir_emit_binary(builder, IR_OR, is_other_array, is_known);
}

// A test must know every type that the host will have an id for.
static void name_types(CilHost *host, const IrValue *call, CilOrigins origins) {
    const CilCallee *question = cil_callee_of(call);
    if (!origins.is_numbered && !origins.paths.count) return;
    if (question->kind == CALLEE_IS_INSTANCE) cil_add_tested_tags(host, &(CilTagSet){0}, question);
    if (question->kind == CALLEE_TYPE_OF) cil_name_types(host, origins.tags);
}

static IrValue *answer(CilHost *host, IrValue *call, CilOrigins origins) {
    const CilCallee *question = cil_callee_of(call);
    IrBuilder builder = ir_build_before(call);
    bool may_be_hosted = origins.is_numbered || origins.paths.count;
    switch (question->kind) {
    case CALLEE_IS_INSTANCE:
        return may_be_hosted ? test_hosted(host, &builder, call, origins)
                             : answer_by_tags(host, &builder, call, origins.tags);
    // A store of a reference into the host's array is reported as such.
    case CALLEE_ACCEPTS: return answer_by_tags(host, &builder, call, origins.tags);
    case CALLEE_TYPE_OF:
        return may_be_hosted ? type_by_tag(host, &builder, call) : answer_by_tags(host, &builder, call, origins.tags);
    // The host's delegates are bound by their paths, or refused.
    case CALLEE_DELEGATE_TARGET: return cil_answer_locally(&builder, question, ir_operand(call, 0));
    default:
        if (!may_be_hosted) return cil_answer_locally(&builder, question, ir_operand(call, 0));
        return origins.tags.count ? answer_for_either(host, call, origins)
                                  : answer_for_host(host, &builder, call, origins);
    }
}

static bool unboxes_integer(const IrValue *call) {
    const CilCallee *question = cil_callee_of(call);
    return question->kind == CALLEE_IS_INSTANCE && question->number == TEST_UNBOXES && question->type->kind >= CIL_I1 &&
           question->type->kind <= CIL_U8;
}

bool cil_answer_questions(CilHost *host, bool locals_only) {
    Arena scratch = {0};
    IrValueList calls = cil_list_calls(host->unit.function, &scratch);
    const IrPointsTo *points_to = calls.count ? ir_find_points_to(host->unit.function, &scratch) : NULL;
    // All origins are found first, as an answer is too new for the analysis to know.
    CilOrigins *origins = ARENA_ARRAY(&scratch, CilOrigins, calls.count);
    for (uint32_t i = 0; i < calls.count; i++) {
        const CilCallee *question = cil_callee_of(calls.items[i]);
        // An enum's box also holds its underlying type.
        CilType *owner = question->field && question->field->owner->kind >= CIL_STRUCT ? question->field->owner : NULL;
        if (calls.items[i]->operand_count)
            origins[i] = cil_find_origins(host, points_to, ir_operand(calls.items[i], 0), owner);
        if (!locals_only) name_types(host, calls.items[i], origins[i]);
    }
    bool changed = false;
    for (uint32_t i = 0; i < calls.count; i++) {
        IrValue *call = calls.items[i];
        if (cil_callee_of(call)->kind == CALLEE_TEXT) continue;
        bool may_be_hosted = origins[i].is_numbered || origins[i].paths.count;
        if (call->operand_count == 0 || (may_be_hosted && (locals_only || unboxes_integer(call)))) continue;
        bool is_hash = cil_callee_of(call)->kind == CALLEE_TYPE_HASH;
        ir_replace_value(call, is_hash ? hash_type(host, points_to, call) : answer(host, call, origins[i]));
        changed = true;
    }
    arena_free(&scratch);
    return changed;
}

// The id that the host gives any other enum shows its underlying type.
static IrValue *answer_unboxing(CilHost *host, const IrPointsTo *points_to, IrValue *call) {
    CilType *type = cil_callee_of(call)->type;
    CilTagSet tags = cil_find_origins(host, points_to, ir_operand(call, 0), NULL).tags;
    cil_add_unboxed_tags(host, &tags, type);
    IrBuilder builder = ir_build_before(call);
    int64_t first = C2S_FIRST_ENUM_ID + C2S_ENUM_IDS * (int64_t)(type->kind - CIL_I1);
    IrValue *is_other_enum = has_id_in(&builder, ir_operand(call, 0), first, C2S_ENUM_IDS);
    return ir_emit_binary(&builder, IR_OR, is_other_enum, answer_by_tags(host, &builder, call, tags));
}

bool cil_answer_unboxings(CilHost *host) {
    Arena scratch = {0};
    IrValueList calls = cil_list_calls(host->unit.function, &scratch), unboxings = {0};
    CilTagSet tested = {0};
    VEC_EACH (call, calls) {
        if (!unboxes_integer(*call)) continue;
        cil_add_tested_tags(host, &tested, cil_callee_of(*call));
        VEC_PUSH(&scratch, unboxings, *call);
    }
    const IrPointsTo *points_to = unboxings.count ? ir_find_points_to(host->unit.function, &scratch) : NULL;
    VEC_EACH (call, unboxings) ir_replace_value(*call, answer_unboxing(host, points_to, *call));
    arena_free(&scratch);
    return points_to != NULL;
}
