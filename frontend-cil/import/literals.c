// Gives string literals their objects, once no message or printed text can absorb them any more.
#include "frontend-cil/import/host.h"

#include <stddef.h>

// One object for each literal, made where the kernel starts.
static IrValue *literal_object(CilHost *host, const CilCallee *literal) {
    IrFunction *function = host->unit.function;
    void **slot = map_insert(host->arena, &host->literals, (const void *)&literal, sizeof(CilCallee *));
    IrValue *header = *slot;
    if (header && header->block) return header;
    IrBuilder builder = ir_build_before(function->entry->first);
    uint32_t tag = cil_type_tag(host->importer, cil_core_type(host->importer->program, "System.String"));
    *slot = header = ir_emit_alloc(&builder, ir_constant(function, IR_I64, sizeof(c2s_array_header)), tag);
    ir_emit_store(&builder, header, cil_constant_data(host->importer, function, literal->text, 2 * literal->number + 2),
                  8);
    ir_emit_store(&builder, ir_emit_immediate(&builder, IR_OFFSET, header, offsetof(c2s_array_header, length)),
                  ir_constant(function, IR_I32, literal->number), 4);
    return header;
}

bool cil_settle_constants(CilHost *host) {
    bool changed = false;
    IR_EACH_BLOCK (block, host->unit.function) {
        IR_EACH_VALUE (call, block) {
            const CilCallee *callee = cil_callee_of(call);
            if (!callee || (callee->kind != CALLEE_LITERAL && callee->kind != CALLEE_EXCEPTION)) continue;
            if (callee->kind == CALLEE_LITERAL && callee->type) cil_list_needed_type(host, callee->type);
            IrBuilder builder = ir_build_before(call);
            ir_replace_value(
                call, callee->kind == CALLEE_LITERAL
                          ? literal_object(host, callee)
                          : ir_emit_exception(&builder, cil_intern_fault(host->importer, callee->type, "", false)));
            changed = true;
        }
    }
    return changed;
}
