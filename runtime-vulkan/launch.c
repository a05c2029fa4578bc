// The entry to a launch. One that uses only buffers and values is queued here; rows.c runs those that wait.
#include "runtime-vulkan/footprint.h"
#include "runtime-vulkan/groups.h"

static c2s_status queue_parts(Job *job, c2s_error *error) {
    uint64_t total = job->box.count[parts_axis(job)];
    for (uint64_t done = 0; done < total;) {
        if (done) queue_submit(job->device);
        uint64_t count = smaller(parts_count_by_time(job), total - done);
        Box part = parts_cut(job, done, count);
        TRY(job_dispatch(job, &part, error));
        done += count;
    }
    return C2S_OK;
}

static c2s_status run_job(Job *job, c2s_error *error) {
    c2s_device *device = job->device;
    TRY(queue_check(device, error));
    if (box_volume(&job->box) == 0) return C2S_OK;
    TRY(pipelines_find(device, job->launch->module, &job->pipelines, error));
    Progress progress = {.total = box_volume(&job->box)};
    c2s_status status = job->waits ? job_stream_rows(job, &progress, error) : queue_parts(job, error);
    device->counters.launches++;
    device->counters.uploaded += job->cost.uploaded;
    device->counters.downloaded += job->cost.downloaded;
    profile_add(device, &job->cost);
    return status;
}

// The order of the output, and the state of the host's Random, belong to one launch.
static bool prints_or_draws(const c2s_interface *interface) {
    for (uint32_t i = 0; i < interface->argument_count; i++)
        if (interface->arguments[i].kind == C2S_ARGUMENT_OUTPUT || interface->arguments[i].kind == C2S_ARGUMENT_SEED)
            return true;
    return false;
}

// Host memory changes only when results come back.
static bool has_changed_data(const Job *job) {
    if (!job->has_dispatched) return false;
    for (uint64_t i = 0; i < job->launch->span_count; i++)
        if (job->launch->spans[i].memory) return true;
    return job->cost.downloaded || prints_or_draws(job->interface);
}

c2s_status c2s_device_launch(c2s_device *device, const c2s_launch *launch, c2s_error *error) {
    if (!device) return FAIL(error, C2S_ERROR_ARGUMENT, "the device is NULL");
    Job job;
    c2s_status status = job_start(&job, device, launch, error);
    if (status == C2S_OK) {
        lock_take(&device->lock);
        status = run_job(&job, error);
        keeper_hand_over(device, true);
        lock_drop(&device->lock);
    }
    if (status != C2S_OK && error) error->has_changed_data = has_changed_data(&job);
    job_finish(&job);
    return status;
}

static bool can_split(Job *job, uint64_t share_count) {
    if (prints_or_draws(job->interface) || groups_uses_subgroups(job->interface)) return false;
    uint32_t axis = job->interface->rank - 1;
    if (box_volume(&job->box) == 0 || !share_count || share_count >= job->box.count[axis]) return false;
    if (job->interface->flags & C2S_KERNEL_WHOLE_GROUPS && share_count % job->module->step[axis]) return false;
    Survey survey;
    Footprint shares[2];
    if (survey_start(&survey, job, NULL) != C2S_OK) return false;
    for (uint32_t i = 0; i < 2; i++) {
        Box box = i ? parts_cut(job, share_count, UINT64_MAX) : parts_cut(job, 0, share_count);
        if (!footprint_create(&survey, &shares[i])) return false;
        footprint_measure(&survey, &box, &shares[i]);
    }
    for (uint32_t group = 0; group < survey.group_count; group++)
        if (!regions_are_independent(&shares[0].regions[group], &shares[1].regions[group])) return false;
    return true;
}

// Without a device, job_start refuses any buffer.
int32_t c2s_launch_can_split(const c2s_launch *launch, uint64_t share_count) {
    Job job;
    bool can = job_start(&job, NULL, launch, NULL) == C2S_OK && can_split(&job, share_count);
    job_finish(&job);
    return can;
}
