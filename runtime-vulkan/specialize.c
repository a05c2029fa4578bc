// A kernel whose inner loops are short runs up to twice as fast if the driver knows their lengths. That takes a
// pipeline for each set of lengths, so one is built only after launches with that set have taken several times as long
// as a build.
#include "runtime-vulkan/job.h"

#include <string.h>

enum { LONGEST_SHORT_LOOP = 64, TIME_PER_BUILD_TIME = 4 };

// Returns whether any length is short. The others stay 0, and so remain arguments.
static bool read_lengths(const Job *job, Specialization *wanted) {
    bool found = false;
    for (uint32_t i = 0; i < job->module->loop_length_count; i++) {
        const c2s_argument *argument = &job->interface->arguments[job->module->loop_lengths[i]];
        uint64_t length = 0;
        memcpy(&length, job->block + argument->offset, argument->size);
        wanted->lengths[i] = length <= LONGEST_SHORT_LOOP ? (uint32_t)length : 0;
        found |= wanted->lengths[i] != 0;
    }
    return found;
}

// A new set takes the place of the unbuilt one that has run least. NULL once all places are built.
static Specialized *find_place(Pipelines *pipelines, const Specialization *wanted) {
    Specialized *least = NULL;
    for (Specialized *place = pipelines->specialized; place < pipelines->specialized + MOST_SPECIALIZED; place++) {
        if (!memcmp(&place->key, wanted, sizeof *wanted)) return place;
        if (!place->is_taken && (!least || place->time < least->time)) least = place;
    }
    if (least) *least = (Specialized){.key = *wanted};
    return least;
}

VkPipeline specialize_choose(Job *job, const Box *box, uint32_t variant) {
    Pipelines *pipelines = job->pipelines;
    Specialization wanted = {.variant = variant};
    Specialized *place = read_lengths(job, &wanted) ? find_place(pipelines, &wanted) : NULL;
    if (place && !place->is_taken) {
        // A faster kernel gains nothing while it waits for the bus.
        double time_per_item = pipelines->time_per_item - job->transfer_time_per_item;
        if (time_per_item > 0) place->time += time_per_item * box_volume(box);
        double wait = job->device->time_before_specializing;
        place->is_taken =
            wait == 0 || (place->time > wait && place->time > TIME_PER_BUILD_TIME * pipelines->build_time);
        // If the build fails, the variant's own pipeline goes on serving.
        if (place->is_taken) (void)pipelines_create(job->device, pipelines, &wanted, &place->pipeline);
    }
    if (!place || !place->pipeline) return pipelines->variants[variant];
    job->device->counters.specialized_dispatches++;
    return place->pipeline;
}
