// Builds a launch from a C program's parameters, by following the interface's paths. It uses only the public API.
#include "runtime-vulkan/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct Call {
    const c2s_interface *interface;
    const c2s_parameter *parameters;
    uint32_t parameter_count;
    c2s_span *spans;
    uint8_t *block;
} Call;

static const c2s_parameter *find_parameter(const Call *call, const c2s_path *path) {
    uint32_t position = 0;
    for (uint32_t i = 0; i < call->parameter_count; i++) {
        const c2s_parameter *parameter = &call->parameters[i];
        if (parameter->name ? !strcmp(parameter->name, path->name)
                            : path->kind == C2S_PATH_PARAMETER && position++ == path->position)
            return parameter;
    }
    return NULL;
}

static c2s_status fail_missing(const Call *call, const c2s_path *path, c2s_error *error) {
    return FAIL(error, C2S_ERROR_ARGUMENT, "kernel %s needs a parameter for %s, of type %s", call->interface->name,
                path->name, path->type);
}

static c2s_status fail_too_rich(const Call *call, c2s_error *error) {
    return FAIL(error, C2S_ERROR_ARGUMENT,
                "kernel %s uses objects or arrays of several dimensions; launch it with c2s_device_launch",
                call->interface->name);
}

static c2s_status fill_span(const Call *call, uint32_t index, c2s_error *error) {
    const c2s_buffer *buffer = &call->interface->buffers[index];
    if (buffer->kind != C2S_BUFFER_ELEMENTS && buffer->kind != C2S_BUFFER_VARIABLE) return fail_too_rich(call, error);
    const c2s_path *path = &call->interface->paths[buffer->path];
    const c2s_parameter *parameter = find_parameter(call, path);
    if (!parameter) return fail_missing(call, path, error);
    uint64_t size = 0;
    if (__builtin_mul_overflow(buffer->kind == C2S_BUFFER_VARIABLE ? 1 : parameter->length, buffer->element_size,
                               &size) ||
        size != parameter->span.size)
        return FAIL(error, C2S_ERROR_ARGUMENT, "%s of kernel %s needs elements of %u bytes", path->name,
                    call->interface->name, buffer->element_size);
    call->spans[index] = parameter->span;
    return C2S_OK;
}

static c2s_status fill_value(const Call *call, const c2s_argument *argument, const c2s_span *value, c2s_error *error) {
    const c2s_path *path = &call->interface->paths[argument->source];
    if (!value->host || (path->size && value->size != path->size) ||
        (uint64_t)argument->detail + argument->size > value->size)
        return FAIL(error, C2S_ERROR_ARGUMENT, "%s of kernel %s needs a value of type %s", path->name,
                    call->interface->name, path->type);
    memcpy(call->block + argument->offset, (const char *)value->host + value->offset + argument->detail,
           argument->size);
    return C2S_OK;
}

static c2s_status fill_argument(const Call *call, const c2s_argument *argument, c2s_error *error) {
    if (argument->kind >= C2S_ARGUMENT_ADDRESS) return C2S_OK;
    const c2s_path *path = &call->interface->paths[argument->source];
    const c2s_parameter *parameter = find_parameter(call, path);
    // A closure or an object that only leads to named fields has no parameter of its own.
    if (argument->kind == C2S_ARGUMENT_PRESENT) {
        call->block[argument->offset] = !parameter || parameter->span.host || parameter->span.memory;
        return C2S_OK;
    }
    bool is_value = argument->kind == C2S_ARGUMENT_VALUE || argument->kind == C2S_ARGUMENT_SEED;
    if (!is_value && argument->kind != C2S_ARGUMENT_LENGTH) return fail_too_rich(call, error);
    if (!parameter) return fail_missing(call, path, error);
    if (is_value) return fill_value(call, argument, &parameter->span, error);
    if (argument->size < 8 && parameter->length >> (8 * argument->size - 1))
        return FAIL(error, C2S_ERROR_ARGUMENT, "%s of kernel %s has too many elements for its type", path->name,
                    call->interface->name);
    memcpy(call->block + argument->offset, &parameter->length, argument->size);
    return C2S_OK;
}

static c2s_status fill_call(const Call *call, c2s_error *error) {
    if (!call->spans || !call->block) return FAIL_NO_HOST_MEMORY(error);
    for (uint32_t i = 0; i < call->interface->buffer_count; i++) TRY(fill_span(call, i, error));
    for (uint32_t i = 0; i < call->interface->argument_count; i++)
        TRY(fill_argument(call, &call->interface->arguments[i], error));
    return C2S_OK;
}

c2s_status c2s_device_call(c2s_device *device, c2s_module *module, const uint64_t *extents,
                           const c2s_parameter *parameters, uint32_t parameter_count, c2s_error *error) {
    if (!module || !extents || (parameter_count && !parameters))
        return FAIL(error, C2S_ERROR_ARGUMENT, "the module, the extents or the parameters are NULL");
    const c2s_interface *interface = c2s_module_interface(module);
    Call call = {interface, parameters, parameter_count, calloc((size_t)interface->buffer_count + 1, sizeof(c2s_span)),
                 calloc((size_t)interface->block_size + 1, 1)};
    c2s_launch launch = {
        .module = module, .arguments = call.block, .spans = call.spans, .span_count = interface->buffer_count};
    for (uint32_t axis = 0; axis < interface->rank; axis++) launch.extent[axis] = extents[interface->rank - 1 - axis];
    c2s_status status = fill_call(&call, error);
    if (status == C2S_OK) status = c2s_device_launch(device, &launch, error);
    free(call.spans);
    free(call.block);
    return status;
}
