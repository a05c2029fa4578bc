// Gives string literals their objects, once no message or printed text can absorb them any more.
#include "frontend-cil/import/host.h"

#include <stddef.h>
#include <string.h>

enum { CHOICE_DEPTH = 3 }; // of the phis and selects in which a literal is sought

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

// The host finds a printed type by its name, so the interface tells trimmers of it.
static void list_printed_type(CilHost *host, CilType *type) {
    const char *name = cil_qualified_type_name(type);
    VEC_EACH (known, host->kernel->types)
        if (known->name == name) return;
    VEC_PUSH(host->arena, host->kernel->types, (c2s_type){.name = name});
}

static bool is_literal(const IrValue *value, uint32_t depth) {
    const CilCallee *callee = cil_callee_of(value);
    if (callee) return callee->kind == CALLEE_LITERAL;
    if (!depth || (value->op != IR_PHI && value->op != IR_SELECT)) return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (is_literal(ir_operand(value, i), depth - 1)) return true;
    return false;
}

// The framework compares references only as a shortcut, before it compares the characters.
static bool is_users_comparison(const CilImporter *importer, const IrValue *value, Arena *arena) {
    CilFrames frames = cil_list_frames(arena, value->location);
    uint32_t frame = frames.count && !strcmp(((const CilMethod *)frames.items[0]->origin)->name, "ReferenceEquals");
    return frame < frames.count && !cil_is_library_location(importer, frames.items[frame]);
}

static bool may_be_host_string(CilHost *host, const IrPointsTo *points_to, IrValue *object) {
    CilType *string = cil_core_type(host->importer->program, "System.String"),
            *declared = cil_declared_type(host, object);
    CilOrigins origins = cil_find_origins(host, points_to, object, string);
    return origins.paths.count || (origins.is_numbered && (!declared || cil_is_instance(string, declared)));
}

// On the CLR a string of the host may be the very object of a literal, and in a kernel it never is.
static void refuse_identity_tests(CilHost *host) {
    Arena scratch = {0};
    const IrPointsTo *points_to = NULL;
    IR_EACH_BLOCK (block, host->unit.function) {
        IR_EACH_VALUE (test, block) {
            if ((test->op != IR_EQ && test->op != IR_NE) || ir_operand(test, 0)->type != IR_PTR) continue;
            uint32_t side = is_literal(ir_operand(test, 1), CHOICE_DEPTH);
            if (!is_literal(ir_operand(test, side), CHOICE_DEPTH) ||
                !is_users_comparison(host->importer, test, &scratch))
                continue;
            if (!points_to) points_to = ir_find_points_to(host->unit.function, &scratch);
            if (!may_be_host_string(host, points_to, ir_operand(test, !side))) continue;
            CilProblem problem = cil_problem(host->importer, DIAGNOSTIC_NEEDS_RUNTIME,
                                             "whether a string of the host is the same object as a literal depends on "
                                             "the .NET runtime; compare them as strings");
            IrBuilder builder = ir_build_before(test);
            ir_replace_value(
                test,
                ir_emit_call(&builder, cil_declare_refusal(host->importer, problem, IR_BOOL, true)->function, NULL));
        }
    }
    arena_free(&scratch);
}

bool cil_settle_constants(CilHost *host) {
    bool changed = false;
    refuse_identity_tests(host);
    IR_EACH_BLOCK (block, host->unit.function) {
        IR_EACH_VALUE (call, block) {
            const CilCallee *callee = cil_callee_of(call);
            if (!callee || (callee->kind != CALLEE_LITERAL && callee->kind != CALLEE_EXCEPTION)) continue;
            if (callee->kind == CALLEE_LITERAL && callee->type) list_printed_type(host, callee->type);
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
