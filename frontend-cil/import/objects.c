// Boxes, casts, type tokens and string literals (ECMA-335 III.4). An object that the kernel makes is an alloc with the
// tag of its type; a box holds just its value.
#include "frontend-cil/import/translator.h"

#include <string.h>

CilType *cil_type_operand(CilTranslator *translator) {
    CilType *type = cil_resolve_type(translator->method, (uint32_t)translator->instruction.operand);
    if (!type || type->problem.text) {
        cil_give_up(translator, type ? type->problem : translator->program->problem);
        return NULL;
    }
    if (type->is_open && translator->instruction.opcode != CIL_OP_LDTOKEN) {
        cil_reject_il(translator, "it uses a generic type without its arguments");
        return NULL;
    }
    cil_use_type(translator, type);
    return type;
}

IrValue *cil_allocate_object(CilTranslator *translator, CilTag tag, uint32_t size) {
    return ir_emit_alloc(&translator->builder, cil_int64(translator, size), cil_intern_tag(translator->importer, tag));
}

static bool is_nullable(const CilType *type) { return cil_is_named(type, "System.Nullable`1"); }

static IrValue *nullable_field(CilTranslator *translator, CilType *nullable, IrValue *address, const char *name) {
    CilFieldList fields = cil_use_layout(translator, nullable)->fields;
    for (uint32_t i = 0; i < fields.count; i++)
        if (strcmp(fields.items[i]->name, name) == 0)
            return ir_emit_immediate(&translator->builder, IR_OFFSET, address, fields.items[i]->offset);
    return address;
}

IrValue *cil_box(CilTranslator *translator, CilType *type, CilOperand operand) {
    IrBuilder *builder = &translator->builder;
    if (cil_is_reference(type)) return cil_coerce(translator, operand.value, IR_PTR);
    if (is_nullable(type)) {
        IrValue *address = cil_spill(translator, type, operand);
        CilType *inner = type->arguments.items[0];
        IrValue *box =
            cil_box(translator, inner, cil_load(translator, inner, nullable_field(translator, type, address, "value")));
        IrValue *flag = ir_emit_load(builder, IR_I32, nullable_field(translator, type, address, "hasValue"), 1);
        return ir_emit_ternary(builder, IR_SELECT, ir_emit_immediate(builder, IR_NE, flag, 0), box,
                               cil_null(translator));
    }
    IrValue *box = cil_allocate_object(translator, (CilTag){.type = type}, cil_use_layout(translator, type)->size);
    cil_store(translator, type, box, operand);
    return box;
}

// The value is a field without a name, so that the host's boxes travel in a column like any other field.
// An enum shares that of its underlying type.
IrValue *cil_unbox(CilTranslator *translator, IrValue *box, CilType *type) {
    if (box->op == IR_ALLOC) return box;
    if (type->is_enum && type->kind < CIL_STRUCT) type = cil_primitive_type(translator->program, type->kind);
    cil_use_layout(translator, type);
    if (!type->import)
        type->import = arena_copy(translator->importer->arena, &(CilField){.owner = type, .type = type, .name = ""},
                                  sizeof(CilField));
    return cil_ask(translator->importer, &translator->builder, (CilCallee){.kind = CALLEE_FIELD, .field = type->import},
                   box, NULL);
}

static IrValue *ask_about_type(CilTranslator *translator, IrValue *object, CilType *type, CilTypeTest test) {
    CilImporter *importer = translator->importer;
    CilCallee question = {.kind = CALLEE_IS_INSTANCE, .type = type, .number = test};
    // Generic code tests fresh boxes, and the answer decides what is translated next.
    if (object->op == IR_ALLOC)
        return ir_constant(translator->builder.function, IR_BOOL,
                           cil_passes_test(importer, &question, (uint32_t)object->imm));
    return cil_ask(importer, &translator->builder, question, object, NULL);
}

IrValue *cil_is_instance_of(CilTranslator *translator, IrValue *object, CilType *type) {
    if (cil_is_named(type, "System.Object"))
        return ir_emit_unary(&translator->builder, IR_NOT, cil_is_null(translator, object));
    return ask_about_type(translator, object, is_nullable(type) ? type->arguments.items[0] : type, TEST_INSTANCE);
}

static IrValue *cast(CilTranslator *translator, IrValue *object, CilType *type) {
    IrValue *is_instance = cil_is_instance_of(translator, object, type);
    cil_check(translator, ir_emit_binary(&translator->builder, IR_OR, cil_is_null(translator, object), is_instance),
              "System.InvalidCastException");
    return object;
}

static IrValue *unbox_nullable(CilTranslator *translator, IrValue *object, CilType *type) {
    IrBuilder *builder = &translator->builder;
    cast(translator, object, type);
    IrValue *result = cil_add_temporary(translator, type);
    IrBlock *present = ir_add_block(builder->function), *done = ir_add_block(builder->function);
    ir_emit_branch(builder, cil_is_null(translator, object), done, present);
    builder->block = present;
    ir_emit_store(builder, nullable_field(translator, type, result, "hasValue"), cil_int32(translator, 1), 1);
    IrValue *content = cil_unbox(translator, object, type->arguments.items[0]);
    cil_copy_value(translator, type->arguments.items[0], nullable_field(translator, type, result, "value"), content);
    ir_emit_jump(builder, done);
    builder->block = done;
    return result;
}

static IrValue *unbox_checked(CilTranslator *translator, IrValue *object, CilType *type) {
    if (is_nullable(type)) return unbox_nullable(translator, object, type);
    cil_check_reference(translator, object);
    cil_check(translator, ask_about_type(translator, object, type, TEST_UNBOXES), "System.InvalidCastException");
    return cil_unbox(translator, object, type);
}

static void translate_typed(CilTranslator *translator, CilOpcode opcode, CilType *type) {
    if (opcode == CIL_OP_SIZEOF) {
        cil_push(translator, cil_int32(translator, cil_use_layout(translator, type)->size));
        return;
    }
    if (opcode == CIL_OP_BOX) {
        IrValue *box = cil_box(translator, type, cil_pop(translator));
        cil_push_operand(translator, (CilOperand){.value = box, .declared = type->kind == CIL_CLASS ? type : NULL});
        return;
    }
    IrValue *object = cil_pop_as(translator, IR_PTR);
    if (opcode == CIL_OP_ISINST) {
        IrValue *is_instance = cil_is_instance_of(translator, object, type);
        cil_push(translator,
                 ir_emit_ternary(&translator->builder, IR_SELECT, is_instance, object, cil_null(translator)));
    } else if (opcode == CIL_OP_CASTCLASS || cil_is_reference(type)) {
        cil_push(translator, cast(translator, object, type));
    } else if (opcode == CIL_OP_UNBOX) {
        cil_push(translator, unbox_checked(translator, object, type));
    } else {
        cil_push_from(translator, type, unbox_checked(translator, object, type));
    }
}

// The handle's struct holds the System.Type of a type, and nothing for a field, which only intrinsics take.
static void load_token(CilTranslator *translator) {
    uint32_t token = (uint32_t)translator->instruction.operand;
    CilTokenKind kind = cil_classify_token(translator->method, token);
    if (kind != CIL_TOKEN_TYPE && kind != CIL_TOKEN_FIELD) {
        cil_give_up(translator,
                    cil_problem(translator->importer, DIAGNOSTIC_NEEDS_RUNTIME,
                                "reflection on a method needs the .NET runtime, which a kernel cannot reach"));
        return;
    }
    CilOperand handle = {0};
    handle.structure = cil_core_type(translator->program,
                                     kind == CIL_TOKEN_TYPE ? "System.RuntimeTypeHandle" : "System.RuntimeFieldHandle");
    handle.value = cil_add_temporary(translator, handle.structure);
    if (kind == CIL_TOKEN_FIELD) {
        handle.token = cil_resolve_field(translator->method, token);
        if (!handle.token) cil_give_up(translator, translator->program->problem);
    } else {
        CilType *type = cil_type_operand(translator);
        if (!type) return;
        handle.named = cil_type_handle(translator->importer, translator->builder.function, type);
        ir_emit_store(&translator->builder, handle.value, handle.named, 8);
    }
    cil_push_operand(translator, handle);
}

static void load_string(CilTranslator *translator) {
    uint32_t length = 0;
    const uint8_t *text = cil_resolve_string(translator->method, (uint32_t)translator->instruction.operand, &length);
    if (text)
        cil_push_operand(
            translator, (CilOperand){.value = cil_ask_literal(translator->importer, &translator->builder, text, length),
                                     .declared = cil_core_type(translator->program, "System.String")});
    else
        cil_give_up(translator, translator->program->problem);
}

bool cil_translate_object(CilTranslator *translator) {
    CilOpcode opcode = translator->instruction.opcode;
    switch (opcode) {
    case CIL_OP_LDSTR: load_string(translator); return true;
    case CIL_OP_LDTOKEN: load_token(translator); return true;
    case CIL_OP_SIZEOF:
    case CIL_OP_BOX:
    case CIL_OP_UNBOX:
    case CIL_OP_UNBOX_ANY:
    case CIL_OP_ISINST:
    case CIL_OP_CASTCLASS: {
        CilType *type = cil_type_operand(translator);
        if (type) translate_typed(translator, opcode, type);
        return true;
    }
    default: return false;
    }
}
