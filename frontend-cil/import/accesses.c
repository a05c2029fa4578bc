// Instructions that move values: constants, variables, and loads and stores through addresses and of fields.
#include "frontend-cil/import/translator.h"
#include "ir/group.h"

#include <string.h>

CilVariable cil_use_variable(CilTranslator *translator, CilVariable *variable) {
    if (!variable->address)
        variable->address = cil_add_variable(translator, cil_use_layout(translator, variable->type)->size);
    return *variable;
}

static CilVariable find_variable(CilTranslator *translator, bool is_argument) {
    uint64_t index = (uint64_t)translator->instruction.operand;
    if (index >= (is_argument ? translator->arguments.count : translator->locals.count)) {
        cil_reject_il(translator, "it uses a variable that it does not have");
        return (CilVariable){cil_primitive_type(translator->program, CIL_I4), cil_null(translator)};
    }
    return cil_use_variable(translator,
                            is_argument ? &translator->arguments.items[index] : &translator->locals.items[index]);
}

IrValue *cil_emit_atomic(CilTranslator *translator, IrAtomic atomic, IrValue *address, IrValue *operand,
                         IrValue *comparand) {
    IrBuilder *builder = &translator->builder;
    IrType type = operand->type, bits = ir_type_size(type) == 8 ? IR_I64 : IR_I32;
    IrValue *operands[] = {address, ir_emit_convert(builder, IR_BITCAST, bits, operand),
                           comparand ? ir_emit_convert(builder, IR_BITCAST, bits, comparand) : NULL};
    return ir_emit_convert(builder, IR_BITCAST, type,
                           ir_emit(builder, IR_ATOMIC, bits, atomic, operands, comparand ? 3 : 2));
}

// Narrower values cannot be atomic on a device, and references are never stored where another work item looks.
static bool is_atomic_access(CilTranslator *translator, CilType *type) {
    return translator->is_volatile && type->kind >= CIL_I4 && type->kind <= CIL_R8;
}

void cil_push_from(CilTranslator *translator, CilType *type, IrValue *address) {
    if (is_atomic_access(translator, type)) {
        IrValue *unused = ir_constant(translator->builder.function, cil_ir_type(type), 0);
        cil_push(translator, cil_emit_atomic(translator, IR_ATOMIC_LOAD, address, unused, NULL));
        ir_emit(&translator->builder, IR_FENCE, IR_VOID, IR_SYNC_ACQUIRE, NULL, 0);
    } else {
        cil_push_operand(translator, cil_load(translator, type, address));
    }
}

void cil_store_to(CilTranslator *translator, CilType *type, IrValue *address, CilOperand operand) {
    if (is_atomic_access(translator, type)) {
        ir_emit(&translator->builder, IR_FENCE, IR_VOID, IR_SYNC_RELEASE, NULL, 0);
        cil_emit_atomic(translator, IR_ATOMIC_EXCHANGE, address,
                        cil_coerce(translator, operand.value, cil_ir_type(type)), NULL);
    } else {
        cil_store(translator, type, address, operand);
    }
}

CilType *cil_implied_type(CilTranslator *translator) {
    static const struct {
        CilKind kind;
        CilOpcode opcodes[4];
    } implied[] = {
        {CIL_I1, {CIL_OP_LDIND_I1, CIL_OP_STIND_I1, CIL_OP_LDELEM_I1, CIL_OP_STELEM_I1}},
        {CIL_I2, {CIL_OP_LDIND_I2, CIL_OP_STIND_I2, CIL_OP_LDELEM_I2, CIL_OP_STELEM_I2}},
        {CIL_I4, {CIL_OP_LDIND_I4, CIL_OP_STIND_I4, CIL_OP_LDELEM_I4, CIL_OP_STELEM_I4}},
        {CIL_I8, {CIL_OP_LDIND_I8, CIL_OP_STIND_I8, CIL_OP_LDELEM_I8, CIL_OP_STELEM_I8}},
        {CIL_NINT, {CIL_OP_LDIND_I, CIL_OP_STIND_I, CIL_OP_LDELEM_I, CIL_OP_STELEM_I}},
        {CIL_R4, {CIL_OP_LDIND_R4, CIL_OP_STIND_R4, CIL_OP_LDELEM_R4, CIL_OP_STELEM_R4}},
        {CIL_R8, {CIL_OP_LDIND_R8, CIL_OP_STIND_R8, CIL_OP_LDELEM_R8, CIL_OP_STELEM_R8}},
        {CIL_CLASS, {CIL_OP_LDIND_REF, CIL_OP_STIND_REF, CIL_OP_LDELEM_REF, CIL_OP_STELEM_REF}},
        {CIL_U1, {CIL_OP_LDIND_U1, CIL_OP_LDELEM_U1}},
        {CIL_U2, {CIL_OP_LDIND_U2, CIL_OP_LDELEM_U2}},
        {CIL_U4, {CIL_OP_LDIND_U4, CIL_OP_LDELEM_U4}},
    };
    CilOpcode opcode = translator->instruction.opcode;
    for (size_t row = 0; opcode != CIL_OP_NOP && row < COUNT_OF(implied); row++) {
        for (size_t i = 0; i < COUNT_OF(implied[row].opcodes); i++) {
            if (implied[row].opcodes[i] != opcode) continue;
            return implied[row].kind == CIL_CLASS ? cil_core_type(translator->program, "System.Object")
                                                  : cil_primitive_type(translator->program, implied[row].kind);
        }
    }
    return NULL;
}

static void load_indirectly(CilTranslator *translator, CilType *type) {
    if (type) cil_push_from(translator, type, cil_pop_address(translator));
}

static void store_indirectly(CilTranslator *translator, CilType *type) {
    CilOperand operand = cil_pop(translator);
    if (type) cil_store_to(translator, type, cil_pop_address(translator), operand);
}

static CilField *field_operand(CilTranslator *translator) {
    CilField *field = cil_resolve_field(translator->method, (uint32_t)translator->instruction.operand);
    if (!field) {
        cil_give_up(translator, translator->program->problem);
        return NULL;
    }
    if (field->owner->is_open) cil_reject_il(translator, "it uses a generic type without its arguments");
    if (!field->is_static && translator->instruction.opcode >= CIL_OP_LDSFLD &&
        translator->instruction.opcode <= CIL_OP_STSFLD)
        cil_reject_il(translator, "it uses an instance field as a static one");
    cil_use_type(translator, field->owner);
    if (!field->is_static) {
        (void)(cil_is_reference(field->owner) ? cil_object_layout(field->owner) : cil_value_layout(field->owner));
        if (field->owner->problem.text) cil_give_up(translator, field->owner->problem);
    }
    return translator->problem.text ? NULL : field;
}

// C# keeps a lambda's delegate, or the array behind a constant span, in a field for the next time. A kernel makes it
// anew.
static bool is_cache(const CilField *field) {
    if (field->type->kind == CIL_ARRAY && cil_is_named(field->owner, "<PrivateImplementationDetails>")) return true;
    return strncmp(field->name, "<>9__", 5) == 0 || (field->is_static && strstr(field->owner->name, "+<>O"));
}

static CilVersionUse find_version_use(const CilTranslator *translator, const CilField *field) {
    if (!cil_is_list_version(field)) return VERSION_NONE;
    const char *method = translator->method->name;
    bool is_later =
        translator->instruction.opcode == CIL_OP_STFLD || strstr(method, "MoveNext") || !strcmp(method, "set_Item");
    return is_later ? VERSION_AGAIN : VERSION_FIRST;
}

// The value of a field that needs no memory, or NULL.
static IrValue *find_constant(CilTranslator *translator, CilField *field) {
    CilImporter *importer = translator->importer;
    if (is_cache(field)) return cil_null(translator);
    // An iterator then never serves as its own enumerator, so that each has one shape.
    if (strcmp(field->name, "<>l__initialThreadId") == 0) return cil_int32(translator, 0);
    if (!field->is_static) return NULL;
    // The one instance of a class of lambdas without captures, in C# and in F#.
    if (strcmp(field->name, "<>9") == 0 || strcmp(field->name, "@_instance") == 0)
        return ir_constant(translator->builder.function, IR_PTR, IR_HANDLE(cil_type_tag(importer, field->owner), 0));
    if (cil_is_named(field->owner, "System.String"))
        return cil_ask_literal(importer, &translator->builder, (const uint8_t *)"", 0);
    if (cil_is_named(field->owner, CIL_LIST) && field->type->kind == CIL_ARRAY) // so that its capacity is a constant
        return cil_make_empty_array(translator, field->type);
    if (cil_is_named(field->owner, "System.BitConverter")) return cil_int32(translator, 1);
    if (field->owner->kind == CIL_NINT || field->owner->kind == CIL_NUINT) return cil_int64(translator, 0);
    return NULL;
}

static IrValue *find_field(CilTranslator *translator, CilField *field, IrValue *object) {
    CilImporter *importer = translator->importer;
    IrBuilder *builder = &translator->builder;
    CilProblem problem = cil_judge_field(importer, field);
    if (problem.text)
        return ir_emit_call(builder, cil_declare_refusal(importer, problem, IR_PTR, true)->function, NULL);
    if (field->data)
        return cil_constant_data(importer, builder->function, field->data,
                                 cil_use_layout(translator, field->type)->size);
    if (field->is_static)
        return cil_ask(importer, builder, (CilCallee){.kind = CALLEE_STATIC, .field = field}, NULL, NULL);
    object = cil_coerce(translator, object, IR_PTR);
    if (!cil_is_reference(field->owner)) {
        if (translator->instruction.opcode != CIL_OP_LDFLDA) cil_check_address(translator, object);
        return ir_emit_immediate(builder, IR_OFFSET, object, field->offset);
    }
    cil_check_reference(translator, object);
    CilCallee question = {.kind = CALLEE_FIELD, .field = field, .number = find_version_use(translator, field)};
    if (!cil_is_named(field->owner, "System.String")) return cil_ask(importer, builder, question, object, NULL);
    if (field->type->kind == CIL_CHAR) return cil_array_data(translator, object, field->type);
    return cil_spill(translator, field->type, (CilOperand){.value = cil_array_part(translator, object, ARRAY_LENGTH)});
}

static void load_field(CilTranslator *translator, bool has_object, bool wants_address) {
    CilField *field = field_operand(translator);
    CilOperand object = has_object ? cil_pop(translator) : (CilOperand){.value = cil_null(translator)};
    if (!field) return;
    IrValue *known = find_constant(translator, field);
    // The field of a primitive is the primitive.
    if (!field->is_static && field->owner->kind < CIL_STRUCT && object.value->type != IR_PTR && !wants_address)
        known = object.value;
    if (known)
        cil_push(translator, wants_address ? cil_spill(translator, field->type, (CilOperand){.value = known}) : known);
    else if (wants_address)
        cil_push(translator, find_field(translator, field, object.value));
    else
        cil_push_from(translator, field->type, find_field(translator, field, object.value));
}

static void store_field(CilTranslator *translator, bool has_object) {
    CilField *field = field_operand(translator);
    CilOperand operand = cil_pop(translator);
    IrValue *object = has_object ? cil_pop(translator).value : cil_null(translator);
    if (field && !is_cache(field))
        cil_store_to(translator, field->type, find_field(translator, field, object), operand);
}

static void duplicate(CilTranslator *translator) {
    CilOperand top = cil_pop(translator);
    cil_push_operand(translator, top);
    cil_push_operand(translator, top.structure && !top.token ? cil_load(translator, top.structure, top.value) : top);
}

static void access_variable(CilTranslator *translator, CilOpcode opcode) {
    CilVariable variable =
        find_variable(translator, opcode == CIL_OP_LDARG || opcode == CIL_OP_LDARGA || opcode == CIL_OP_STARG);
    if (opcode == CIL_OP_LDARGA || opcode == CIL_OP_LDLOCA)
        cil_push(translator, variable.address);
    else if (opcode == CIL_OP_LDARG || opcode == CIL_OP_LDLOC)
        cil_push_from(translator, variable.type, variable.address);
    else
        cil_store(translator, variable.type, variable.address, cil_pop(translator));
}

static void push_constant(CilTranslator *translator, IrType type) {
    cil_push(translator, ir_constant(translator->builder.function, type, (uint64_t)translator->instruction.operand));
}

static void copy_object(CilTranslator *translator, bool has_source) {
    CilType *type = cil_type_operand(translator);
    IrValue *from = has_source ? cil_pop_address(translator) : NULL;
    if (type) cil_copy_value(translator, type, cil_pop_address(translator), from);
}

static void allocate_on_stack(CilTranslator *translator) {
    cil_push(translator, ir_emit_alloc(&translator->builder, cil_pop_as(translator, IR_I64), 0));
}

bool cil_translate_access(CilTranslator *translator) {
    CilOpcode opcode = translator->instruction.opcode;
    switch (opcode) {
    case CIL_OP_LDARG:
    case CIL_OP_LDARGA:
    case CIL_OP_STARG:
    case CIL_OP_LDLOC:
    case CIL_OP_LDLOCA:
    case CIL_OP_STLOC: access_variable(translator, opcode); break;
    case CIL_OP_LDC_I4: push_constant(translator, IR_I32); break;
    case CIL_OP_LDC_I8: push_constant(translator, IR_I64); break;
    case CIL_OP_LDC_R4: push_constant(translator, IR_F32); break;
    case CIL_OP_LDC_R8: push_constant(translator, IR_F64); break;
    case CIL_OP_LDNULL: cil_push(translator, cil_null(translator)); break;
    case CIL_OP_DUP: duplicate(translator); break;
    case CIL_OP_POP: cil_pop(translator); break;
    case CIL_OP_LDFLD: load_field(translator, true, false); break;
    case CIL_OP_LDFLDA: load_field(translator, true, true); break;
    case CIL_OP_LDSFLD: load_field(translator, false, false); break;
    case CIL_OP_LDSFLDA: load_field(translator, false, true); break;
    case CIL_OP_STFLD: store_field(translator, true); break;
    case CIL_OP_STSFLD: store_field(translator, false); break;
    case CIL_OP_LDOBJ: load_indirectly(translator, cil_type_operand(translator)); break;
    case CIL_OP_STOBJ: store_indirectly(translator, cil_type_operand(translator)); break;
    case CIL_OP_CPOBJ: copy_object(translator, true); break;
    case CIL_OP_INITOBJ: copy_object(translator, false); break;
    case CIL_OP_CPBLK: cil_translate_block_copy(translator); break;
    case CIL_OP_INITBLK: cil_translate_block_fill(translator); break;
    case CIL_OP_LOCALLOC: allocate_on_stack(translator); break;
    default:
        if (opcode >= CIL_OP_LDIND_I1 && opcode <= CIL_OP_LDIND_REF)
            load_indirectly(translator, cil_implied_type(translator));
        else if ((opcode >= CIL_OP_STIND_REF && opcode <= CIL_OP_STIND_R8) || opcode == CIL_OP_STIND_I)
            store_indirectly(translator, cil_implied_type(translator));
        else
            return false;
    }
    return true;
}
