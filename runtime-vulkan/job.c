// Checks a caller's launch against the kernel's interface, and sets up the memory that carrying it out needs.
#include "runtime-vulkan/job.h"
#include "runtime-vulkan/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct JobOverflow {
    struct JobOverflow *next;
    max_align_t bytes[];
} JobOverflow;

void *job_take(Job *job, size_t count, size_t size) {
    size_t bytes = 0;
    bool is_possible = !__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2;
    if (is_possible && bytes <= JOB_SPACE - job->space_used) {
        void *taken = job->space + job->space_used;
        job->space_used += round_up(bytes, alignof(max_align_t));
        return taken;
    }
    JobOverflow *overflow = is_possible ? malloc(sizeof *overflow + bytes) : NULL;
    if (!overflow) {
        job->is_out_of_memory = true;
        return NULL;
    }
    overflow->next = job->overflow;
    job->overflow = overflow;
    return overflow->bytes;
}

void job_finish(Job *job) {
    for (JobOverflow *overflow = job->overflow, *next = NULL; overflow; overflow = next) {
        next = overflow->next;
        free(overflow);
    }
}

Interval job_span_bytes(const Job *job, uint32_t span) {
    const c2s_span *given = &job->launch->spans[span];
    uint64_t start = (given->memory ? given->memory->block->address : (uintptr_t)given->host) + given->offset;
    return (Interval){start, start + given->size};
}

static c2s_status check_axis(const Job *job, uint32_t axis, c2s_error *error) {
    int64_t first = job->box.first[axis];
    uint64_t count = job->box.count[axis];
    int64_t last = 0;
    if (count && (__builtin_add_overflow(first, count - 1, &last) ||
                  (job->interface->index_sizes[axis] == 4 && (first < INT32_MIN || last > INT32_MAX))))
        return FAIL(error, C2S_ERROR_ARGUMENT,
                    "%" PRIu64 " work items from %" PRId64 " do not fit the index of kernel %s", count, first,
                    job->interface->name);
    if (job->interface->flags & C2S_KERNEL_WHOLE_GROUPS && count % job->module->step[axis])
        return FAIL(error, C2S_ERROR_ARGUMENT,
                    "kernel %s runs in whole groups, and %" PRIu64 " is no multiple of its group size %u",
                    job->interface->name, count, job->module->step[axis]);
    return C2S_OK;
}

static c2s_status find_box(Job *job, c2s_error *error) {
    const c2s_launch *launch = job->launch;
    job->box = (Box){.count = {1, 1, 1}};
    for (uint32_t axis = 0; axis < job->interface->rank; axis++) {
        job->box.first[axis] = launch->first[axis];
        job->box.count[axis] = launch->extent[axis];
        TRY(check_axis(job, axis, error));
    }
    return C2S_OK;
}

static c2s_status keep_share(Job *job, c2s_error *error) {
    const c2s_launch *launch = job->launch;
    uint32_t axis = job->interface->rank - 1;
    if (!launch->share_count) return C2S_OK;
    if (launch->share_start > launch->extent[axis] || launch->share_count > launch->extent[axis] - launch->share_start)
        return FAIL(error, C2S_ERROR_ARGUMENT, "the share lies outside the launch");
    if (job->interface->flags & C2S_KERNEL_WHOLE_GROUPS && launch->share_start % job->module->step[axis])
        return FAIL(error, C2S_ERROR_ARGUMENT, "the share starts within a group of kernel %s", job->interface->name);
    job->box.first[axis] = (int64_t)((uint64_t)job->box.first[axis] + launch->share_start);
    job->box.count[axis] = launch->share_count;
    return check_axis(job, axis, error);
}

static c2s_status take_span(Job *job, uint32_t index, c2s_error *error) {
    const c2s_span *span = &job->launch->spans[index];
    bool is_listed = index < job->interface->buffer_count;
    Interval bytes = job_span_bytes(job, index);
    job->addresses[index] = bytes.start;
    job->uses[index] = (Use){0};
    if (!span->memory) {
        if ((span->size && (!span->host || !is_listed)) || bytes.end < bytes.start)
            return FAIL(error, C2S_ERROR_ARGUMENT, "span %u of kernel %s has no memory that the kernel can use", index,
                        job->interface->name);
        job->has_host_memory |= span->host != NULL;
        return C2S_OK;
    }
    if (span->host) return FAIL(error, C2S_ERROR_ARGUMENT, "span %u has both a buffer and host memory", index);
    if (span->memory->device != job->device)
        return FAIL(error, C2S_ERROR_ARGUMENT, "a buffer of kernel %s belongs to another device", job->interface->name);
    TRY(memory_check_range(span->memory, span->offset, span->size, error));
    if (is_listed && span->size && bytes.start % job->interface->buffers[index].alignment)
        return FAIL(error, C2S_ERROR_ARGUMENT, "buffer %u of kernel %s must be aligned to %u bytes", index,
                    job->interface->name, job->interface->buffers[index].alignment);
    bool writes = !is_listed || job->module->buffer_flags[index] & C2S_ACCESS_WRITE;
    job->uses[index] = (Use){span->memory->block, {span->offset, span->offset + span->size}, writes};
    job->waits |= span->memory->is_shared;
    return C2S_OK;
}

// The host is little-endian, as are all that Vulkan runs on.
static void fill_launch_arguments(Job *job) {
    if (job->interface->block_size) memcpy(job->block, job->launch->arguments, job->interface->block_size);
    for (uint32_t i = 0; i < job->interface->argument_count; i++) {
        const c2s_argument *argument = &job->interface->arguments[i];
        if (argument->kind == C2S_ARGUMENT_ORIGIN)
            memcpy(job->block + argument->offset, &job->box.first[argument->source], argument->size);
        if (argument->kind == C2S_ARGUMENT_EXTENT)
            memcpy(job->block + argument->offset, &job->box.count[argument->source], argument->size);
    }
}

c2s_status job_start(Job *job, c2s_device *device, const c2s_launch *launch, c2s_error *error) {
    memset(job, 0, offsetof(Job, outcome.message));
    job->overflow = NULL;
    job->space_used = 0;
    job->is_out_of_memory = false;
    if (!launch || !launch->module) return FAIL(error, C2S_ERROR_ARGUMENT, "the launch or its module is NULL");
    const c2s_interface *interface = launch->module->interface;
    job->device = device;
    job->launch = launch;
    job->module = launch->module;
    job->interface = interface;
    job->cost = (c2s_profile){.module = launch->module, .tag = launch->tag, .launches = 1};
    if (launch->span_count < interface->buffer_count || launch->span_count >= C2S_NONE ||
        (launch->span_count && !launch->spans))
        return FAIL(error, C2S_ERROR_ARGUMENT, "kernel %s needs a span for each of its %u buffers", interface->name,
                    interface->buffer_count);
    if (interface->block_size && !launch->arguments)
        return FAIL(error, C2S_ERROR_ARGUMENT, "kernel %s needs an argument block", interface->name);

    job->block = JOB_ARRAY(job, uint8_t, interface->block_size);
    job->values = JOB_ARRAY(job, Bounds, interface->expression_count);
    job->addresses = JOB_ARRAY(job, uint64_t, launch->span_count);
    job->uses = JOB_ARRAY(job, Use, launch->span_count);
    if (job->is_out_of_memory) return FAIL_NO_HOST_MEMORY(error);
    for (uint32_t i = 0; i < launch->span_count; i++) TRY(take_span(job, i, error));
    job->waits |= job->has_host_memory || launch->progress;
    TRY(find_box(job, error));
    fill_launch_arguments(job);
    return keep_share(job, error);
}
