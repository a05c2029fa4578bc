// Loads modules. This needs no device, so a host can read a kernel's interface on any machine.
#include "runtime-vulkan/module.h"
#include "support/interface.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

static bool has_entry_point(const c2s_module *module, const char *name) {
    size_t size = strlen(name) + 1;
    for (const uint32_t *at = module_first(module); at < module_end(module); at += instruction_length(at))
        if (instruction_opcode(at) == SpvOpEntryPoint && 4 * instruction_length(at) >= 12 + size &&
            !memcmp(at + 3, name, size))
            return true;
    return false;
}

static bool has_loops(const c2s_module *module) {
    for (const uint32_t *at = module_first(module); at < module_end(module); at += instruction_length(at))
        if (instruction_opcode(at) == SpvOpLoopMerge) return true;
    return false;
}

static void find_loop_lengths(c2s_module *module) {
    for (const uint32_t *at = module_first(module); at < module_end(module); at += instruction_length(at)) {
        if (instruction_opcode(at) != SpvOpDecorate || instruction_length(at) != 4 || at[2] != SpvDecorationSpecId)
            continue;
        if (at[3] >= C2S_LOOP_LENGTH_ID && at[3] - C2S_LOOP_LENGTH_ID < module->interface->argument_count &&
            module->loop_length_count < C2S_MOST_LOOP_LENGTHS)
            module->loop_lengths[module->loop_length_count++] = at[3] - C2S_LOOP_LENGTH_ID;
    }
}

static void measure_groups(c2s_module *module) {
    const c2s_interface *interface = module->interface;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t step = interface->variants[interface->variant_count - 1].items_per_group[axis];
        uint32_t fewest = step;
        for (uint32_t i = 0; i < interface->variant_count; i++) {
            uint32_t items = interface->variants[i].items_per_group[axis];
            if (items < fewest) fewest = items;
            if (items > step && !(interface->flags & C2S_KERNEL_WHOLE_GROUPS)) step = items;
        }
        module->step[axis] = step;
        module->fewest_per_group[axis] = fewest;
    }
}

static c2s_status summarize_buffers(c2s_module *module, c2s_error *error) {
    const c2s_interface *interface = module->interface;
    module->buffer_flags = calloc((size_t)interface->buffer_count + 1, sizeof *module->buffer_flags);
    if (!module->buffer_flags) return FAIL_NO_HOST_MEMORY(error);
    for (uint32_t i = 0; i < interface->buffer_count; i++) {
        const c2s_buffer *buffer = &interface->buffers[i];
        module->access_count += buffer->access_count;
        for (uint32_t access = 0; access < buffer->access_count; access++)
            module->buffer_flags[i] |= interface->accesses[buffer->first_access + access].flags;
    }
    return C2S_OK;
}

static c2s_status summarize_variants(c2s_module *module, c2s_error *error) {
    const c2s_interface *interface = module->interface;
    module->guard_kinds = calloc((size_t)interface->variant_count + 1, sizeof *module->guard_kinds);
    if (!module->guard_kinds) return FAIL_NO_HOST_MEMORY(error);
    for (uint32_t i = 0; i < interface->variant_count; i++) {
        const c2s_variant *variant = &interface->variants[i];
        for (uint32_t guard = 0; guard < variant->guard_count; guard++)
            module->guard_kinds[i] |= 1U << interface->guards[variant->first_guard + guard].kind;
    }
    return C2S_OK;
}

static c2s_status read_module(c2s_module *module, const void *bytes, size_t size, c2s_error *error) {
    if (!size || size % 4)
        return FAIL(error, C2S_ERROR_MODULE, "the module cannot be loaded: it is truncated, or not SPIR-V");
    module->words = malloc(size);
    if (!module->words) return FAIL_NO_HOST_MEMORY(error);
    memcpy(module->words, bytes, size);
    module->word_count = size / 4;
    const char *reason = NULL;
    InterfaceResult result = interface_read(module->words, module->word_count, &module->interface, &reason);
    if (result == INTERFACE_NO_MEMORY) return FAIL_NO_HOST_MEMORY(error);
    if (result == INTERFACE_REFUSED) return FAIL(error, C2S_ERROR_MODULE, "the module cannot be loaded: %s", reason);
    for (uint32_t i = 0; i < module->interface->variant_count; i++) {
        const char *name = module->interface->variants[i].entry_point;
        if (!has_entry_point(module, name))
            return FAIL(error, C2S_ERROR_MODULE, "the module cannot be loaded: it has no entry point %s", name);
    }
    module->has_loops = has_loops(module);
    for (uint32_t i = 0; i < module->interface->argument_count; i++)
        module->can_turn |= module->interface->arguments[i].kind == C2S_ARGUMENT_TURN;
    find_loop_lengths(module);
    measure_groups(module);
    TRY(summarize_variants(module, error));
    return summarize_buffers(module, error);
}

static void destroy_module(c2s_module *module) {
    free(module->buffer_flags);
    free(module->guard_kinds);
    free(module->interface);
    free(module->words);
    free(module);
}

c2s_status c2s_module_load(const void *bytes, size_t size, c2s_module **module, c2s_error *error) {
    if (!module) return FAIL(error, C2S_ERROR_ARGUMENT, "there is no place for the module");
    *module = NULL;
    if (!bytes && size) return FAIL(error, C2S_ERROR_ARGUMENT, "the module's bytes are NULL");
    c2s_module *loaded = calloc(1, sizeof *loaded);
    if (!loaded) return FAIL_NO_HOST_MEMORY(error);
    loaded->references = 1;
    c2s_status status = read_module(loaded, bytes, size, error);
    if (status == C2S_OK)
        *module = loaded;
    else
        destroy_module(loaded);
    return status;
}

void module_drop_reference(c2s_module *module) {
    if (!--module->references) destroy_module(module);
}

void c2s_module_release(c2s_module *module) {
    if (!module) return;
    module->is_released = true;
    module_drop_reference(module);
}

const c2s_interface *c2s_module_interface(const c2s_module *module) { return module ? module->interface : NULL; }
