// Calls, constructors and delegates. A callee is an intrinsic, else a replacement from the library's device code, else
// its own IL.
#include "frontend-cil/import/translator.h"

#include <string.h>

// The stack entry of the method's first argument; NULL after failing.
static CilOperand *find_arguments(CilTranslator *translator, uint32_t count) {
    if (count && translator->stack.count >= count) return &translator->stack.items[translator->stack.count - count];
    cil_reject_il(translator, "a call finds too little on the stack");
    return NULL;
}

static void push_result(CilTranslator *translator, CilType *type, IrValue *value) {
    CilOperand result = {.value = value};
    if (type->kind == CIL_STRUCT) result.structure = type;
    if (type->kind == CIL_ARRAY) result.array = type;
    if (type->kind == CIL_CLASS) result.declared = type;
    if (type->kind != CIL_VOID) cil_push_operand(translator, result);
}

static void call_function(CilTranslator *translator, CilMethod *method, IrFunction *function) {
    IrValue **arguments = ARENA_ARRAY(translator->scratch, IrValue *, function->parameter_count);
    for (uint32_t i = cil_count_arguments(method); i-- > 0;)
        arguments[i] = cil_pop_as(translator, function->parameters[i]);
    IrValue *struct_result = method->result->kind == CIL_STRUCT ? cil_add_temporary(translator, method->result) : NULL;
    if (struct_result) arguments[function->parameter_count - 1] = struct_result;
    if (translator->problem.text) return;
    IrValue *result = cil_emit_call(translator, function, arguments);
    push_result(translator, method->result, struct_result ? struct_result : result);
}

static void refuse(CilTranslator *translator, uint32_t argument_count, CilType *result, CilProblem problem) {
    // A string that nothing reads, such as an exception's message, need not be built.
    bool is_pure = problem.code == DIAGNOSTIC_BUILDS_STRING && cil_is_named(result, "System.String");
    for (uint32_t i = 0; i < argument_count; i++) cil_pop(translator);
    CilCallee *refusal = cil_declare_refusal(translator->importer, problem, cil_ir_type(result), is_pure);
    push_result(translator, result, ir_emit_call(&translator->builder, refusal->function, NULL));
}

// The result of a static method without parameters, if that is a constant. Tests for instruction sets hide in these.
static IrValue *find_constant_result(CilTranslator *translator, CilCallee *callee) {
    CilMethod *method = callee->method;
    if (cil_count_arguments(method) || method->result->kind == CIL_VOID || method->result->kind > CIL_NUINT ||
        !cil_is_library_code(translator->importer, method->owner->assembly) ||
        translator->importer->call_depth >= MAX_CALL_DEPTH)
        return NULL;
    cil_define_method(translator->importer, callee);
    if (callee->state != METHOD_DEFINED) return NULL;
    const IrValue *first = callee->function->entry->first;
    if (first->op != IR_RETURN || ir_operand(first, 0)->op != IR_CONST) return NULL;
    return ir_constant(translator->builder.function, callee->function->result, ir_operand(first, 0)->imm);
}

static bool is_host_vector(const CilType *type) {
    return cil_is_named(type->kind == CIL_BYREF ? type->element : type, "System.Numerics.Vector`1");
}

// Whether what the method does may depend on the size of Vector<T>.
static bool takes_host_vectors(const CilMethod *method) {
    bool takes = is_host_vector(method->result) ||
                 (is_host_vector(method->owner) && strcmp(method->name, "get_IsSupported") != 0);
    for (uint32_t i = 0; i < method->parameters.count; i++) takes |= is_host_vector(method->parameters.items[i]);
    return takes && method->owner->assembly->is_framework;
}

static void check_vector_size(CilTranslator *translator, const CilMethod *callee) {
    if (takes_host_vectors(callee) && !(translator->method && takes_host_vectors(translator->method)))
        cil_call_device_method(translator, "Cil2Spv.Device.HostVectors", "CheckSize", NULL);
}

static bool invokes_delegate(const CilMethod *method) {
    return !method->is_static && strcmp(method->name, "Invoke") == 0 && cil_is_delegate(method->owner);
}

void cil_call_method(CilTranslator *translator, CilMethod *method) {
    CilImporter *importer = translator->importer;
    if (invokes_delegate(method)) {
        cil_call_virtual(translator, method, method->owner);
        return;
    }
    if (method->owner->kind == CIL_ARRAY) {
        cil_call_array_method(translator, method);
        return;
    }
    if (cil_expand_intrinsic(translator, method) || cil_format_value(translator, method)) return;
    check_vector_size(translator, method);
    CilMethod *replacement = cil_find_replacement(importer, method);
    CilProblem problem = replacement ? (CilProblem){0} : cil_judge_method(importer, method);
    if (!problem.text && translator->method &&
        (!translator->body || !cil_is_library_code(importer, translator->method->owner->assembly)))
        problem = cil_judge_users_call(importer, method);
    // The framework marks what its JIT implements by a body that calls itself.
    if (!problem.text && !replacement && method == translator->method && translator->body &&
        (cil_is_processor_instruction(method) ||
         cil_method_attribute(method, "System.Runtime.CompilerServices.IntrinsicAttribute")))
        problem = cil_runtime_problem(importer, method);
    if (problem.text) {
        refuse(translator, cil_count_arguments(method), method->result, problem);
        return;
    }
    CilCallee *callee = cil_declare_method(importer, replacement ? replacement : method);
    IrValue *constant = find_constant_result(translator, callee);
    if (constant)
        cil_push(translator, constant);
    else
        call_function(translator, callee->method, callee->function);
}

void cil_call_device_method(CilTranslator *translator, const char *type, const char *name, CilType *parameter) {
    CilMethod *method = cil_find_device_method(translator->importer, type, name, parameter);
    if (method)
        cil_call_method(translator, method);
    else
        cil_give_up(translator,
                    cil_problem(translator->importer, DIAGNOSTIC_MISSING_REFERENCE,
                                "%s.%s is missing: pass the Cil2Spv.dll that belongs to this compiler with -r", type,
                                name));
}

void cil_call_virtual(CilTranslator *translator, CilMethod *method, CilType *receiver) {
    CilOperand *object = find_arguments(translator, cil_count_arguments(method));
    if (!object) return;
    if (cil_is_reference(method->owner)) cil_check_reference(translator, cil_coerce(translator, object->value, IR_PTR));
    // C# names the method of object, whose overrides are without number.
    if (object->declared && cil_is_named(receiver, "System.Object") &&
        (object->declared->is_sealed || !cil_is_library_code(translator->importer, object->declared->assembly)))
        receiver = object->declared;
    bool is_fixed = !method->is_virtual || method->is_final || method->owner->is_sealed;
    if (invokes_delegate(method) || !(is_fixed || cil_is_refused_in_every_override(translator->importer, method)))
        call_function(translator, method, cil_declare_virtual(translator->importer, method, receiver)->function);
    else
        cil_call_method(translator, method);
}

// What a struct or enum inherits from ValueType and Enum works by reflection; the device code has generic versions.
static bool call_inherited(CilTranslator *translator, CilMethod *method, CilType *type) {
    if (!cil_is_named(method->owner, type->is_enum ? "System.Enum" : "System.ValueType")) return false;
    const char *owner = type->is_enum ? "Cil2Spv.Device.Enums" : "Cil2Spv.Device.Structs";
    const char *dot = strrchr(method->name, '.'); // after an interface's name
    CilMethod *generic = cil_find_device_method(translator->importer, owner, dot ? dot + 1 : method->name, NULL);
    if (!generic || generic->parameters.count != cil_count_arguments(method)) return false;
    CilType *arguments[] = {type, type->is_enum ? cil_primitive_type(translator->program, type->kind) : NULL};
    CilMethod *instance = cil_instantiate_method(generic, (CilTypeList){arguments, type->is_enum ? 2 : 1});
    if (instance) cil_call_method(translator, instance);
    return instance != NULL;
}

// ECMA-335 III.2.1
void cil_call_constrained(CilTranslator *translator, CilMethod *method, CilType *type) {
    CilOperand *receiver = method->is_static ? NULL : find_arguments(translator, cil_count_arguments(method));
    if (translator->problem.text) return;
    if (receiver && cil_is_reference(type)) {
        *receiver = cil_load(translator, type, cil_coerce(translator, receiver->value, IR_PTR));
        cil_call_virtual(translator, method, type);
        return;
    }
    CilMethod *implementation = method->is_virtual ? cil_find_implementation(type, method) : method;
    if (!implementation) {
        cil_give_up(translator, translator->program->problem);
        return;
    }
    if (receiver && implementation->owner != type) {
        if (call_inherited(translator, implementation, type)) return;
        CilOperand value = cil_load(translator, type, cil_coerce(translator, receiver->value, IR_PTR));
        *receiver = (CilOperand){.value = cil_box(translator, type, value)};
    }
    cil_call_method(translator, implementation);
}

static void create_delegate(CilTranslator *translator, CilType *type) {
    CilImporter *importer = translator->importer;
    IrValue *pointer = cil_pop(translator).value, *target = cil_pop_as(translator, IR_PTR);
    uint64_t number = (pointer->imm - IR_MARK) >> 32;
    CilTag tag = pointer->op == IR_CONST && number < importer->tags.count ? importer->tags.items[number] : (CilTag){0};
    if (!tag.target) {
        cil_give_up(translator, cil_problem(importer, DIAGNOSTIC_UNKNOWN_TARGET,
                                            "the method of this delegate is not known when the kernel is built"));
        return;
    }
    tag.type = type;
    CilMethodList invokes = cil_find_methods(type, "Invoke");
    if (!tag.target->is_static && invokes.count && invokes.items[0]->parameters.count == tag.target->parameters.count)
        cil_check(translator, ir_emit_binary(&translator->builder, IR_NE, target, cil_null(translator)),
                  "System.ArgumentException");
    // Without a target there is nothing to keep, and a constant may go anywhere.
    if (target->op == IR_CONST) {
        tag.is_constant = true;
        tag.object = target->imm;
        cil_push(translator,
                 ir_constant(translator->builder.function, IR_PTR, IR_HANDLE(cil_intern_tag(importer, tag), 0)));
        return;
    }
    IrValue *delegate = cil_allocate_object(translator, tag, 8);
    ir_emit_store(&translator->builder, delegate, target, 8);
    cil_push(translator, delegate);
}

// Puts the object on the stack below the method's other arguments.
static bool insert_this(CilTranslator *translator, const CilMethod *method, IrValue *object) {
    uint32_t count = method->parameters.count;
    cil_push(translator, object);
    CilOperand *arguments = find_arguments(translator, count + 1);
    if (!arguments) return false;
    memmove(arguments + 1, arguments, count * sizeof *arguments);
    arguments[0] = (CilOperand){.value = object};
    return true;
}

static void run_constructor(CilTranslator *translator, CilMethod *constructor, IrValue *object) {
    if (insert_this(translator, constructor, object)) cil_call_method(translator, constructor);
}

void cil_construct(CilTranslator *translator, CilMethod *constructor) {
    CilType *type = constructor->owner;
    if (type->kind == CIL_ARRAY) {
        cil_call_array_method(translator, constructor);
    } else if (type->kind != CIL_CLASS) {
        IrValue *value = cil_add_temporary(translator, type);
        run_constructor(translator, constructor, value);
        if (type->kind == CIL_STRUCT)
            push_result(translator, type, value);
        else
            cil_push_from(translator, type, value);
    } else if (cil_is_delegate(type)) {
        create_delegate(translator, type);
    } else if (cil_is_named(type, "System.Random") && constructor->parameters.count == 0) {
        cil_call_method(translator, cil_find_methods(type, "get_Shared").items[0]); // as good as one without a seed
    } else if (cil_is_exception(type)) {
        cil_create_exception(translator, constructor);
    } else if (cil_is_named(type, "System.String")) {
        refuse(translator, constructor->parameters.count, type, cil_string_problem(translator->importer, constructor));
    } else {
        uint32_t size = cil_object_layout(type)->size;
        if (type->problem.text) cil_give_up(translator, type->problem);
        IrValue *object = cil_allocate_object(translator, (CilTag){.type = type}, size);
        run_constructor(translator, constructor, object);
        cil_push(translator, object);
    }
}

// A function pointer is a handle with a tag that names the method.
static void load_function(CilTranslator *translator, CilMethod *method, bool is_virtual) {
    if (is_virtual) cil_pop_reference(translator);
    if (translator->constrained) method = cil_find_implementation(translator->constrained, method);
    if (!method) cil_give_up(translator, translator->program->problem);
    CilType *type = cil_core_type(translator->program, CIL_FUNCTION_POINTER);
    uint32_t tag =
        cil_intern_tag(translator->importer, (CilTag){.type = type, .target = method, .is_virtual = is_virtual});
    cil_push(translator, ir_constant(translator->builder.function, IR_PTR, IR_HANDLE(tag, 0)));
}

// The pointer is dispatched by its tag, as a delegate is.
static void call_pointer(CilTranslator *translator, CilMethod *site) {
    if (insert_this(translator, site, cil_pop_reference(translator)))
        call_function(translator, site, cil_declare_virtual(translator->importer, site, site->owner)->function);
}

static void jump_to_method(CilTranslator *translator, CilMethod *method) {
    VEC_EACH (argument, translator->arguments) cil_push_from(translator, argument->type, argument->address);
    cil_call_method(translator, method);
    cil_end_function(translator, translator->method->result);
}

bool cil_translate_call(CilTranslator *translator) {
    CilOpcode opcode = translator->instruction.opcode;
    if (opcode != CIL_OP_CALL && opcode != CIL_OP_CALLVIRT && opcode != CIL_OP_NEWOBJ && opcode != CIL_OP_LDFTN &&
        opcode != CIL_OP_LDVIRTFTN && opcode != CIL_OP_CALLI && opcode != CIL_OP_JMP)
        return false;
    uint32_t token = (uint32_t)translator->instruction.operand;
    CilMethod *method = opcode == CIL_OP_CALLI ? cil_resolve_call_site(translator->method, token)
                                               : cil_resolve_method(translator->method, token);
    if (!method) {
        cil_give_up(translator, translator->program->problem);
        return true;
    }
    cil_use_type(translator, method->owner);
    if (!cil_validate_arguments(translator, method)) return true;
    if (method->is_open || (method->is_static && opcode == CIL_OP_CALLVIRT) ||
        (opcode == CIL_OP_NEWOBJ && (method->is_static || strcmp(method->name, ".ctor") != 0)))
        cil_reject_il(translator, "it calls a method in a way that does not suit it");
    else if (opcode == CIL_OP_NEWOBJ)
        cil_construct(translator, method);
    else if (opcode == CIL_OP_LDFTN || opcode == CIL_OP_LDVIRTFTN)
        load_function(translator, method, opcode == CIL_OP_LDVIRTFTN);
    else if (opcode == CIL_OP_CALLI)
        call_pointer(translator, method);
    else if (opcode == CIL_OP_JMP)
        jump_to_method(translator, method);
    else if (translator->constrained)
        cil_call_constrained(translator, method, translator->constrained);
    else if (opcode == CIL_OP_CALLVIRT)
        cil_call_virtual(translator, method, method->owner);
    else
        cil_call_method(translator, method);
    return true;
}
