// Checks on buffers that transfers and launches share.
#pragma once

#include "runtime-vulkan/device.h"

c2s_status memory_check_range(const c2s_memory *memory, uint64_t offset, uint64_t size, c2s_error *error);
