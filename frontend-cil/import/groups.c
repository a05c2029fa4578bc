// Fits the uses of Workgroup to the kernel's group size, and checks the rules for shared memory and barriers.
#include "frontend-cil/import/host.h"
#include "ir/analysis/loops.h"
#include "ir/analysis/uniformity.h"
#include "ir/fold/build.h"
#include "ir/group.h"

// Far beyond any device, whose own limit the runtime checks.
enum { LARGEST_SHARED_SIZE = 1 << 24 };

typedef struct GroupCheck {
    CilHost *host;
    CilReport *report;
    IrConvergence convergence;
    IrLoops loops;
    const IrValue **splits;
    uint64_t shared_size;
} GroupCheck;

static bool uses_workgroup(const IrValue *value) {
    return value->op == IR_ASK_PLACE || value->op == IR_SHARED || ir_is_group_barrier(value);
}

static void read_group_size(const IrKernel *kernel, uint32_t size[3]) {
    for (uint32_t axis = 0; axis < 3; axis++) size[axis] = kernel->group_size[axis] ? kernel->group_size[axis] : 1;
}

static IrValue *answer_place(IrKernel *kernel, IrValue *question) {
    uint32_t size[3];
    read_group_size(kernel, size);
    IrBuilder builder = ir_build_before(question);
    switch ((IrPlace)question->imm) {
    case IR_PLACE_GROUP_SIZE: return ir_constant(kernel->function, IR_I32, (uint64_t)size[0] * size[1] * size[2]);
    case IR_PLACE_GROUP_INDEX: {
        // Its range is stated in terms of this argument.
        c2s_argument origin = {.kind = C2S_ARGUMENT_ORIGIN, .size = kernel->index_sizes[0]};
        ir_kernel_argument(kernel, origin.size == 8 ? IR_I64 : IR_I32, origin);
        return ir_place(kernel->function, IR_PLACE_GROUP_INDEX, INT32_MAX);
    }
    case IR_PLACE_LOCAL_INDEX: return ir_emit_local_index(&builder, size);
    default: return ir_place(kernel->function, (IrPlace)question->imm, size[question->imm] - 1);
    }
}

bool cil_link_group(CilHost *host) {
    IrKernel *kernel = host->kernel;
    if (!kernel->group_size[0]) return false;
    bool has_answered = false;
    IR_EACH_BLOCK (block, kernel->function) {
        IR_EACH_VALUE (value, block) {
            if (uses_workgroup(value)) kernel->flags |= C2S_KERNEL_WHOLE_GROUPS;
            if (value->op != IR_ASK_PLACE) continue;
            ir_replace_value(value, answer_place(kernel, value));
            has_answered = true;
        }
    }
    return has_answered;
}

static void complain(const GroupCheck *check, const IrValue *value, DiagnosticCode code, const char *text) {
    cil_report_problem(check->host->importer, check->report, value->location, (CilProblem){code, text});
}

static void check_shared(GroupCheck *check, const IrValue *shared) {
    const IrValue *size = ir_operand(shared, 0);
    uint32_t block = shared->block->id;
    if (check->loops.innermost[block] || check->convergence.decisions.first_in[block])
        complain(check, shared, DIAGNOSTIC_CONDITIONAL_SHARED,
                 "Workgroup.Shared stands in a loop or under a condition; call it at the start of the kernel");
    else if (size->op != IR_CONST || ir_signed_value(size) < 0)
        complain(check, shared, DIAGNOSTIC_ALLOCATION_SIZE,
                 "the length of shared memory must be a constant, and not negative; ask for the most that is needed, "
                 "and slice it");
    else if ((check->shared_size += size->imm) > LARGEST_SHARED_SIZE)
        complain(check, shared, DIAGNOSTIC_TOO_MUCH_MEMORY,
                 "this is more shared memory than any device has; keep large data in a buffer");
}

static void check_barrier(const GroupCheck *check, const IrValue *barrier) {
    const IrValue *branch = check->splits[barrier->block->id];
    // A device would let those that go round without it fall an iteration behind.
    for (const IrLoop *loop = check->loops.innermost[barrier->block->id]; loop && !branch; loop = loop->parent)
        branch = check->splits[loop->header->id];
    if (!branch) return;
    CilHost *host = check->host;
    IrTrace trace = {0};
    if (branch->location) trace = ir_trace_location(host->kernel->function->module, host->arena, branch->location);
    const char *where =
        trace.count && trace.items[0].line ? arena_format(host->arena, " on line %u", trace.items[0].line) : "";
    cil_report_problem(host->importer, check->report, barrier->location,
                       cil_problem(host->importer, DIAGNOSTIC_DIVERGENT_BARRIER,
                                   "part of a group may skip this barrier, as a condition%s can differ between its "
                                   "work items; let them all reach it, and put only their work under the condition",
                                   where));
}

static const IrValue *find_use(const IrFunction *function) {
    IR_EACH_BLOCK (block, function)
        IR_EACH_VALUE (value, block)
            if (uses_workgroup(value)) return value;
    return NULL;
}

void cil_enforce_group_rules(CilHost *host, CilReport *report, const IrPointsTo *points_to) {
    IrFunction *function = host->kernel->function;
    GroupCheck check = {.host = host, .report = report};
    const IrValue *use = find_use(function);
    if (!use) return;
    if (!host->kernel->group_size[0]) {
        complain(&check, use, DIAGNOSTIC_NO_GROUP_SIZE,
                 "a kernel that uses Workgroup must say how large a group is; set GroupSize in its [GpuKernel]");
        return;
    }
    uint32_t size[3];
    read_group_size(host->kernel, size);
    IrDominators dominators = ir_find_dominators(function, points_to->arena);
    check.loops = ir_find_loops(function, &dominators, points_to->arena);
    check.convergence = ir_find_convergence(function, points_to->arena);
    check.splits = ir_find_divergence(points_to, &check.convergence, size);
    VEC_EACH (block, check.convergence.order) {
        IR_EACH_VALUE (value, *block) {
            if (value->op == IR_SHARED) check_shared(&check, value);
            if (ir_is_group_barrier(value)) check_barrier(&check, value);
        }
    }
}
