// The order of the lowering passes.
#include "ir/lower/lower.h"

#include "ir/lower/division.h"
#include "ir/lower/lavapipe.h"
#include "ir/lower/nvidia.h"
#include "ir/lower/structurize.h"
#include "ir/passes.h"

enum { MOST_ALLOC_CHOICES = 50000 }; // each becomes a conditional

IrValue *ir_launch_argument(IrLowering *lowering, IrType type, c2s_argument_kind kind, uint32_t axis) {
    c2s_argument argument = {.kind = kind, .source = axis, .size = ir_type_size(type)};
    return ir_kernel_argument(lowering->kernel, type, argument);
}

SourcePosition ir_user_position(const IrKernel *kernel, const IrLocation *location) {
    SourcePosition position = {0};
    if (!ir_find_position(kernel->function->module, location, &position))
        (void)ir_find_position(kernel->function->module, kernel->location, &position);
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
                        IR_ESCAPE_PROBLEM);
    }
    return escapes.count == 0;
}

static bool refuse_excess(const IrLowering *lowering, Diagnostics *diagnostics) {
    if (lowering->function->excess)
        ir_report_error(lowering->function->module, diagnostics, DIAGNOSTIC_TOO_LARGE, lowering->kernel->location,
                        "%s has %s", lowering->kernel->name, lowering->function->excess);
    return !lowering->function->excess;
}

static bool refuse_growth(const IrLowering *lowering, Diagnostics *diagnostics) {
    if (!ir_has_room(lowering))
        lowering->function->excess = "more than 800,000 operations once its checks, accesses and divisions are "
                                     "written out; turn repeated code into loops, or split the kernel";
    return refuse_excess(lowering, diagnostics);
}

static bool is_general(const IrLowering *lowering) { return lowering->variant == &VEC_LAST(lowering->variants.list); }

void ir_select_variant(IrLowering *lowering, uint32_t index) {
    if (lowering->variant) {
        lowering->variant_arrays[lowering->variant - lowering->variants.list.items] =
            (IrVariantArrays){lowering->local_words, lowering->shared_arrays};
    }
    lowering->variant = &lowering->variants.list.items[index];
    lowering->function = lowering->kernel->function = lowering->variant->function;
    ir_count_invocations(lowering, lowering->variant, lowering->invocations);
    lowering->local_words = lowering->variant_arrays[index].local_words;
    lowering->shared_arrays = lowering->variant_arrays[index].shared_arrays;
}

// What the variant's guards say of the buffers' addresses holds while its accesses are lowered.
static bool lower_aligned_memory(IrLowering *lowering, const IrPointsTo *points_to, Diagnostics *diagnostics) {
    IrKernel *kernel = lowering->kernel;
    c2s_buffer *buffers = kernel->buffers.items;
    kernel->buffers.items = arena_copy(points_to->arena, buffers, kernel->buffers.count * sizeof *buffers);
    VEC_EACH (guard, lowering->variant->guards) {
        if (guard->kind == C2S_GUARD_ALIGNED && guard->b > kernel->buffers.items[guard->a].alignment)
            kernel->buffers.items[guard->a].alignment = guard->b;
    }
    bool succeeded = ir_lower_memory(lowering, points_to, diagnostics);
    kernel->buffers.items = buffers;
    return succeeded;
}

static bool lower_pointers(IrLowering *lowering, Diagnostics *diagnostics) {
    Arena scratch = {0};
    IrPointsTo *points_to = ir_recycle_allocs(lowering->function, &scratch);
    if (points_to->alloc_choices > MOST_ALLOC_CHOICES)
        lowering->function->excess = "more than 50,000 pairs of an access and a further variable or object that it may "
                                     "refer to; use indices into an array in place of references";
    bool succeeded = refuse_excess(lowering, diagnostics) && refuse_escapes(lowering->kernel, points_to, diagnostics);
    if (succeeded) {
        if (is_general(lowering)) lowering->summary = ir_summarize_accesses(lowering->kernel, points_to);
        ir_lower_order(lowering, points_to);
        succeeded = lower_aligned_memory(lowering, points_to, diagnostics);
    }
    arena_free(&scratch);
    return succeeded;
}

static bool lower_code(IrLowering *lowering, Diagnostics *diagnostics) {
    IrFunction *function = lowering->function;
    lowering->value_limit = function->value_count - ir_count_values(function) + IR_MAX_LOWERED_VALUES;
    ir_make_reducible(function);
    if (!refuse_growth(lowering, diagnostics) || !lower_pointers(lowering, diagnostics) ||
        !refuse_growth(lowering, diagnostics))
        return false;
    ir_lower_routines(lowering);
    ir_lower_steady_divisors(lowering);
    if (!refuse_growth(lowering, diagnostics)) return false;
    ir_lower_launch(lowering);
    ir_lower_groups(lowering);
    ir_spare_clearing(lowering);
    ir_lower_faults(lowering); // after the launch, so that no condition stands around the test for cut loops
    if (!refuse_growth(lowering, diagnostics)) return false;
    ir_clear_shared_memory(lowering);
    ir_simplify(function);
    ir_lower_wide_integers(lowering);
    return refuse_growth(lowering, diagnostics);
}

static void prepare_for_emitting(const IrKernel *kernel, IrFunction *function) {
    if (!(kernel->flags & C2S_KERNEL_FAST_MATH)) ir_hide_floats(function);
    ir_structurize(function, ir_emit_hidden_truth);
    ir_hide_settled_flags(function);
}

// The general variant goes first, so that errors are its own, and is the kernel's function again at the end.
bool ir_lower_kernel(IrKernel *kernel, IrVariants variants, Diagnostics *diagnostics, IrLowering *lowering) {
    *lowering = (IrLowering){.kernel = kernel, .arena = kernel->arena, .variants = variants};
    lowering->variant_arrays = ARENA_ARRAY(kernel->arena, IrVariantArrays, variants.list.count);
    ir_choose_group_size(lowering);
    ir_find_loop_lengths(lowering);
    for (uint32_t index = variants.list.count; index-- > 0;) {
        ir_select_variant(lowering, index);
        if (!lower_code(lowering, diagnostics)) return false;
    }
    const uint32_t *new_indices = ir_prune_interface(lowering);
    VEC_EACH (argument, lowering->loop_lengths) *argument = new_indices[*argument];
    ir_lay_out_arguments(lowering);
    for (uint32_t index = 0; index < variants.list.count; index++) {
        ir_select_variant(lowering, index);
        ir_lower_arguments(lowering, new_indices);
        ir_widen_accesses(lowering);
        ir_hide_common_addresses(lowering->function);
        prepare_for_emitting(kernel, lowering->function);
    }
    VEC_EACH (routine, lowering->routines) prepare_for_emitting(kernel, *routine);
    return true;
}
