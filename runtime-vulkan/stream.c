// Runs a launch that waits. A group of host memory streams if each part of the launch touches its own share of it: the
// host then fills the next parts' mirrors and empties the last one's while the device works, and the data may exceed
// the device's memory. Every other group stays on the device for the whole launch.
//
// Where a slow kernel works in the device's own memory, each step runs one part's kernel beside the ferries that bring
// the next part and take the last one back.
#include "runtime-vulkan/mirror.h"

#include <inttypes.h>
#include <string.h>

#define STREAMS_FROM (2 * MIB)
#define SMALLEST_PART (1536 * KIB)
#define LARGEST_PART (24 * MIB)
#define LARGEST_FERRIED_PART (256 * MIB) // each has a copy in locked host memory
#define USUAL_TIME_PER_BYTE 0.04         // nanoseconds on a bus of 25 GB/s

enum { FERRIED_PARTS_AHEAD = PARTS_AHEAD + 2, SAMPLED_PARTS = 3, PARTS_WANTED = 4 };

typedef struct Part {
    Mirror mirror;
    uint64_t start, end; // its indices
    uint64_t mark;
} Part;

typedef struct Stream {
    Job *job;
    Survey survey;
    Mirror resident;
    bool *streams; // by group
    bool has_streams;
    uint64_t most_indices; // in a part, for the sake of memory
    Part parts[FERRIED_PARTS_AHEAD];
    uint64_t started, dispatched, fetched, finished; // parts
    uint64_t sent, total;                            // indices
    Progress *progress;
} Stream;

// ---- Planning

static uint64_t count_indices_for(const Job *job, uint64_t bytes) {
    double share = (double)smaller(larger(bytes / PARTS_WANTED, SMALLEST_PART), LARGEST_PART) / (double)bytes;
    // A kernel with loops may be slow, and then a part that leaves the device half idle costs more than overlap saves.
    double filling_share = (double)job->device->filling_items / box_volume(&job->box);
    if (job->module->has_loops && share < filling_share) share = filling_share;
    double budget_share = (double)parts_most_bytes(job->device) / (double)bytes;
    return parts_count_share(job, share < budget_share ? share : budget_share);
}

// The parts' footprints hold samples: the first part, the second and the last.
static bool should_stream(const Stream *stream, uint32_t group, double share) {
    const Region *whole = &stream->resident.footprint.regions[group];
    uint64_t size = interval_size(whole->touched);
    uint64_t largest = 0;
    for (uint32_t i = 0; i < SAMPLED_PARTS; i++)
        largest = larger(largest, interval_size(stream->parts[i].mirror.footprint.regions[group].touched));
    if (whole->is_atomic || largest >= size ||
        !regions_are_independent(&stream->parts[0].mirror.footprint.regions[group],
                                 &stream->parts[1].mirror.footprint.regions[group]))
        return false;
    // Bytes that several parts read go up several times, which pays only if there is no other way.
    return (double)largest <= 1.5 * share * (double)size || size > PARTS_AHEAD * parts_most_bytes(stream->job->device);
}

static void measure_part(Stream *stream, Part *part, uint64_t skipped, uint64_t count) {
    Box box = parts_cut(stream->job, skipped, count);
    footprint_measure(&stream->survey, &box, &part->mirror.footprint);
}

// Behind a quick kernel the host's copying is the limit, and that is faster into the small ring of staging blocks.
static void choose_ferries(Stream *stream, uint64_t streamed_bytes) {
    Job *job = stream->job;
    uint64_t part_count = divide_up(stream->total, stream->most_indices);
    if (part_count < 2 || streamed_bytes / part_count > LARGEST_FERRIED_PART) return;
    double kernel_time = job->pipelines->time_per_item * box_volume(&job->box);
    if (kernel_time < job->device->ferrying_time_per_byte * (double)streamed_bytes) return;
    const Region *regions = stream->parts[0].mirror.footprint.regions;
    for (uint32_t group = 0; group < stream->survey.group_count; group++)
        job->has_ferries |= stream->streams[group] && mirror_is_local(job, &regions[group]);
    for (uint32_t i = 0; i < FERRIED_PARTS_AHEAD; i++) stream->parts[i].mirror.has_ferries = job->has_ferries;
}

static c2s_status choose_streams(Stream *stream, c2s_error *error) {
    Survey *survey = &stream->survey;
    const Region *regions = stream->resident.footprint.regions;
    uint64_t bytes = footprint_size(survey, &stream->resident.footprint);
    stream->job->transfer_time_per_item = USUAL_TIME_PER_BYTE * (double)bytes / box_volume(&stream->job->box);
    if (bytes < smaller(STREAMS_FROM, parts_most_bytes(stream->job->device)) || !bytes) return C2S_OK;
    uint64_t count = count_indices_for(stream->job, bytes);
    if (count >= stream->total) return C2S_OK;
    for (uint32_t i = 0; i < FERRIED_PARTS_AHEAD; i++)
        if (!mirror_create(survey, &stream->parts[i].mirror)) return FAIL_NO_HOST_MEMORY(error);
    measure_part(stream, &stream->parts[0], 0, count);
    measure_part(stream, &stream->parts[1], count, count);
    measure_part(stream, &stream->parts[2], stream->total - count, count);

    uint64_t streamed_bytes = 0;
    for (uint32_t group = 0; group < survey->group_count; group++) {
        stream->streams[group] = should_stream(stream, group, (double)count / (double)stream->total);
        if (stream->streams[group]) streamed_bytes += interval_size(regions[group].touched);
    }
    stream->has_streams = streamed_bytes > 0;
    if (!stream->has_streams) return C2S_OK;
    stream->most_indices = count_indices_for(stream->job, streamed_bytes);
    choose_ferries(stream, streamed_bytes);
    return C2S_OK;
}

static c2s_status plan(Stream *stream, c2s_error *error) {
    Survey *survey = &stream->survey;
    TRY(survey_start(survey, stream->job, error));
    stream->streams = JOB_ARRAY(stream->job, bool, survey->group_count);
    if (!mirror_create(survey, &stream->resident)) return FAIL_NO_HOST_MEMORY(error);
    memset(stream->streams, 0, survey->group_count * sizeof *stream->streams);
    footprint_measure(survey, &stream->job->box, &stream->resident.footprint);
    return choose_streams(stream, error);
}

// ---- Running

static c2s_status send_groups(Stream *stream, Mirror *mirror, bool streaming, c2s_error *error) {
    for (uint32_t group = 0; group < stream->survey.group_count; group++)
        if (stream->streams[group] == streaming) TRY(mirror_send(&stream->survey, mirror, group, error));
    return C2S_OK;
}

// Data that could not fit even an empty device is a matter of the kernel's accesses, which the message should say.
static c2s_status send_resident_groups(Stream *stream, c2s_error *error) {
    const c2s_device *device = stream->job->device;
    c2s_status status = send_groups(stream, &stream->resident, false, error);
    uint64_t most = smaller(device->heap.limit, device->adapter.info.max_buffer_size);
    for (uint32_t group = 0; status == C2S_ERROR_MEMORY && group < stream->survey.group_count; group++) {
        uint64_t size = interval_size(stream->resident.footprint.regions[group].touched);
        if (!stream->streams[group] && size > most)
            return FAIL(error, status,
                        "out of device memory: kernel %s needs %" PRIu64 " bytes of an array at once, and the limit is "
                        "%" PRIu64 ". An array streams only if each part of the launch indexes its own share of it",
                        stream->job->interface->name, size, most);
    }
    return status;
}

static Part *take_next(Stream *stream, uint64_t *counter) { return &stream->parts[(*counter)++ % FERRIED_PARTS_AHEAD]; }

static c2s_status send_part(Stream *stream, c2s_error *error) {
    Part *part = take_next(stream, &stream->started);
    part->start = stream->sent;
    stream->sent +=
        smaller(smaller(stream->most_indices, parts_count_by_time(stream->job)), stream->total - stream->sent);
    part->end = stream->sent;
    if (!stream->has_streams) return C2S_OK;
    measure_part(stream, part, part->start, part->end - part->start);
    return send_groups(stream, &part->mirror, true, error);
}

static c2s_status dispatch_part(Stream *stream, c2s_error *error) {
    const Part *part = take_next(stream, &stream->dispatched);
    if (stream->has_streams) mirror_bind(&stream->survey, &part->mirror);
    mirror_bind(&stream->survey, &stream->resident);
    Box box = parts_cut(stream->job, part->start, part->end - part->start);
    return job_dispatch(stream->job, &box, error);
}

static c2s_status fetch_part(Stream *stream, Part *part, c2s_error *error) {
    if (stream->has_streams) TRY(mirror_fetch(&stream->survey, &part->mirror, error));
    return part->end == stream->total ? mirror_fetch(&stream->survey, &stream->resident, error) : C2S_OK;
}

static c2s_status run_whole_part(Stream *stream, c2s_error *error) {
    Part *part = take_next(stream, &stream->fetched);
    TRY(send_part(stream, error));
    TRY(dispatch_part(stream, error));
    TRY(fetch_part(stream, part, error));
    part->mark = queue_submit(stream->job->device);
    return C2S_OK;
}

// Moves each part one stage on. The ferries go first, since the kernel would leave them no room on the device.
static c2s_status run_ferried_step(Stream *stream, bool sends, c2s_error *error) {
    bool dispatches = stream->dispatched < stream->started;
    Part *fetched = stream->fetched < stream->dispatched ? take_next(stream, &stream->fetched) : NULL;
    if (sends) TRY(send_part(stream, error));
    if (fetched) TRY(fetch_part(stream, fetched, error));
    if (dispatches) TRY(dispatch_part(stream, error));
    uint64_t mark = queue_submit(stream->job->device);
    if (fetched) fetched->mark = mark;
    return C2S_OK;
}

static void report_progress(Stream *stream, uint64_t done) {
    const c2s_launch *launch = stream->job->launch;
    Progress *progress = stream->progress;
    if (!launch->progress || progress->is_cancelled) return;
    double items = progress->done + (double)done / (double)stream->total * box_volume(&stream->job->box);
    lock_drop(&stream->job->device->lock);
    progress->is_cancelled = launch->progress(launch->progress_context, items / progress->total) != 0;
    lock_take(&stream->job->device->lock);
}

static c2s_status finish_part(Stream *stream, c2s_error *error) {
    Job *job = stream->job;
    Part *part = take_next(stream, &stream->finished);
    TRY(queue_wait(job->device, part->mark, error));
    bool is_complete = job->outcome.status == C2S_OK;
    if (stream->has_streams) {
        mirror_write_back(&stream->survey, &part->mirror, is_complete);
        mirror_clear(&stream->survey, &part->mirror);
    }
    if (is_complete) report_progress(stream, part->end);
    return C2S_OK;
}

static c2s_status run_parts(Stream *stream, c2s_error *error) {
    Job *job = stream->job;
    // Without transfers to overlap, one part ahead keeps the device busy, and a cancellation takes effect sooner.
    uint64_t most_ahead = job->has_ferries ? FERRIED_PARTS_AHEAD : stream->has_streams ? PARTS_AHEAD : 2;
    TRY(send_resident_groups(stream, error));
    for (;;) {
        bool goes_on = stream->sent < stream->total && !stream->progress->is_cancelled && job->outcome.status == C2S_OK;
        if (goes_on && stream->started - stream->finished < most_ahead)
            TRY(job->has_ferries ? run_ferried_step(stream, true, error) : run_whole_part(stream, error));
        else if (!goes_on && stream->fetched < stream->started)
            TRY(run_ferried_step(stream, false, error));
        else if (stream->finished < stream->started)
            TRY(finish_part(stream, error));
        else
            break;
    }
    if (stream->sent < stream->total) {
        TRY(mirror_fetch(&stream->survey, &stream->resident, error));
        TRY(queue_wait(job->device, queue_submit(job->device), error));
    }
    mirror_write_back(&stream->survey, &stream->resident,
                      stream->sent == stream->total && job->outcome.status == C2S_OK);
    return C2S_OK;
}

// A fault of an earlier launch on the same buffers comes first.
static c2s_status report_outcome(const Stream *stream, c2s_error *error) {
    const Job *job = stream->job;
    TRY(faults_report(&job->device->faults, job->pipelines->last_batch, job->uses, job->launch->span_count, error));
    if (job->outcome.status != C2S_OK) return error_report(error, &job->outcome);
    if (stream->sent < stream->total)
        return FAIL(error, C2S_CANCELLED, "the launch of kernel %s was cancelled", job->interface->name);
    return C2S_OK;
}

c2s_status job_stream(Job *job, Progress *progress, c2s_error *error) {
    Stream stream = {
        .job = job, .most_indices = UINT64_MAX, .total = job->box.count[parts_axis(job)], .progress = progress};
    job->has_ferries = false;
    TRY(plan(&stream, error));
    c2s_status status = run_parts(&stream, error);
    progress->done += box_volume(&job->box);
    // Recorded commands point at the job, so they must have finished before it ends.
    if (status != C2S_OK) queue_wait(job->device, queue_submit(job->device), NULL);
    for (uint32_t i = 0; i < FERRIED_PARTS_AHEAD && stream.has_streams; i++)
        mirror_clear(&stream.survey, &stream.parts[i].mirror);
    mirror_clear(&stream.survey, &stream.resident);
    if (job->device->heap.idle > STREAMS_FROM) keeper_start(job->device);
    return status == C2S_OK ? report_outcome(&stream, error) : status;
}
