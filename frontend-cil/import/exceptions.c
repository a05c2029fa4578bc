// Makes exceptions. An exception on a device is only its type, its place and a constant message, so its constructor
// does not run, and the arguments are not evaluated.
#include "frontend-cil/import/translator.h"

#include <string.h>

// The framework calls it `message`; in a user's exception, the first string is taken for it.
static uint32_t find_message(CilImporter *importer, CilMethod *constructor) {
    uint32_t found = C2S_NONE;
    for (uint32_t i = constructor->parameters.count; i-- > 0;) {
        if (!cil_is_named(constructor->parameters.items[i], "System.String")) continue;
        if (strcmp(cil_parameter_name(constructor, i), "message") == 0) return i;
        if (!cil_is_library_code(importer, constructor->owner->assembly)) found = i;
    }
    return found;
}

void cil_create_exception(CilTranslator *translator, CilMethod *constructor) {
    CilImporter *importer = translator->importer;
    bool is_library = !translator->method || cil_is_library_code(importer, translator->method->owner->assembly);
    uint32_t position = find_message(importer, constructor);
    IrValue *message = cil_null(translator);
    for (uint32_t i = constructor->parameters.count; i-- > 0;) {
        IrValue *argument = cil_pop(translator).value;
        if (i == position) message = argument;
        VEC_PUSH(translator->scratch, translator->unevaluated, argument);
    }
    // A variable may turn out to hold a literal, as in a helper that takes the message.
    if (message->op == IR_LOAD && message->type == IR_PTR && !is_library) {
        CilCallee question = {.kind = CALLEE_EXCEPTION, .type = constructor->owner};
        cil_push(translator, cil_ask(importer, &translator->builder, question, message, NULL));
        return;
    }
    const char *text = cil_literal_text(importer, message);
    bool is_bounds = is_library && cil_is_named(constructor->owner, "System.IndexOutOfRangeException");
    uint32_t fault = cil_intern_fault(importer, constructor->owner, text ? text : "", is_bounds);
    cil_push(translator, ir_emit_exception(&translator->builder, fault));
}

static void remove_invoke(IrValue *call) {
    IrBuilder builder = ir_build_at_end(call->block);
    IrBlock *returned = call->block->successors[0];
    ir_remove_terminator(call->block);
    ir_emit_jump(&builder, returned);
}

// Removes the calls that only serve to compute those arguments.
void cil_remove_unevaluated(CilTranslator *translator) {
    if (translator->unevaluated.count == 0) return;
    IrFunction *function = translator->builder.function;
    uint32_t *uses = ARENA_ARRAY(translator->scratch, uint32_t, function->value_count);
    IR_EACH_BLOCK (block, function)
        IR_EACH_VALUE (value, block)
            for (uint32_t i = 0; i < value->operand_count; i++) uses[ir_operand(value, i)->id]++;
    while (translator->unevaluated.count) {
        IrValue *value = VEC_POP(translator->unevaluated);
        if (!value->block || uses[value->id] || !(cil_callee_of(value) || ir_has_property(value, IR_PURE))) continue;
        for (uint32_t i = 0; i < value->operand_count; i++) {
            uses[ir_operand(value, i)->id]--;
            VEC_PUSH(translator->scratch, translator->unevaluated, ir_operand(value, i));
        }
        if (value->op == IR_INVOKE)
            remove_invoke(value);
        else
            ir_remove_value(value);
    }
}
