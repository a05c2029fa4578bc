// Fits a module to a device. A driver given a module that it does not support may do anything, so features and limits
// are checked here first. Floating-point modes are the exception: a module asks for the strict ones and gets those that
// the device has.
#include "runtime-vulkan/groups.h"
#include "runtime-vulkan/module.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

static c2s_status check_needs(const c2s_interface *interface, const c2s_device_info *info, c2s_error *error) {
    static const char *const names[C2S_FEATURE_COUNT] = {
        [C2S_FEATURE_FLOAT64] = "Float64 (double)",
        [C2S_FEATURE_STORAGE8] = "8-bit storage",
        [C2S_FEATURE_STORAGE16] = "16-bit storage",
        [C2S_FEATURE_ATOMICS64] = "64-bit atomics",
        [C2S_FEATURE_SHARED_ATOMICS64] = "64-bit atomics on shared memory",
        [C2S_FEATURE_SUBGROUPS] = "subgroup operations",
        [C2S_FEATURE_MEMORY_MODEL] = "the Vulkan memory model",
    };
    for (uint32_t i = 0; i < interface->need_count; i++) {
        const c2s_need *need = &interface->needs[i];
        if (info->features >> need->feature & 1) continue;
        if (!need->line)
            return FAIL(error, C2S_ERROR_UNSUPPORTED, "kernel %s needs %s, which %s lacks", interface->name,
                        names[need->feature], info->name);
        return FAIL(error, C2S_ERROR_UNSUPPORTED, "kernel %s needs %s at %s:%u, which %s lacks", interface->name,
                    names[need->feature], need->file, need->line, info->name);
    }
    return C2S_OK;
}

// The Vulkan feature that a capability needs, if the device lacks it.
static const char *find_missing_feature(const Adapter *adapter, uint32_t capability) {
#define FEATURE(group, name) (adapter->group.name ? NULL : #name)
#define SUBGROUP(name)                                                                                                 \
    (adapter->properties11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_##name##_BIT                              \
         ? NULL                                                                                                        \
         : "the subgroup operations " #name)
    switch (capability) {
    case SpvCapabilityFloat64: return FEATURE(features, shaderFloat64);
    case SpvCapabilityFloat16: return FEATURE(features12, shaderFloat16);
    case SpvCapabilityInt16: return FEATURE(features, shaderInt16);
    case SpvCapabilityInt8: return FEATURE(features12, shaderInt8);
    case SpvCapabilityInt64Atomics: return FEATURE(features12, shaderBufferInt64Atomics);
    case SpvCapabilityStorageBuffer8BitAccess: return FEATURE(features12, storageBuffer8BitAccess);
    case SpvCapabilityStorageBuffer16BitAccess: return FEATURE(features11, storageBuffer16BitAccess);
    case SpvCapabilityStoragePushConstant8: return FEATURE(features12, storagePushConstant8);
    case SpvCapabilityStoragePushConstant16: return FEATURE(features11, storagePushConstant16);
    case SpvCapabilityVulkanMemoryModel: return FEATURE(features12, vulkanMemoryModelDeviceScope);
    case SpvCapabilityGroupNonUniformVote: return SUBGROUP(VOTE);
    case SpvCapabilityGroupNonUniformArithmetic: return SUBGROUP(ARITHMETIC);
    case SpvCapabilityGroupNonUniformBallot: return SUBGROUP(BALLOT);
    case SpvCapabilityGroupNonUniformShuffle: return SUBGROUP(SHUFFLE);
    case SpvCapabilityGroupNonUniformShuffleRelative: return SUBGROUP(SHUFFLE_RELATIVE);
    default: return NULL;
    }
}

static bool is_capability(const uint32_t *instruction) {
    return instruction_opcode(instruction) == SpvOpCapability && instruction_length(instruction) == 2;
}

uint32_t adapt_group_divisor(const c2s_interface *interface, const Adapter *adapter) {
    if (!(interface->flags & C2S_KERNEL_LOOSE_GROUPS)) return 1;
    const uint32_t *size = interface->variants[0].group_size;
    uint32_t widest = (uint32_t)smaller(adapter->properties.limits.maxComputeWorkGroupSize[0],
                                        adapter->info.max_group_size / size[1] / size[2]);
    uint32_t divisor = 1;
    while (size[0] / divisor > widest && size[0] / divisor % 2 == 0) divisor *= 2;
    return divisor;
}

static c2s_status check_limits(const c2s_interface *interface, const Adapter *adapter, c2s_error *error) {
    const c2s_device_info *info = &adapter->info;
    const uint32_t *most = adapter->properties.limits.maxComputeWorkGroupSize;
    if (interface->shared_size > info->max_shared_size)
        return FAIL(error, C2S_ERROR_UNSUPPORTED, "kernel %s needs %u bytes of shared memory, and %s has %u",
                    interface->name, interface->shared_size, info->name, info->max_shared_size);
    for (uint32_t i = 0; i < interface->variant_count; i++) {
        const uint32_t *wanted = interface->variants[i].group_size;
        const uint32_t size[3] = {wanted[0] / adapt_group_divisor(interface, adapter), wanted[1], wanted[2]};
        if (size[0] > most[0] || size[1] > most[1] || size[2] > most[2] ||
            (uint64_t)size[0] * size[1] * size[2] > info->max_group_size)
            return FAIL(error, C2S_ERROR_UNSUPPORTED,
                        "kernel %s has a group size of %u x %u x %u, and %s allows %u x %u x %u, with %u in all",
                        interface->name, size[2], size[1], size[0], info->name, most[2], most[1], most[0],
                        info->max_group_size);
    }
    return C2S_OK;
}

c2s_status adapt_check(const c2s_module *module, const Adapter *adapter, c2s_error *error) {
    TRY(check_needs(module->interface, &adapter->info, error));
    for (const uint32_t *at = module_first(module); at < module_end(module) && is_capability(at); at += 2) {
        const char *missing = find_missing_feature(adapter, at[1]);
        if (missing)
            return FAIL(error, C2S_ERROR_UNSUPPORTED, "kernel %s needs %s, which %s lacks", module->interface->name,
                        missing, adapter->info.name);
    }
    return check_limits(module->interface, adapter, error);
}

// ---- Floating-point modes

// Each mask has the widths (16, 32, 64) for which the device offers the mode.
typedef struct FloatModes {
    uint32_t special_values, nearest_even, subnormals;
    bool halves_keep_subnormals;
} FloatModes;

#define WIDTHS(properties, name)                                                                                       \
    (16 * (properties)->name##16 | 32 * (properties)->name##32 | 64 * (properties)->name##64)

static bool is_float_mode(const uint32_t *instruction, SpvExecutionMode mode) {
    return instruction_opcode(instruction) == SpvOpExecutionMode && instruction_length(instruction) == 4 &&
           instruction[2] == mode;
}

// DenormPreserve is always dropped here, and added again where it belongs.
static bool keeps(const FloatModes *modes, const uint32_t *instruction) {
    if (is_float_mode(instruction, SpvExecutionModeSignedZeroInfNanPreserve))
        return modes->special_values & instruction[3];
    if (is_float_mode(instruction, SpvExecutionModeRoundingModeRTE)) return modes->nearest_even & instruction[3];
    if (!is_capability(instruction)) return !is_float_mode(instruction, SpvExecutionModeDenormPreserve);
    if (instruction[1] == SpvCapabilitySignedZeroInfNanPreserve) return modes->special_values;
    if (instruction[1] == SpvCapabilityRoundingModeRTE) return modes->nearest_even;
    return instruction[1] != SpvCapabilityDenormPreserve;
}

// A strict module asks for SignedZeroInfNanPreserve for each entry point and width, so DenormPreserve follows it.
static uint32_t *add_subnormals(const FloatModes *modes, const uint32_t *instruction, uint32_t *next) {
    bool is_mode = is_float_mode(instruction, SpvExecutionModeSignedZeroInfNanPreserve);
    uint32_t width = !is_mode ? 0 : instruction[3] == 32 && modes->halves_keep_subnormals ? 16 : instruction[3];
    bool is_its_capability =
        is_capability(instruction) && instruction[1] == SpvCapabilitySignedZeroInfNanPreserve && modes->subnormals;
    if (!(modes->subnormals & width) && !is_its_capability) return next;
    memcpy(next, instruction, 4 * instruction_length(instruction));
    if (is_mode) {
        next[2] = SpvExecutionModeDenormPreserve;
        next[3] = width;
    } else {
        next[1] = SpvCapabilityDenormPreserve;
    }
    return next + instruction_length(instruction);
}

static bool is_group_size(const uint32_t *instruction) {
    return instruction_opcode(instruction) == SpvOpExecutionMode && instruction_length(instruction) == 6 &&
           instruction[2] == SpvExecutionModeLocalSize;
}

uint32_t *adapt_module(const c2s_module *module, const Adapter *adapter, size_t *word_count) {
    const VkPhysicalDeviceVulkan12Properties *properties = &adapter->properties12;
    FloatModes modes = {
        .special_values = WIDTHS(properties, shaderSignedZeroInfNanPreserveFloat),
        .nearest_even = WIDTHS(properties, shaderRoundingModeRTEFloat),
        .subnormals =
            module->interface->flags & C2S_KERNEL_FAST_MATH ? 0 : WIDTHS(properties, shaderDenormPreserveFloat),
        .halves_keep_subnormals = quirks_halves_keep_subnormals(properties),
    };
    uint32_t *words = malloc(2 * module->word_count * sizeof *words);
    if (!words) return NULL;
    memcpy(words, module->words, SPIRV_HEADER_WORDS * sizeof *words);
    uint32_t *next = words + SPIRV_HEADER_WORDS;
    for (const uint32_t *at = module_first(module); at < module_end(module); at += instruction_length(at)) {
        if (keeps(&modes, at)) {
            memcpy(next, at, 4 * instruction_length(at));
            if (is_group_size(at)) next[3] /= adapt_group_divisor(module->interface, adapter);
            next += instruction_length(at);
        }
        next = add_subnormals(&modes, at, next);
    }
    *word_count = (size_t)(next - words);
    groups_remove_float_adds(adapter, words, word_count);
    bool is_old = adapter->info.traits >> C2S_TRAIT_CUTS_LOOPS & 1;
    if (is_old) fences_remove(words, word_count);
    if (adapter->info.traits >> C2S_TRAIT_LAVAPIPE & 1) fences_remove_barriers(words, word_count, is_old);
    return words;
}
