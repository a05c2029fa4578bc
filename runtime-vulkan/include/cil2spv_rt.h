// Runs cil2spv modules on Vulkan devices. docs/c-api.md has an example.
//
// Every function may be called from any thread. Handles may be released in any order, also while work that uses them
// is queued; releasing NULL does nothing. A function that can fail returns a status and, unless `error` is NULL, fills
// it in; it leaves `error` alone on success. Sizes and offsets are in bytes. Axis 0 is the kernel's last index.
#ifndef CIL2SPV_RT_H
#define CIL2SPV_RT_H

#include "cil2spv_interface.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32) && defined(C2S_EXPORTS)
#define C2S_API __declspec(dllexport)
#elif defined(_WIN32)
#define C2S_API __declspec(dllimport)
#elif defined(__GNUC__)
#define C2S_API __attribute__((visibility("default")))
#else
#define C2S_API
#endif

typedef struct c2s_context c2s_context;
typedef struct c2s_device c2s_device;
typedef struct c2s_memory c2s_memory; // a buffer on a device
typedef struct c2s_module c2s_module;
typedef struct c2s_download c2s_download;

// ---- Failures

typedef enum c2s_status {
    C2S_OK,
    C2S_FAULT,             // a kernel threw: c2s_error says which, and where
    C2S_CANCELLED,         // the progress function stopped the launch
    C2S_ERROR_ARGUMENT,    // the call is wrong, and nothing was done
    C2S_ERROR_MODULE,      // the module is damaged, of another format version, or no cil2spv module
    C2S_ERROR_UNSUPPORTED, // the device lacks a feature, the kernel exceeds a limit, or the driver cut a loop short
    C2S_ERROR_MEMORY,      // the host or the device is out of memory
    C2S_ERROR_DEVICE_LOST, // every later call on this device fails too; open it again
    C2S_ERROR_DRIVER,      // any other failure of Vulkan
} c2s_status;

typedef struct c2s_error {
    uint32_t status;
    // These four are set with C2S_FAULT:
    uint32_t site;            // the interface's sites[site - 1]
    const c2s_module *module; // only compare it, unless you know that it has not been released
    uint64_t tag;             // from the launch
    int64_t index[3];         // of the work item, by axis
    // Set by c2s_device_launch. While it is 0, the launch has left its data alone and may be tried again.
    uint32_t has_changed_data;
    char message[972]; // UTF-8, zero-terminated
} c2s_error;

// ---- Devices

typedef enum c2s_device_kind {
    C2S_DEVICE_DISCRETE,
    C2S_DEVICE_INTEGRATED,
    C2S_DEVICE_OTHER,
    C2S_DEVICE_SOFTWARE,
} c2s_device_kind;

typedef struct c2s_device_info {
    char name[256], driver[256];
    uint64_t memory_size, max_buffer_size;
    uint32_t kind;
    uint32_t features, traits; // bit n stands for c2s_feature or c2s_trait n
    uint32_t max_group_size, max_shared_size, subgroup_size;
} c2s_device_info;

// Finds the devices that can run kernels, best first and software last. Without a loader or a driver there are none.
C2S_API c2s_status c2s_context_create(c2s_context **context, c2s_error *error);
C2S_API void c2s_context_release(c2s_context *context);
C2S_API uint32_t c2s_context_device_count(const c2s_context *context);
// NULL if there is no such device. Valid as long as the context.
C2S_API const c2s_device_info *c2s_context_device_info(const c2s_context *context, uint32_t index);

// Zeros give the defaults.
typedef struct c2s_device_options {
    uint64_t memory_limit;       // use no more device memory than this
    const char *cache_directory; // for built pipelines; NULL is the user's cache directory, and "" is none
} c2s_device_options;

// Each call gives a device of its own, with one queue that works in order. `options` may be NULL.
C2S_API c2s_status c2s_device_open(c2s_context *context, uint32_t index, const c2s_device_options *options,
                                   c2s_device **device, c2s_error *error);
C2S_API void c2s_device_release(c2s_device *device);

// ---- Waiting
//
// The fault of a queued launch is kept until a wait reports it. Such a wait reports the earliest fault that it covers,
// and drops the others that it covers. A wait on a buffer (a download, or a launch that waits) covers the launches
// that used the buffer, and those whose results went into it. No wait holds up other threads.

// Waits for all queued work, and covers every launch.
C2S_API c2s_status c2s_device_synchronize(c2s_device *device, c2s_error *error);
// Names the present end of the queue, without waiting.
C2S_API uint64_t c2s_device_mark(c2s_device *device);
// As c2s_device_synchronize, for the work before a mark.
C2S_API c2s_status c2s_device_wait(c2s_device *device, uint64_t mark, c2s_error *error);

// ---- Buffers

typedef enum c2s_memory_flag {
    C2S_MEMORY_SHARED = 1,      // the host addresses it too; whatever uses it has finished when the call returns
    C2S_MEMORY_OVERWRITTEN = 2, // not zeroed: the caller writes all of it before anything reads it
} c2s_memory_flag;

// The buffer is zeroed and aligned to 256 bytes. `size` may be 0.
C2S_API c2s_status c2s_memory_create(c2s_device *device, uint64_t size, uint32_t flags, c2s_memory **memory,
                                     c2s_error *error);
C2S_API void c2s_memory_release(c2s_memory *memory);
C2S_API uint64_t c2s_memory_address(const c2s_memory *memory); // as kernels see it
C2S_API void *c2s_memory_host(const c2s_memory *memory);       // NULL unless it is shared

// These three are queued, and have read `from` or `pattern` when they return. A copy's ranges may overlap. A fill's
// `size` is a multiple of `pattern_size`.
C2S_API c2s_status c2s_memory_upload(c2s_memory *to, uint64_t offset, const void *from, uint64_t size,
                                     c2s_error *error);
C2S_API c2s_status c2s_memory_copy(c2s_memory *to, uint64_t to_offset, c2s_memory *from, uint64_t from_offset,
                                   uint64_t size, c2s_error *error);
C2S_API c2s_status c2s_memory_fill(c2s_memory *to, uint64_t offset, uint64_t size, const void *pattern,
                                   uint32_t pattern_size, c2s_error *error);
// Waits for the buffer.
C2S_API c2s_status c2s_memory_download(c2s_memory *from, uint64_t offset, void *to, uint64_t size, c2s_error *error);

// A download in two steps. The first takes its place in the queue and returns at once. The second waits, on any
// thread, and always releases the download; `to` may be NULL to discard it.
C2S_API c2s_status c2s_download_begin(c2s_memory *from, uint64_t offset, uint64_t size, c2s_download **download,
                                      c2s_error *error);
C2S_API c2s_status c2s_download_finish(c2s_download *download, void *to, c2s_error *error);

// ---- Modules

// Copies and checks a .spv file's bytes. A module serves any device, and is built for each at its first launch there.
C2S_API c2s_status c2s_module_load(const void *bytes, size_t size, c2s_module **module, c2s_error *error);
C2S_API void c2s_module_release(c2s_module *module);
C2S_API const c2s_interface *c2s_module_interface(const c2s_module *module); // valid as long as the module

// ---- Launches

// `size` bytes, from `offset` on, of either a buffer or host memory. All zeros is an empty span.
typedef struct c2s_span {
    c2s_memory *memory;
    void *host;
    uint64_t offset, size;
} c2s_span;

// Called on the launching thread after each part of a launch. A result other than 0 cancels the remaining parts.
typedef int32_t (*c2s_progress)(void *context, double fraction);

typedef struct c2s_launch {
    c2s_module *module;
    int64_t first[3];      // by axis; axes beyond the kernel's rank are ignored
    uint64_t extent[3];    // by axis
    const void *arguments; // the interface's `block_size` bytes, with the caller's kinds filled in
    // One for each of the interface's buffers. Any more are buffers that the kernel may read and write by address.
    const c2s_span *spans;
    uint64_t span_count;
    uint64_t tag; // any value: it comes back with a fault or a profile
    // Unless `share_count` is 0, runs only so many indices of the slowest axis, after skipping `share_start`.
    uint64_t share_start, share_count;
    c2s_progress progress; // may be NULL
    void *progress_context;
} c2s_launch;

// A launch with host memory, a shared buffer or a progress function has finished when it returns, and reports its own
// fault to its caller alone. Any other is queued.
C2S_API c2s_status c2s_device_launch(c2s_device *device, const c2s_launch *launch, c2s_error *error);

// Returns 1 if two devices can run the launch at once and give one device's results, the first taking `share_count`
// indices of the slowest axis and the second the rest; else 0. That takes host memory alone, of which neither share
// writes what the other touches.
C2S_API int32_t c2s_launch_can_split(const c2s_launch *launch, uint64_t share_count);

// The bytes of one of the interface's buffers that the launch can touch lie from `*start` to `*end`, which may be far
// beyond the buffer's end. The launch's spans and reference arguments are not read.
C2S_API void c2s_launch_reach(const c2s_launch *launch, uint32_t buffer, uint64_t *start, uint64_t *end);

// A kernel's parameter, or with a `name`, a field or a variable that it captures. Use the macros below.
typedef struct c2s_parameter {
    const char *name;
    c2s_span span;   // the elements, or the bytes of a value
    uint64_t length; // in elements
} c2s_parameter;

#define C2S_VALUE(Type, value) .span = {NULL, &(Type){value}, 0, sizeof(Type)}
#define C2S_ARRAY(elements, count)                                                                                     \
    .span = {NULL, (void *)(elements), 0, (count) * sizeof *(elements)}, .length = (count)
#define C2S_BUFFER(Type, memory, count) .span = {(memory), NULL, 0, (count) * sizeof(Type)}, .length = (count)

// Launches a kernel from index 0, and builds its argument block. `extents` has one entry for each index, in the order
// of the kernel's parameters, as do the parameters without a name:
//
//     c2s_parameter parameters[] = {{C2S_VALUE(float, 2)}, {C2S_ARRAY(x, n)}, {C2S_BUFFER(float, y, n)}};
//     c2s_device_call(device, saxpy, &n, parameters, 3, &error);
C2S_API c2s_status c2s_device_call(c2s_device *device, c2s_module *module, const uint64_t *extents,
                                   const c2s_parameter *parameters, uint32_t parameter_count, c2s_error *error);

// ---- Output

// Waits for the launches that print, without reporting their faults, and takes what they have printed since the last
// call. `*output` lies in `*memory`, which the caller releases. Both are NULL if there was no such launch.
C2S_API c2s_status c2s_device_take_output(c2s_device *device, c2s_memory **memory, const c2s_output **output,
                                          c2s_error *error);

// ---- Measuring

// Totals since the device was opened, but for `memory_held`.
typedef struct c2s_counters {
    uint64_t uploaded, downloaded; // bytes of the caller's data
    uint64_t launches, dispatches, barriers, submissions;
    uint64_t memory_held; // bytes of device memory, the pool included
    // Dispatches of a variant that has any guard; that merges work items; that needs aligned buffers.
    uint64_t guarded_dispatches, merged_dispatches, aligned_dispatches;
    uint64_t specialized_dispatches; // of a pipeline that was built for the lengths of their loops
    uint64_t setup_nanoseconds;      // spent on what later launches reuse: pipelines, and memory for the pool
} c2s_counters;

C2S_API void c2s_device_counters(c2s_device *device, c2s_counters *counters);

// What one module's launches with one tag have cost since the last reading.
typedef struct c2s_profile {
    const c2s_module *module; // only compare it, unless you know that it has not been released
    uint64_t tag, launches;
    uint64_t device_nanoseconds, transfer_nanoseconds; // by the device's clock; the host's time spent copying
    uint64_t uploaded, downloaded;
} c2s_profile;

// Profiling starts off. It keeps launches from overlapping.
C2S_API void c2s_device_set_profiling(c2s_device *device, int32_t enabled);
// Takes up to `capacity` profiles of finished work, without waiting, and returns how many.
C2S_API uint32_t c2s_device_take_profiles(c2s_device *device, c2s_profile *profiles, uint32_t capacity);

#ifdef __cplusplus
}
#endif
#endif
