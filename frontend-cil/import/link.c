// Answers questions about objects that the kernel made itself, and binds virtual calls and delegates to their targets.
#include "frontend-cil/import/translator.h"

#include <stddef.h>
#include <string.h>

// A delegate may pass through the same combinator several times without being recursive.
// The library's own are never recursive, and a query has one for each step.
enum { MAX_REENTRIES = 8, MAX_LIBRARY_REENTRIES = 200 };

IrValue *cil_type_handle(CilImporter *importer, IrFunction *function, CilType *type) {
    uint32_t runtime_type = cil_type_tag(importer, cil_core_type(importer->program, "System.RuntimeType"));
    return ir_constant(function, IR_PTR, IR_HANDLE(runtime_type, cil_type_tag(importer, type)));
}

CilType *cil_handle_type(CilImporter *importer, const IrValue *value) {
    uint32_t runtime_type = cil_type_tag(importer, cil_core_type(importer->program, "System.RuntimeType"));
    uint64_t tag = value->imm - IR_HANDLE(runtime_type, 0);
    return value->op == IR_CONST && tag < importer->tags.count ? importer->tags.items[tag].type : NULL;
}

IrValue *cil_answer_locally(IrBuilder *builder, const CilCallee *question, IrValue *object) {
    if (question->kind == CALLEE_FIELD) return ir_emit_immediate(builder, IR_OFFSET, object, question->field->offset);
    size_t offset = offsetof(c2s_array_header, start);
    if (question->kind == CALLEE_ARRAY_PART && question->number >= ARRAY_DIMENSION)
        offset = offsetof(c2s_array_header, dimensions) + sizeof(uint32_t) * (question->number - ARRAY_DIMENSION);
    else if (question->kind == CALLEE_ARRAY_PART && question->number != ARRAY_DATA)
        offset = question->number == ARRAY_RANK ? offsetof(c2s_array_header, rank) : offsetof(c2s_array_header, length);
    IrType type = question->function->result;
    IrValue *address = ir_emit_immediate(builder, IR_OFFSET, object, (int64_t)offset);
    return ir_emit_load(builder, type, address, ir_type_size(type));
}

bool cil_passes_test(CilImporter *importer, const CilCallee *question, uint32_t tag) {
    CilType *type = importer->tags.items[tag].type;
    if (!type) return false;
    if (question->number == TEST_EXACT) return type == question->type;
    if (question->number == TEST_UNBOXES && type->kind < CIL_STRUCT) return type->kind == question->type->kind;
    return cil_is_instance(type, question->type);
}

IrValue *cil_answer_by_tag(CilImporter *importer, IrBuilder *builder, const IrValue *call, uint32_t tag) {
    const CilCallee *question = cil_callee_of(call);
    CilType *type = importer->tags.items[tag].type;
    switch (question->kind) {
    case CALLEE_IS_INSTANCE: return ir_constant(builder->function, IR_BOOL, cil_passes_test(importer, question, tag));
    case CALLEE_TYPE_OF:
        return type ? cil_type_handle(importer, builder->function, type) : ir_constant(builder->function, IR_PTR, 0);
    case CALLEE_ACCEPTS: {
        if (!type || !type->element || cil_is_named(type->element, "System.Object"))
            return ir_constant(builder->function, IR_BOOL, true);
        IrValue *item = ir_operand(call, 1);
        CilCallee fits = {.kind = CALLEE_IS_INSTANCE, .type = type->element};
        IrValue *is_null = ir_emit_binary(builder, IR_EQ, item, ir_constant(builder->function, IR_PTR, 0));
        return ir_emit_binary(builder, IR_OR, is_null, cil_ask(importer, builder, fits, item, NULL));
    }
    default: return NULL;
    }
}

// Calls a delegate's target with the arguments of its Invoke method.
static void translate_delegate_thunk(CilTranslator *translator, const void *subject) {
    const CilTag *tag = subject;
    CilMethod *invoke = translator->method, *target = tag->target;
    cil_push_parameters(translator, invoke);
    CilOperand *delegate = &translator->stack.items[0];
    bool takes_target = cil_count_arguments(target) > invoke->parameters.count;
    if (takes_target) {
        CilCallee question = {.kind = CALLEE_DELEGATE_TARGET};
        delegate->value = tag->is_constant
                              ? ir_constant(translator->builder.function, IR_PTR, tag->object)
                              : cil_ask(translator->importer, &translator->builder, question, delegate->value, NULL);
        if (!target->is_static && !cil_is_reference(target->owner))
            delegate->value = cil_unbox(translator, delegate->value, target->owner);
    }
    if (tag->is_virtual)
        cil_call_virtual(translator, target, target->owner);
    else
        cil_call_method(translator, target);
    cil_end_function(translator, invoke->result);
}

// Calls an override as any method is called, so that intrinsics and replacements apply to it.
static void translate_override_thunk(CilTranslator *translator, const void *subject) {
    const CilTag *tag = subject;
    CilMethod *method = translator->method;
    cil_push_parameters(translator, method);
    CilOperand *receiver = &translator->stack.items[0];
    if (cil_is_description(method)) {
        cil_describe_object(translator, tag->type);
    } else if (cil_is_reference(tag->type)) {
        CilMethod *override = cil_find_implementation(tag->type, method);
        if (override)
            cil_call_method(translator, override);
        else
            cil_give_up(translator, translator->program->problem);
    } else {
        receiver->value = cil_unbox(translator, receiver->value, tag->type);
        cil_call_constrained(translator, method, tag->type);
    }
    cil_end_function(translator, method->result);
}

CilCallee *cil_find_target(CilImporter *importer, CilMethod *method, uint32_t tag) {
    const uintptr_t key[] = {(uintptr_t)method, tag, importer->checks_pointers};
    CilCallee *thunk = map_find(&importer->thunks, key, sizeof key);
    if (thunk) return thunk;
    CilTag receiver = importer->tags.items[tag];
    bool invokes = receiver.target && strcmp(method->name, "Invoke") == 0;
    thunk = cil_declare_like(importer, CALLEE_METHOD, method);
    *map_insert(importer->arena, &importer->thunks, key, sizeof key) = thunk;
    cil_define_function(importer, thunk, invokes ? translate_delegate_thunk : translate_override_thunk, &receiver);
    if (cil_is_description(method)) return thunk;
    thunk->target = invokes ? receiver.target : cil_find_implementation(receiver.type, method);
    return thunk;
}

void cil_inline_target(CilUnit *unit, IrValue *call, CilCallee *target) {
    bool is_library = target->target && target->target->owner->assembly == unit->importer->library;
    uint32_t limit = is_library ? MAX_LIBRARY_REENTRIES : MAX_REENTRIES;
    if (target->target && cil_count_frames(call->location, target->target) >= limit)
        cil_refuse_call(unit->importer, call, cil_recursion_problem(unit->importer, target->target));
    else
        cil_inline_callee(unit, call, target);
}

uint32_t cil_evident_tag(CilImporter *importer, const IrValue *object) {
    const CilCallee *callee = cil_callee_of(object);
    if (callee && (callee->kind == CALLEE_LITERAL || callee->kind == CALLEE_TEXT))
        return cil_type_tag(importer, cil_core_type(importer->program, "System.String"));
    if (callee && callee->kind == CALLEE_EXCEPTION) return cil_type_tag(importer, callee->type);
    if (object->op == IR_EXCEPTION) return importer->module.faults.items[object->imm].tag;
    if (object->op == IR_ALLOC) return (uint32_t)object->imm;
    uint32_t tag = (uint32_t)(object->imm >> 32) & MAX_TAGS;
    return object->op == IR_CONST && tag < importer->tags.count ? tag : C2S_NONE;
}

static IrValue *answer_about_literal(CilImporter *importer, IrFunction *function, const CilCallee *question,
                                     const CilCallee *literal) {
    if (question->number == ARRAY_DATA)
        return cil_constant_data(importer, function, literal->text, 2 * literal->number + 2);
    return ir_constant(function, question->function->result, literal->number);
}

static IrValue *answer_evident(CilImporter *importer, IrValue *call) {
    const CilCallee *question = cil_callee_of(call);
    IrBuilder builder = ir_build_before(call);
    IrValue *object = ir_operand(call, 0);
    if (question->kind == CALLEE_IS_SAME) return cil_answer_evident_identity(call);
    if (question->kind == CALLEE_EXCEPTION) {
        const char *message = object->op == IR_CONST ? "" : cil_literal_text(importer, object);
        if (!message) return NULL;
        return ir_emit_exception(&builder, cil_intern_fault(importer, question->type, message, false));
    }
    uint32_t tag = cil_evident_tag(importer, object);
    if (tag == C2S_NONE) return NULL;
    IrValue *answer = cil_answer_by_tag(importer, &builder, call, tag);
    if (answer) return answer;
    // An object that is a constant has no fields; null is behind a check.
    if (object->op == IR_CONST) return ir_constant(builder.function, call->type, 0);
    if (object->op == IR_ALLOC) return cil_answer_locally(&builder, question, object);
    const CilCallee *maker = cil_callee_of(object);
    if (maker && maker->kind == CALLEE_LITERAL && question->kind == CALLEE_ARRAY_PART)
        return answer_about_literal(importer, builder.function, question, maker);
    return NULL;
}

bool cil_link_evident(CilUnit *unit, IrValue *call) {
    CilImporter *importer = unit->importer;
    CilCallee *callee = cil_callee_of(call);
    if (callee->kind == CALLEE_METHOD) {
        cil_inline_callee(unit, call, callee);
        return true;
    }
    if (call->operand_count == 0 || callee->kind == CALLEE_TEXT || callee->kind == CALLEE_TYPE_HASH) return false;
    if (callee->kind == CALLEE_VIRTUAL) {
        uint32_t tag = cil_evident_tag(importer, ir_operand(call, 0));
        if (tag == C2S_NONE || !cil_may_receive(importer, callee, tag)) return false;
        cil_inline_target(unit, call, cil_find_target(importer, callee->method, tag));
        return true;
    }
    IrValue *answer = answer_evident(importer, call);
    if (answer) ir_replace_value(call, answer);
    return answer != NULL;
}

// The tags of all function pointers have one type, so only their targets' signatures tell them apart.
static bool suits_call_site(CilImporter *importer, const CilCallee *call, CilMethod *target) {
    const IrFunction *site = call->function, *function = target ? cil_declare_method(importer, target)->function : NULL;
    return function && function->result == site->result && function->parameter_count + 1 == site->parameter_count &&
           cil_value_layout(target->result)->size == cil_value_layout(call->method->result)->size &&
           !memcmp(function->parameters, site->parameters + 1, function->parameter_count * sizeof(IrType));
}

bool cil_may_receive(CilImporter *importer, const CilCallee *call, uint32_t tag) {
    CilType *type = importer->tags.items[tag].type;
    if (cil_is_named(call->method->owner, CIL_FUNCTION_POINTER) &&
        !suits_call_site(importer, call, importer->tags.items[tag].target))
        return false;
    VEC_EACH (tried, call->tried)
        if (*tried == tag) return false;
    return type && cil_is_instance(type, call->method->owner);
}
