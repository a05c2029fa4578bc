// Records a box of work items as dispatches: picks each one's variant, completes its arguments and gives it a fault
// record. Dispatches follow the order of the indices, so the first that faults holds the lowest failing work item.
#include "runtime-vulkan/job.h"
#include "runtime-vulkan/output.h"

#include <string.h>

#define FEWEST_ITEMS_TO_TURN (1 << 18)

static bool buffers_are_disjoint(const Job *job, uint32_t a, uint32_t b) {
    const c2s_span *spans = job->launch->spans;
    return spans[a].memory != spans[b].memory || !intervals_overlap(job_span_bytes(job, a), job_span_bytes(job, b));
}

static bool guard_holds(const Job *job, const Box *box, const c2s_guard *guard) {
    if (guard->kind == C2S_GUARD_WHOLE) return box->count[guard->a] >= guard->b;
    if (guard->kind == C2S_GUARD_ALIGNED) return job->addresses[guard->a] % guard->b == 0;
    if (guard->kind == C2S_GUARD_DISJOINT) return buffers_are_disjoint(job, guard->a, guard->b);
    Bounds a = job->values[guard->a];
    if (guard->kind == C2S_GUARD_MULTIPLE) return a.lowest == a.highest && a.lowest % guard->b == 0;
    Bounds b = job->values[guard->b];
    return bounds_are_known(a) && bounds_are_known(b) && a.highest < b.lowest;
}

static uint32_t choose_variant(Job *job, const Box *box) {
    const c2s_interface *interface = job->interface;
    if (interface->guard_count) job_evaluate(job, box, true);
    for (uint32_t index = 0;; index++) {
        const c2s_variant *variant = &interface->variants[index];
        uint32_t held = 0;
        while (held < variant->guard_count && guard_holds(job, box, &interface->guards[variant->first_guard + held]))
            held++;
        if (held == variant->guard_count) return index;
    }
}

static void fill_box_arguments(Job *job, const Box *box) {
    for (uint32_t i = 0; i < job->interface->argument_count; i++) {
        const c2s_argument *argument = &job->interface->arguments[i];
        uint8_t *place = job->block + argument->offset;
        if (argument->kind == C2S_ARGUMENT_ADDRESS) memcpy(place, &job->addresses[argument->source], sizeof(uint64_t));
        if (argument->kind == C2S_ARGUMENT_FIRST) memcpy(place, &box->first[argument->source], argument->size);
        if (argument->kind == C2S_ARGUMENT_COUNT) memcpy(place, &box->count[argument->source], argument->size);
    }
}

// The record lies in host memory, which a kernel that does not fault never touches.
static c2s_status add_fault_record(Job *job, Command *command, uint64_t *address, c2s_error *error) {
    size_t items_size = ((size_t)job->interface->site_count + 1) * sizeof(uint32_t);
    Block *block = NULL;
    uint64_t offset = 0;
    TRY(queue_take_scratch(job->device, HEAP_HOST, sizeof(c2s_fault_record) + items_size, &block, &offset, error));
    c2s_fault_record *record = (c2s_fault_record *)(block->host + offset);
    memset(record, 0, sizeof *record);
    memset(record->lowest_item, 0xFF, items_size);
    command->record = record;
    *address = block->address + offset;
    return C2S_OK;
}

static c2s_status add_spill(Job *job, uint64_t *address, c2s_error *error) {
    uint32_t size = job->interface->block_size - job->interface->push_size;
    Block *block = NULL;
    uint64_t offset = 0;
    TRY(queue_take_scratch(job->device, HEAP_WINDOW, size, &block, &offset, error));
    memcpy(block->host + offset, job->block + job->interface->push_size, size);
    *address = block->address + offset;
    return C2S_OK;
}

static uint32_t fit_group(const Job *job, uint32_t axis, uint32_t items) {
    return axis ? items : items / job->pipelines->group_divisor;
}

static uint32_t count_groups(const Job *job, const Box *box, const c2s_variant *variant, uint32_t axis) {
    return (uint32_t)divide_up(box->count[axis], fit_group(job, axis, variant->items_per_group[axis]));
}

// A kernel tends to use the data of the one before it, of which the cache holds the part that was touched last.
static void choose_direction(Job *job) {
    if (box_volume(&job->box) < FEWEST_ITEMS_TO_TURN) return;
    job->goes_backwards = job->device->went_backwards = job->module->can_turn && !job->device->went_backwards;
}

static uint64_t describe_turn(const Job *job, const Box *box, const c2s_variant *variant) {
    if (!job->goes_backwards) return 0;
    uint32_t axis = job->interface->rank - 1;
    uint64_t invocations =
        (uint64_t)count_groups(job, box, variant, axis) * fit_group(job, axis, variant->group_size[axis]);
    return invocations << 32 | UINT32_MAX;
}

static c2s_status fill_command_arguments(Job *job, Command *command, const c2s_variant *variant, c2s_error *error) {
    uint64_t record = 0;
    uint64_t spill = 0;
    uint64_t constants = job->pipelines->constants ? job->pipelines->constants->address : 0;
    for (uint32_t i = 0; i < job->interface->argument_count; i++) {
        const c2s_argument *argument = &job->interface->arguments[i];
        if (argument->kind < C2S_ARGUMENT_FAULT_RECORD) continue;
        if (argument->kind == C2S_ARGUMENT_FAULT_RECORD && !record) TRY(add_fault_record(job, command, &record, error));
        if (argument->kind == C2S_ARGUMENT_SPILL && !spill) TRY(add_spill(job, &spill, error));
        uint64_t address = argument->kind == C2S_ARGUMENT_FAULT_RECORD ? record
                           : argument->kind == C2S_ARGUMENT_SPILL      ? spill
                                                                       : constants;
        if (argument->kind == C2S_ARGUMENT_OUTPUT) TRY(output_prepare(job->device, &address, error));
        if (argument->kind == C2S_ARGUMENT_DISPATCH) address = job->device->counters.dispatches;
        if (argument->kind == C2S_ARGUMENT_TURN) address = describe_turn(job, &command->box, variant);
        memcpy(job->block + argument->offset, &address, sizeof address);
    }
    return C2S_OK;
}

static void count_dispatch(c2s_counters *counters, uint32_t guard_kinds) {
    counters->dispatches++;
    counters->guarded_dispatches += guard_kinds != 0;
    counters->merged_dispatches += guard_kinds >> C2S_GUARD_WHOLE & 1;
    counters->aligned_dispatches += guard_kinds >> C2S_GUARD_ALIGNED & 1;
}

static void record_dispatch(Job *job, Command *command, uint32_t variant, VkPipeline pipeline) {
    c2s_device *device = job->device;
    batch_bind(device, pipeline, job->block, job->interface->push_size);
    uint32_t groups[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        groups[axis] = count_groups(job, &command->box, &job->interface->variants[variant], axis);
    if (device->profiles.is_enabled || parts_need_timing(job, &command->box)) profile_start_timing(device, command);
    device->vk.CmdDispatch(device->queue.open->buffer, groups[0], groups[1], groups[2]);
    profile_stop_timing(device, command);
    count_dispatch(&device->counters, job->module->guard_kinds[variant]);
}

// Work items have no order, so the dispatches of one box may overlap, unless another thread's command came between.
static c2s_status begin_dispatch(Job *job, Command **command, c2s_error *error) {
    Queue *queue = &job->device->queue;
    *command = job->sibling && job->sibling == queue->command_total ? batch_add_sibling(queue) : NULL;
    if (!*command) TRY(queue_begin(job->device, STAGE_COMPUTE, job->uses, job->launch->span_count, command, error));
    job->sibling = queue->command_total;
    return C2S_OK;
}

static c2s_status dispatch_variant(Job *job, const Box *box, uint32_t variant, c2s_error *error) {
    c2s_device *device = job->device;
    TRY(pipelines_build(device, job->pipelines, variant, error));
    VkPipeline pipeline = specialize_choose(job, box, variant);
    double time = parts_make_room(job, box);
    Command *command = NULL;
    TRY(begin_dispatch(job, &command, error));
    device->queue.open->expected_time += time;
    job->pipelines->last_batch = device->queue.submitted + 1;
    command->pipelines = job->pipelines;
    command->outcome = job->waits ? &job->outcome : NULL;
    if (!job->has_dispatched) choose_direction(job);
    job->has_dispatched = true;
    command->box = *box;
    command->tag = job->launch->tag;
    TRY(fill_command_arguments(job, command, &job->interface->variants[variant], error));
    record_dispatch(job, command, variant, pipeline);
    return C2S_OK;
}

// A variant that merges work items leaves a thin rest on each axis. None of them faults, so their order is free.
static c2s_status dispatch_once(Job *job, const Box *box, c2s_error *error) {
    fill_box_arguments(job, box);
    uint32_t chosen = choose_variant(job, box);
    const c2s_variant *variant = &job->interface->variants[chosen];
    Box whole = *box;
    bool is_cut = false;
    for (uint32_t i = 0; i < variant->guard_count; i++) {
        const c2s_guard *guard = &job->interface->guards[variant->first_guard + i];
        if (guard->kind != C2S_GUARD_WHOLE || whole.count[guard->a] % guard->b == 0) continue;
        Box rest = whole;
        rest.count[guard->a] %= guard->b;
        whole.count[guard->a] -= rest.count[guard->a];
        rest.first[guard->a] = (int64_t)((uint64_t)rest.first[guard->a] + whole.count[guard->a]);
        TRY(dispatch_once(job, &rest, error));
        is_cut = true;
    }
    if (is_cut) fill_box_arguments(job, &whole);
    return dispatch_variant(job, &whole, chosen, error);
}

// Once an axis is cut, the slower ones must be as thin as they can be, or dispatches would interleave their indices.
static void choose_dispatch_size(const Job *job, const Box *box, uint64_t size[3]) {
    const c2s_module *module = job->module;
    const uint32_t *most_groups = job->device->adapter.properties.limits.maxComputeWorkGroupCount;
    uint64_t most_items = parts_most_items(job);
    for (uint32_t axis = 0; axis < 3; axis++)
        size[axis] = job->interface->flags & C2S_KERNEL_WHOLE_GROUPS ? module->step[axis] : 1;
    // NOLINTBEGIN(clang-analyzer-core.DivideZero): no count or step is 0
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint64_t others = size[(axis + 1) % 3] * size[(axis + 2) % 3];
        uint64_t per_group = fit_group(job, axis, module->fewest_per_group[axis]);
        uint64_t most = smaller(most_groups[axis] * per_group, larger(most_items / others, size[axis]));
        if (box->count[axis] > most) {
            size[axis] = most > module->step[axis] ? most - most % module->step[axis] : most;
            return;
        }
        size[axis] = box->count[axis];
    }
    // NOLINTEND(clang-analyzer-core.DivideZero)
}

c2s_status job_dispatch(Job *job, const Box *box, c2s_error *error) {
    uint64_t size[3];
    choose_dispatch_size(job, box, size);
    uint64_t done[3] = {0};
    job->sibling = 0;
    for (uint32_t carried = 0; carried < 3;) {
        Box dispatch;
        for (uint32_t axis = 0; axis < 3; axis++) {
            dispatch.first[axis] = (int64_t)((uint64_t)box->first[axis] + done[axis]);
            dispatch.count[axis] = smaller(size[axis], box->count[axis] - done[axis]);
        }
        TRY(dispatch_once(job, &dispatch, error));
        for (carried = 0; carried < 3; carried++) {
            done[carried] += dispatch.count[carried];
            if (done[carried] < box->count[carried]) break;
            done[carried] = 0;
        }
    }
    return C2S_OK;
}
