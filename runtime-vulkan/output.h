#pragma once

#include "runtime-vulkan/device.h"

// Gives the address of the device's c2s_output, for a dispatch in the open batch. Needs the lock, and keeps it.
c2s_status output_prepare(c2s_device *device, uint64_t *address, c2s_error *error);
