// Checks a finished kernel for what no device can do.
#include "frontend-cil/import/host.h"
#include "ir/lower/lower.h"
#include "ir/lower/structurize.h"

typedef struct Inspection {
    CilHost *host;
    CilReport *report;
    const IrPointsTo *points_to;
} Inspection;

static void complain(const Inspection *inspection, const IrValue *value, DiagnosticCode code, const char *text) {
    cil_report_problem(inspection->host->importer, inspection->report, value->location, (CilProblem){code, text});
}

// The library's kernel that stores a query's elements may hand back references, and the host finds their objects again.
static bool stores_query_element(const CilHost *host, const IrValue *store) {
    const IrLocation *location = store->location;
    while (location && !location->origin) location = location->inner;
    return location && location->origin == host->source->method &&
           host->source->method->owner->assembly == host->importer->library;
}

static void inspect_stored_reference(const Inspection *inspection, const IrValue *store) {
    if (!stores_query_element(inspection->host, store)) {
        complain(inspection, store, DIAGNOSTIC_STORES_REFERENCE,
                 "a reference is stored into the host's data, which a kernel cannot do; store an index or a value");
        return;
    }
    IrRootSet roots = ir_roots_of(inspection->points_to, ir_operand(store, 1));
    VEC_EACH (index, roots) {
        IrRootKind kind = inspection->points_to->roots.items[*index].kind;
        if (kind == IR_ROOT_ARGUMENT || kind == IR_ROOT_UNKNOWN) continue;
        complain(inspection, store, DIAGNOSTIC_STORES_REFERENCE,
                 "this stores an object or a string that a step makes, which cannot leave a device; select values, "
                 "objects of the host, or tuples or structs of them");
        return;
    }
}

static void inspect_written_field(const Inspection *inspection, const IrValue *store, const CilField *field) {
    const CilField *other = cil_find_overlapping_field(inspection->host, field);
    if (!other) return;
    CilProblem problem = cil_problem(inspection->host->importer, DIAGNOSTIC_HOST_DATA,
                                     "'%s' overlaps '%s', but the fields of the host's objects do not lie together on "
                                     "a device; put the union into a struct",
                                     field->name, other->name);
    complain(inspection, store, problem.code, problem.text);
}

static void inspect_access(const Inspection *inspection, const IrValue *access) {
    CilHost *host = inspection->host;
    IrRootSet roots = ir_roots_of(inspection->points_to, ir_operand(access, 0));
    bool is_hosted = false, is_known = false, is_unknown = false, is_stranded = false;
    VEC_EACH (index, roots) {
        const IrRoot *root = &inspection->points_to->roots.items[*index];
        uint32_t buffer = root->value ? cil_buffer_of(host, root->value) : C2S_NONE;
        is_hosted |= buffer != C2S_NONE;
        if (buffer != C2S_NONE && access->op != IR_LOAD)
            inspect_written_field(inspection, access, host->buffer_fields.items[buffer]);
        is_known |= buffer != C2S_NONE || root->kind == IR_ROOT_ALLOC || root->kind == IR_ROOT_SHARED ||
                    root->kind == IR_ROOT_DATA;
        is_unknown |= root->kind == IR_ROOT_UNKNOWN;
        is_stranded |= buffer != C2S_NONE && host->kernel->buffers.items[buffer].kind == C2S_BUFFER_VARIABLE &&
                       !host->buffer_fields.items[buffer];
    }
    if (is_hosted && access->op == IR_STORE && ir_operand(access, 1)->type == IR_PTR)
        inspect_stored_reference(inspection, access);
    else if (is_unknown && !is_known)
        complain(inspection, access, DIAGNOSTIC_HOST_DATA,
                 "this pointer comes from the host, where a kernel cannot follow it; use an array, a GpuBuffer, or a "
                 "span that is a parameter of the kernel");
    else if (is_stranded)
        complain(inspection, access, DIAGNOSTIC_HOST_DATA,
                 "a parameter that holds an inline array of references cannot be passed to a kernel");
}

static void inspect_throw(const Inspection *inspection, const IrValue *value) {
    IrRootSet roots = ir_roots_of(inspection->points_to, ir_operand(value, 0));
    VEC_EACH (index, roots) {
        const IrValue *root = inspection->points_to->roots.items[*index].value;
        if (root && (root->op == IR_EXCEPTION || root->op == IR_CAUGHT)) continue;
        complain(inspection, value, DIAGNOSTIC_USES_EXCEPTION,
                 "a kernel can throw only an exception that it creates itself");
        return;
    }
}

static void inspect(const Inspection *inspection, const IrValue *value) {
    const CilCallee *callee = cil_callee_of(value);
    if (callee)
        cil_report_problem(inspection->host->importer, inspection->report, value->location, callee->problem);
    else if (value->op == IR_ALLOC && ir_operand(value, 0)->op != IR_CONST)
        complain(inspection, value, DIAGNOSTIC_ALLOCATION_SIZE,
                 "the size of this allocation is not a constant; allocate the most that is needed, and slice it");
    else if (ir_is_access(value))
        inspect_access(inspection, value);
    else if (value->op == IR_THROW)
        inspect_throw(inspection, value);
    else if (cil_may_confuse_exceptions(inspection->points_to, value))
        complain(inspection, value, DIAGNOSTIC_USES_EXCEPTION,
                 "a kernel cannot tell whether two exceptions are the same object; keep a flag or a code instead");
}

void cil_enforce_rules(CilHost *host, CilReport *report) {
    Arena scratch = {0};
    Inspection inspection = {host, report, ir_find_points_to(host->unit.function, &scratch)};
    IR_EACH_BLOCK (block, host->unit.function)
        IR_EACH_VALUE (value, block) inspect(&inspection, value);
    cil_enforce_group_rules(host, report, inspection.points_to);
    // Lowering, which would report these, is not reached.
    if (report->has_errors) {
        ir_make_reducible(host->unit.function);
        arena_free(&scratch);
        IrEscapes escapes = ir_find_escapes(ir_recycle_allocs(host->unit.function, &scratch));
        VEC_EACH (escape, escapes)
            complain(&inspection, escape->alloc, DIAGNOSTIC_ALLOCATION_ESCAPES, IR_ESCAPE_PROBLEM);
    }
    arena_free(&scratch);
}
