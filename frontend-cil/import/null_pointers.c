// The CLR throws when code follows a null pointer or Unsafe.NullRef. A check before every access would keep variables
// from being promoted, so checks are added last, and only where the user's own code follows what may have been null.
#include "frontend-cil/import/host.h"
#include "ir/analysis/dominators.h"

// As on the CLR, an address this low is null plus an offset.
enum { NULL_RANGE = 1 << 16 };

static bool may_be_null(const bool *marks, const IrValue *value) {
    return value->type == IR_PTR && (value->op == IR_CONST ? value->imm < NULL_RANGE : marks[value->id]);
}

static bool *mark_nulls(IrFunction *function, Arena *arena) {
    bool *marks = ARENA_ARRAY(arena, bool, function->value_count);
    IrBlockList order = ir_order_blocks(function, arena);
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (block, order) {
            IR_EACH_VALUE (value, *block) {
                if (value->op != IR_OFFSET && value->op != IR_SELECT && value->op != IR_PHI) continue;
                for (uint32_t i = 0; !marks[value->id] && i < value->operand_count; i++)
                    if (may_be_null(marks, ir_operand(value, i))) changed = marks[value->id] = true;
            }
        }
    }
    return marks;
}

void cil_check_null_pointers(CilHost *host) {
    CilImporter *importer = host->importer;
    Arena scratch = {0};
    const bool *marks = mark_nulls(host->unit.function, &scratch);
    CilType *exception = cil_core_type(importer->program, "System.NullReferenceException");
    IR_EACH_BLOCK (block, host->unit.function) {
        IR_EACH_VALUE (access, block) {
            if (access->op != IR_LOAD && access->op != IR_STORE && access->op != IR_ATOMIC) continue;
            IrValue *address = ir_operand(access, 0);
            if (!may_be_null(marks, address) || cil_is_library_location(importer, access->location)) continue;
            // Testing the pointer before its offsets lets all accesses through it share one check.
            while (address->op == IR_OFFSET) address = ir_operand(address, 0);
            IrBuilder builder = ir_build_before(access);
            IrValue *lowest = ir_constant(builder.function, IR_PTR, NULL_RANGE);
            ir_emit_check(&builder, ir_emit_binary(&builder, IR_ULE, lowest, address),
                          cil_intern_fault(importer, exception, "", false));
        }
    }
    arena_free(&scratch);
}
