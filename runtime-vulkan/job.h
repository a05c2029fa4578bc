// A launch while it is being carried out.
#pragma once

#include "runtime-vulkan/device.h"

#include <stdalign.h>

// The values that an expression can take. The whole of int64_t stands for unbounded.
typedef struct Bounds {
    int64_t lowest, highest;
} Bounds;

static inline bool bounds_are_known(Bounds bounds) { return bounds.lowest > INT64_MIN && bounds.highest < INT64_MAX; }

enum { JOB_SPACE = 16384 };

typedef struct Job {
    c2s_device *device; // NULL if the launch is only examined
    const c2s_launch *launch;
    const c2s_module *module;
    const c2s_interface *interface;
    Box box; // the work items to run
    bool goes_backwards;
    bool has_ferries; // copies run beside its dispatches
    bool has_host_memory, waits, has_dispatched;
    bool lacks_references; // the caller has yet to fill in such arguments
    uint8_t *block;        // the arguments
    Bounds *values;        // by expression, from the last evaluation
    // By span. For host memory, these two are set before each part.
    uint64_t *addresses;
    Use *uses;
    Pipelines *pipelines;
    uint64_t sibling;              // the queue's `command_total` after the last dispatch of the present box, or 0
    double transfer_time_per_item; // a guess, for the host memory that it touches
    c2s_profile cost;
    c2s_error outcome; // only its status is valid until a launch that waits faults

    // Working memory, which comes from the heap only when `space` is used up.
    struct JobOverflow *overflow;
    size_t space_used;
    bool is_out_of_memory;
    alignas(max_align_t) char space[JOB_SPACE];
} Job;

// ---- job.c

// Checks the launch. Call job_finish afterwards, even if this fails.
c2s_status job_start(Job *job, c2s_device *device, const c2s_launch *launch, c2s_error *error);
void job_finish(Job *job);
// Returns memory that lasts as long as the job and is not zeroed; or NULL, and then sets `is_out_of_memory`.
void *job_take(Job *job, size_t count, size_t size);
#define JOB_ARRAY(job, Type, count) ((Type *)job_take((job), (count), sizeof(Type)))

// The bytes of a span: host addresses, or device addresses for a buffer.
Interval job_span_bytes(const Job *job, uint32_t span);

// ---- expression.c

// Sets `values` for the work items of a box. Arguments that differ between dispatches are known only with
// `is_dispatch`, and then come from `block`.
void job_evaluate(Job *job, const Box *box, bool is_dispatch);

// ---- dispatch.c, with the device's lock, which may be dropped

// Queues the work items of a box, in as many dispatches as the device's limits need.
c2s_status job_dispatch(Job *job, const Box *box, c2s_error *error);

// ---- specialize.c, with the device's lock, which may be dropped

// The pipeline of a variant that is built, or one for the lengths of this launch's loops.
VkPipeline specialize_choose(Job *job, const Box *box, uint32_t variant);

// ---- parts.c: a launch is cut into parts along its slowest axis that has more than one index

enum { PARTS_AHEAD = 3 }; // how many are under way at once

uint32_t parts_axis(const Job *job);
// How much host memory a part should touch at most.
uint64_t parts_most_bytes(const c2s_device *device);
// The part with up to `count` indices of that axis, after the first `skipped`.
Box parts_cut(const Job *job, uint64_t skipped, uint64_t count);
// How many indices hold this share of the launch: whole groups, and at least one.
uint64_t parts_count_share(const Job *job, double share);
// How many indices the next part may have if it is to end soon. Needs the device's lock, as do all that follow.
uint64_t parts_count_by_time(const Job *job);
// The most work items that a dispatch may have, however thin the part.
uint64_t parts_most_items(const Job *job);
// Submits the open batch if this dispatch would make it last too long. Returns the time that the dispatch may take.
double parts_make_room(const Job *job, const Box *box);
bool parts_need_timing(const Job *job, const Box *box);
void parts_note_time(const c2s_device *device, const Command *command, double time);

// ---- rows.c and stream.c, with the device's lock, which is dropped

// In work items, of the whole launch.
typedef struct Progress {
    double done, total;
    bool is_cancelled;
} Progress;

// Runs a launch that waits: all of it by one job_stream, or each row by its own.
c2s_status job_stream_rows(Job *job, Progress *progress, c2s_error *error);
// Runs the job's box, moving its host memory.
c2s_status job_stream(Job *job, Progress *progress, c2s_error *error);
