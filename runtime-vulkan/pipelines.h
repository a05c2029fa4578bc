// What a device holds for each module that it has run. These functions need the device's lock.
#pragma once

#include "runtime-vulkan/heap.h"
#include "runtime-vulkan/module.h"

enum { PIPELINE_BUCKETS = 256, MOST_SPECIALIZED = 8 };

typedef struct Specialization {
    uint32_t variant;
    uint32_t lengths[C2S_MOST_LOOP_LENGTHS]; // as the module lists them; 0 leaves one open
} Specialization;

typedef struct Specialized {
    Specialization key;
    double time;   // that launches have taken without it
    bool is_taken; // its build has begun
    VkPipeline pipeline;
} Specialized;

typedef struct Pipelines {
    struct Pipelines *next;
    c2s_module *module;
    Block *constants;       // NULL if the module has none
    uint32_t group_divisor; // from adapt_group_divisor
    uint64_t last_batch;
    double time_per_item; // of the last large dispatch that was timed; 0 before there is one
    uint32_t quick_dispatches;
    double build_time; // of the slowest so far
    Specialized specialized[MOST_SPECIALIZED];
    VkPipeline variants[]; // each built on first use
} Pipelines;

// The first use checks that the device can run the module. May drop the lock.
c2s_status pipelines_find(c2s_device *device, c2s_module *module, Pipelines **pipelines, c2s_error *error);
// Builds a pipeline, unless `*pipeline` has one by then. Drops the lock.
VkResult pipelines_create(c2s_device *device, Pipelines *pipelines, const Specialization *key, VkPipeline *pipeline);
// Makes sure that a variant is built. May drop the lock.
c2s_status pipelines_build(c2s_device *device, Pipelines *pipelines, uint32_t variant, c2s_error *error);
// Destroys those whose module has been released and whose launches have finished.
void pipelines_sweep(c2s_device *device);
void pipelines_destroy_all(c2s_device *device);

// ---- cache.c: built pipelines on disk. A missing, damaged or unwritable file only means building again.

// Returns what was stored under the key, to release with free(); or NULL.
void *cache_read(const char *directory, uint64_t key, size_t *size);
void cache_write(const char *directory, uint64_t key, const void *bytes, size_t size);
