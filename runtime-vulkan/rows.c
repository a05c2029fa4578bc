// A launch streams in parts that are at least one group thick. Where its rows are so long that such a part would not
// fit the device's memory, the rows run one after the other, and each streams along its own length. The layers of a
// launch in three dimensions are treated alike.
#include "runtime-vulkan/footprint.h"

// Neighbouring rows may share data, as in a stencil. In a transpose all do, and each would move nearly everything.
enum { MOST_REPEATS = 8 };

static uint64_t count_host_bytes(const Job *job) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < job->interface->buffer_count; i++)
        if (!job->launch->spans[i].memory) bytes += job->launch->spans[i].size;
    return bytes;
}

static double measure_bytes(Survey *survey, Footprint *footprint, Box box) {
    footprint_measure(survey, &box, footprint);
    return (double)footprint_size(survey, footprint);
}

static c2s_status judge_rows(Job *job, bool *are_too_long, c2s_error *error) {
    uint32_t axis = parts_axis(job);
    uint64_t room = 2 * parts_most_bytes(job->device);
    bool is_cut_freely = !(job->interface->flags & C2S_KERNEL_WHOLE_GROUPS) || job->module->step[axis] == 1;
    if (axis == 0 || !is_cut_freely || count_host_bytes(job) <= room) return C2S_OK;
    Survey survey;
    Footprint footprint;
    TRY(survey_start(&survey, job, error));
    if (!footprint_create(&survey, &footprint)) return FAIL_NO_HOST_MEMORY(error);
    Box first_item = job->box;
    first_item.count[0] = first_item.count[1] = first_item.count[2] = 1;
    // What a single work item can touch must be on the device however the launch is cut.
    double unavoidable = measure_bytes(&survey, &footprint, first_item);
    double thinnest_part = measure_bytes(&survey, &footprint, parts_cut(job, 0, job->module->step[axis]));
    double all_rows = measure_bytes(&survey, &footprint, parts_cut(job, 0, 1)) * (double)job->box.count[axis];
    *are_too_long = thinnest_part - unavoidable > (double)room &&
                    all_rows <= MOST_REPEATS * measure_bytes(&survey, &footprint, job->box);
    return C2S_OK;
}

c2s_status job_stream_rows(Job *job, Progress *progress, c2s_error *error) {
    bool are_too_long = false;
    TRY(judge_rows(job, &are_too_long, error));
    if (!are_too_long) return job_stream(job, progress, error);
    Box whole = job->box;
    uint64_t row_count = whole.count[parts_axis(job)];
    for (uint64_t row = 0; row < row_count; row++) {
        job->box = parts_cut(job, row, 1);
        c2s_status status = job_stream_rows(job, progress, error);
        job->box = whole;
        TRY(status);
    }
    return C2S_OK;
}
