// The order of the lowering passes.
#include "ir/lower/lower.h"

#include "ir/lower/lavapipe.h"
#include "ir/lower/structurize.h"
#include "ir/passes.h"

IrValue *ir_launch_argument(IrLowering *lowering, IrType type, c2s_argument_kind kind, uint32_t axis) {
    c2s_argument argument = {.kind = kind, .source = axis, .size = ir_type_size(type)};
    return ir_kernel_argument(lowering->kernel, type, argument);
}

SourcePosition ir_user_position(const IrKernel *kernel, const IrLocation *location) {
    IrTrace trace = {0};
    if (location) trace = ir_trace_location(kernel->function->module, kernel->arena, location);
    if (!trace.count && kernel->location) {
        trace = ir_trace_location(kernel->function->module, kernel->arena, kernel->location);
    }
    SourcePosition position = trace.count ? trace.items[0] : (SourcePosition){0};
    if (kernel->function->module->hides_source) position.line = 0;
    // Without a line the file would be the assembly, whose path differs from one build to the next.
    if (!position.line) position.file = "";
    if (!position.method) position.method = "";
    return position;
}

static bool refuse_escapes(const IrKernel *kernel, IrPointsTo *points_to, Diagnostics *diagnostics) {
    IrEscapes escapes = ir_find_escapes(points_to);
    VEC_EACH (escape, escapes) {
        const IrLocation *location = escape->alloc->location ? escape->alloc->location : kernel->location;
        ir_report_error(kernel->function->module, diagnostics, DIAGNOSTIC_ALLOCATION_ESCAPES, location,
                        "this allocation is in a loop and may outlive its iteration, and a kernel has no heap; "
                        "allocate once before the loop, or use a struct");
    }
    return escapes.count == 0;
}

static bool lower_pointers(IrLowering *lowering, Diagnostics *diagnostics) {
    Arena scratch = {0};
    IrPointsTo *points_to = ir_find_points_to(lowering->function, &scratch);
    bool succeeded = refuse_escapes(lowering->kernel, points_to, diagnostics);
    if (succeeded) {
        lowering->summary = ir_summarize_accesses(lowering->kernel, points_to);
        ir_lower_order(lowering, points_to);
        succeeded = ir_lower_memory(lowering, points_to, diagnostics);
    }
    arena_free(&scratch);
    return succeeded;
}

bool ir_lower_kernel(IrKernel *kernel, Diagnostics *diagnostics, IrLowering *lowering) {
    IrFunction *function = kernel->function;
    *lowering = (IrLowering){.kernel = kernel, .arena = kernel->arena, .function = function};
    ir_make_reducible(function);
    if (!lower_pointers(lowering, diagnostics)) return false;
    ir_lower_routines(lowering);
    ir_lower_launch(lowering);
    ir_lower_groups(lowering);
    ir_lower_faults(lowering); // after the launch, so that no condition stands around the test for cut loops
    ir_clear_shared_memory(lowering);
    ir_simplify(function);
    ir_lower_arguments(lowering, ir_prune_interface(lowering));

    for (uint32_t index = 0; index <= lowering->routines.count; index++) {
        IrFunction *each = index < lowering->routines.count ? lowering->routines.items[index] : function;
        if (!(kernel->flags & C2S_KERNEL_FAST_MATH)) ir_hide_floats(each);
        ir_structurize(each, ir_emit_hidden_truth);
    }
    return true;
}
