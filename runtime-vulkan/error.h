// Statuses and their messages. Wherever a function takes a c2s_error, it may be NULL.
#pragma once

#include "runtime-vulkan/include/cil2spv_rt.h"
#include "support/printf_like.h"

#include <stdbool.h>
#include <volk.h>

// Returns from the calling function unless the status is C2S_OK.
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        c2s_status tried_ = (call);                                                                                    \
        if (tried_ != C2S_OK) return tried_;                                                                           \
    } while (0)

// Fills in the error, and evaluates to the status.
#define FAIL(error, status, ...) (error_format((error), (status), __VA_ARGS__), (status))
#define FAIL_NO_HOST_MEMORY(error) FAIL(error, C2S_ERROR_MEMORY, "out of host memory")

void error_format(c2s_error *error, c2s_status status, const char *format, ...) PRINTF_LIKE(3, 4);
void error_describe_vulkan(c2s_error *error, c2s_status status, VkResult result, const char *action);

// `action` completes "could not ...".
static inline c2s_status error_from_vulkan(c2s_error *error, VkResult result, const char *action) {
    if (result == VK_SUCCESS) return C2S_OK;
    bool is_memory = result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
                     result == VK_ERROR_TOO_MANY_OBJECTS || result == VK_ERROR_MEMORY_MAP_FAILED;
    c2s_status status = result == VK_ERROR_DEVICE_LOST ? C2S_ERROR_DEVICE_LOST
                        : is_memory                    ? C2S_ERROR_MEMORY
                                                       : C2S_ERROR_DRIVER;
    error_describe_vulkan(error, status, result, action);
    return status;
}

// Hands a kept error to a caller.
static inline c2s_status error_report(c2s_error *error, const c2s_error *kept) {
    if (error) *error = *kept;
    return (c2s_status)kept->status;
}
