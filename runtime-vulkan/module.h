// A loaded module, and what launches need to know of it. Nothing in it changes but its references.
#pragma once

#include "runtime-vulkan/adapter.h"

#include <stdatomic.h>

struct c2s_module {
    atomic_uint references;  // the caller's, and one for each device that has run it
    atomic_bool is_released; // by the caller
    uint32_t *words;
    size_t word_count;
    c2s_interface *interface;
    uint32_t *buffer_flags; // by buffer: the c2s_access_flag bits of all its accesses
    uint64_t access_count;  // over all buffers
    uint32_t *guard_kinds;  // by variant: a bit for each c2s_guard_kind among its guards
    // By axis: where a launch may be cut, and the fewest work items that a group of any variant takes.
    uint32_t step[3], fewest_per_group[3];
    uint32_t loop_lengths[C2S_MOST_LOOP_LENGTHS], loop_length_count; // the arguments that can be specialized
    bool can_turn;                                                   // it has a C2S_ARGUMENT_TURN
    bool has_loops; // without any, each work item is quick and makes each access once at most
};

void module_drop_reference(c2s_module *module);

// ---- adapt.c

// Fails, naming the reason, unless the device has every feature and limit that the module needs.
c2s_status adapt_check(const c2s_module *module, const Adapter *adapter, c2s_error *error);
// By how much the device divides every variant's group on axis 0: 1 or 2.
uint32_t adapt_group_divisor(const c2s_interface *interface, const Adapter *adapter);
// Returns the module with the floating-point modes and groups that suit the device, to release with free(); or NULL.
uint32_t *adapt_module(const c2s_module *module, const Adapter *adapter, size_t *word_count);

// ---- Walking the instructions, which have been checked to lie within the module

enum { SPIRV_HEADER_WORDS = 5 };

static inline uint32_t instruction_opcode(const uint32_t *instruction) { return instruction[0] & 0xFFFF; }
static inline uint32_t instruction_length(const uint32_t *instruction) { return instruction[0] >> 16; }

static inline const uint32_t *module_first(const c2s_module *module) { return module->words + SPIRV_HEADER_WORDS; }
static inline const uint32_t *module_end(const c2s_module *module) { return module->words + module->word_count; }

// ---- fences.c

// Makes every atomic operation relaxed. `words` has room for four more.
void fences_remove(uint32_t *words, size_t *word_count);
// Takes out the barriers of subgroups, and if asked, those of memory alone.
void fences_remove_barriers(uint32_t *words, size_t *word_count, bool with_fences);
