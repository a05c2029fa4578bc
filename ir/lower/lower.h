// Lowering turns a kernel into what a device can run: no exceptions, no flat memory, and structured control flow. It
// also works out the rest of the kernel's interface.
#pragma once

#include "ir/analysis/accesses.h"
#include "ir/variants/variants.h"

enum {
    IR_MAX_LOCAL_BYTES = 64 * 1024, // of a work item's allocs together
    IR_MAX_LOCAL_ROOTS = 0x3fff,    // what the root bits of a pointer can tell apart
    IR_MAX_LOWERED_VALUES = 800000, // those of the optimised kernel, and all that lowering makes
    IR_ROOT_SHIFT = 48,             // where those bits start
    IR_TAG_SHIFT = 32,              // where the tag starts
    IR_DEFAULT_GROUP_SIZE = 256,    // with fewer, a large GPU cannot start groups as fast as short ones end
};

// The imm of a shared_load, shared_store or shared_atomic.
typedef union IrSharedAccess {
    struct {
        uint32_t array;
        uint8_t atomic; // an IrAtomic
    };
    uint64_t imm;
} IrSharedAccess;

typedef struct IrSharedArray {
    uint32_t size; // in bytes
    uint8_t unit;  // the size of an element: 4 or 8
    bool needs_clearing;
} IrSharedArray;

typedef VEC(uint32_t) IrLocalArrays; // the length of each array that local_load and local_store use
typedef VEC(IrSharedArray) IrSharedArrays;

// What each variant has for itself.
typedef struct IrVariantArrays {
    IrLocalArrays local_words;
    IrSharedArrays shared_arrays;
} IrVariantArrays;

typedef struct IrLowering {
    IrKernel *kernel;
    Arena *arena;
    IrVariants variants;
    IrVariantArrays *variant_arrays;
    // The selected variant, with its function, which meanwhile is also the kernel's, and its arrays.
    IrVariant *variant;
    IrFunction *function;
    IrLocalArrays local_words;
    IrSharedArrays shared_arrays;
    uint32_t invocations[3]; // of its group
    uint32_t value_limit;    // for its function's value_count

    VEC(IrFunction *) routines; // what the variants call
    Map routine_copies, data_offsets;
    bool can_turn; // nothing in the kernel can tell in which order its groups start
    bool uses_subgroups;
    bool orders_device_memory;  // by a barrier or a fence
    VEC(uint32_t) loop_lengths; // arguments; C2S_NONE for one that was dropped
    IrAccesses summary;
    VEC(c2s_site) sites;
    Map site_numbers;
    VEC(uint8_t) constants;
    uint32_t group_size[3]; // see ir_count_invocations
    uint32_t block_size, push_size;
} IrLowering;

// Runs the passes below, in their order, on each variant. The variants share the rest of the interface, and the general
// one gives the summary. Returns false after reporting an error.
bool ir_lower_kernel(IrKernel *kernel, IrVariants variants, Diagnostics *diagnostics, IrLowering *lowering);

void ir_select_variant(IrLowering *lowering, uint32_t index);

// A pass that makes many values of one stops when this is false. The kernel is then refused.
static inline bool ir_has_room(const IrLowering *lowering) {
    return lowering->function->value_count <= lowering->value_limit;
}

// These two come before any variant is lowered, as all variants share what they find.
void ir_choose_group_size(IrLowering *lowering);
void ir_find_loop_lengths(IrLowering *lowering);

// Gives slots to the allocs that outlive an iteration, where their number is bounded. The function must be reducible.
// Returns the analysis of the result. `arena` must be empty.
IrPointsTo *ir_recycle_allocs(IrFunction *function, Arena *arena);
// Finds out what each barrier and fence has to order, and removes the fences that nothing could observe.
void ir_lower_order(IrLowering *lowering, const IrPointsTo *points_to);
// Replaces allocs by arrays of words, and each access by aligned ones to those arrays or to device memory.
bool ir_lower_memory(IrLowering *lowering, const IrPointsTo *points_to, Diagnostics *diagnostics);
// Replaces the operations that Vulkan leaves inexact by calls to the module's routines.
void ir_lower_routines(IrLowering *lowering);
// Computes the indices and the addresses of data, and keeps invocations beyond the last work item idle.
void ir_lower_launch(IrLowering *lowering);
// Computes the group's index, and the places of merged work items.
void ir_lower_groups(IrLowering *lowering);
// Finds the shared arrays that the group fills before it reads them.
void ir_spare_clearing(IrLowering *lowering);
// Replaces checks and throws by a sticky fault that the work item reports at its end.
void ir_lower_faults(IrLowering *lowering);
// Lets the group clear the other shared arrays at its start.
void ir_clear_shared_memory(IrLowering *lowering);

// Drops the arguments, buffers, paths and expressions that nothing uses. Returns each old argument's new index.
const uint32_t *ir_prune_interface(IrLowering *lowering);
// Gives each argument its place in the block.
void ir_lay_out_arguments(IrLowering *lowering);
// Replaces each argument by a read of the block.
void ir_lower_arguments(IrLowering *lowering, const uint32_t *new_indices);
// Joins neighbouring loads, and stores, into wide ones.
void ir_widen_accesses(IrLowering *lowering);

// ---- For the passes

// The invocations of a variant's group, by axis. Where groups mean something to the kernel, they keep their work items
// when those are merged; elsewhere they keep their invocations.
void ir_count_invocations(const IrLowering *lowering, const IrVariant *variant, uint32_t size[3]);
// An argument that the runtime fills in.
IrValue *ir_launch_argument(IrLowering *lowering, IrType type, c2s_argument_kind kind, uint32_t axis);
// The user's innermost position in a location, or else the kernel's. Its strings are never NULL.
SourcePosition ir_user_position(const IrKernel *kernel, const IrLocation *location);
