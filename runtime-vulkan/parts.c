// Cuts launches into parts, each submitted by itself, so that no submission lasts until a desktop's watchdog resets the
// device. A part's size follows the time that the kernel last took for each work item.
#include "runtime-vulkan/job.h"

#define PART_TIME (100 * MILLISECONDS)
#define ITEMS_WITHOUT_LOOPS (1024 * MIB)

enum { UNMEASURED_PARTS = 16 };

uint32_t parts_axis(const Job *job) { return job->box.count[2] > 1 ? 2 : job->box.count[1] > 1 ? 1 : 0; }

Box parts_cut(const Job *job, uint64_t skipped, uint64_t count) {
    uint32_t axis = parts_axis(job);
    Box part = job->box;
    part.first[axis] = (int64_t)((uint64_t)part.first[axis] + skipped);
    part.count[axis] = smaller(count, part.count[axis] - skipped);
    return part;
}

uint64_t parts_count_share(const Job *job, double share) {
    uint32_t axis = parts_axis(job);
    if (share >= 1) return job->box.count[axis];
    uint64_t step = job->module->step[axis];
    return smaller(round_up(larger((uint64_t)(share * (double)job->box.count[axis]), 1), step), job->box.count[axis]);
}

uint64_t parts_count_by_time(const Job *job) {
    double items = box_volume(&job->box);
    if (!job->module->has_loops) return parts_count_share(job, ITEMS_WITHOUT_LOOPS / items);
    double time = job->pipelines->time_per_item * items;
    double share = time > 0 ? PART_TIME / time : job->waits ? 0 : 1.0 / UNMEASURED_PARTS;
    double filling_share = (double)job->device->filling_items / items;
    return parts_count_share(job, share > filling_share ? share : filling_share);
}
