#include "runtime-vulkan/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(c2s_error *error, c2s_status status, const char *format, ...) {
    if (!error) return;
    memset(error, 0, offsetof(c2s_error, message));
    error->status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

static const char *describe_result(VkResult result) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of device memory";
    case VK_ERROR_TOO_MANY_OBJECTS: return "the driver has too many objects";
    case VK_ERROR_DEVICE_LOST: return "the device was lost";
    default: return "the driver failed";
    }
}

void error_describe_vulkan(c2s_error *error, c2s_status status, VkResult result, const char *action) {
    error_format(error, status, "could not %s: %s (VkResult %d)", action, describe_result(result), (int)result);
}
