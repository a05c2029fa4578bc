// Cuts launches into parts, each submitted by itself, so that no submission lasts until a desktop's watchdog resets the
// device. A part's size follows the time that the kernel last took for each work item.
#include "runtime-vulkan/job.h"

#define PART_TIME (100 * MILLISECONDS)
#define LONGEST_PART_TIME (500 * MILLISECONDS)
#define LONGEST_DISPATCH_TIME (1000 * MILLISECONDS)
#define QUICK_TIME (2 * MILLISECONDS)
#define ITEMS_WITHOUT_LOOPS (1024 * MIB)
#define MOST_ITEMS (2048 * MIB) // a fault record numbers them in 32 bits

enum { UNMEASURED_FILLINGS = 16, THINNEST_FILLING = 32, SAMPLING_PERIOD = 16 };

static double greater(double a, double b) { return a > b ? a : b; }

uint32_t parts_axis(const Job *job) { return job->box.count[2] > 1 ? 2 : job->box.count[1] > 1 ? 1 : 0; }

// A part may need three blocks for each region.
uint64_t parts_most_bytes(const c2s_device *device) {
    return smaller(device->heap.limit / (4 * PARTS_AHEAD), device->adapter.info.max_buffer_size / 2);
}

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

static double fewest_items(const c2s_device *device) { return (double)device->filling_items / THINNEST_FILLING; }

static double choose_items(const Job *job) {
    double filling = (double)job->device->filling_items;
    double time_per_item = job->pipelines->time_per_item;
    if (!job->module->has_loops) return ITEMS_WITHOUT_LOOPS;
    // The time is known once the first part has run: at the latest when the queue is full.
    if (time_per_item == 0) return filling;
    // A part leaves some of the device idle only if filling it would take dangerously long.
    if (filling * time_per_item > LONGEST_PART_TIME)
        return greater(LONGEST_PART_TIME / time_per_item, fewest_items(job->device));
    return greater(PART_TIME / time_per_item, filling);
}

uint64_t parts_count_by_time(const Job *job) {
    return parts_count_share(job, choose_items(job) / box_volume(&job->box));
}

uint64_t parts_most_items(const Job *job) {
    double time_per_item = job->pipelines->time_per_item;
    if (!job->module->has_loops) return MOST_ITEMS;
    if (time_per_item == 0) return UNMEASURED_FILLINGS * job->device->filling_items;
    double items = greater(LONGEST_DISPATCH_TIME / time_per_item, 2 * fewest_items(job->device));
    return items < MOST_ITEMS ? (uint64_t)items : MOST_ITEMS;
}

static double guess_time(const Job *job, double items) {
    if (!job->module->has_loops) return items * PART_TIME / ITEMS_WITHOUT_LOOPS;
    if (job->pipelines->time_per_item > 0) return items * job->pipelines->time_per_item;
    return items * PART_TIME / (double)job->device->filling_items;
}

double parts_make_room(const Job *job, const Box *box) {
    const Batch *batch = job->device->queue.open;
    double time = guess_time(job, box_volume(box));
    if (batch && batch->expected_time > QUICK_TIME && batch->expected_time + time > PART_TIME)
        queue_submit(job->device);
    return time;
}

// Timing costs microseconds, and waits for the ferries. So a kernel that has been quick, or has those, is only sampled.
bool parts_need_timing(const Job *job, const Box *box) {
    Pipelines *pipelines = job->pipelines;
    if (!job->module->has_loops || box_volume(box) < fewest_items(job->device)) return false;
    double time = pipelines->time_per_item * box_volume(&job->box);
    return time == 0 || (time > QUICK_TIME && !job->has_ferries) ||
           ++pipelines->quick_dispatches % SAMPLING_PERIOD == 0;
}

void parts_note_time(const c2s_device *device, const Command *command, double time) {
    double items = box_volume(&command->box);
    if (items >= fewest_items(device)) command->pipelines->time_per_item = time / items;
}
