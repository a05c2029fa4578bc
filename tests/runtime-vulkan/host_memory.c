// Launches on host memory: what moves, what is written, and how it streams.
#include "tests/runtime-vulkan/fixture.h"

#include <string.h>

#define EXPECT_MOVED(counters, ints_up, ints_down)                                                                     \
    do {                                                                                                               \
        c2s_counters moved = fixture_count(fixture, &(counters));                                                      \
        cr_assert(moved.uploaded == 4 * (uint64_t)(ints_up) && moved.downloaded == 4 * (uint64_t)(ints_down),          \
                  "%g ints went up and %g came down", (double)moved.uploaded / 4, (double)moved.downloaded / 4);       \
    } while (0)

static c2s_span host_array(Fixture *fixture, int count, int first, int step) {
    return host_ints(fixture_array(fixture, count, first, step), count);
}

DEVICE_TEST(host_memory, only_what_the_launch_touches_moves) {
    c2s_counters counters = {0};
    int *c = fixture_array(fixture, 1000, -1, 0);
    c2s_launch launch = {.module = fixture_kernel(fixture, "add"), .first = {301}, .extent = {100}};
    Inputs inputs = {host_array(fixture, 1000, 0, 1), host_array(fixture, 1000, 0, 2), host_ints(c, 1000), 0, 0};
    EXPECT_OK(kernel_launch(fixture->device, launch, inputs, ERROR));
    EXPECT_INTS(c, 0, 1000, i >= 301 && i < 401 ? 3 * i : -1);
    EXPECT_MOVED(counters, 200, 100);
    EXPECT_OK(kernel_launch(fixture->device, launch, inputs, ERROR));
    cr_assert_eq(fixture_count(fixture, &counters).submissions, 1);
}

// On unified memory, as a software device has, the blocks for host data count as the device's.
DEVICE_TEST(host_memory, a_smaller_launch_takes_no_new_memory) {
    enum { LARGEST = 150000 };
    c2s_counters counters = {0};
    c2s_module *add = fixture_kernel(fixture, "add");
    int *c = fixture_array(fixture, LARGEST, 0, 0);
    Inputs inputs = {host_array(fixture, LARGEST, 0, 1), host_array(fixture, LARGEST, 0, 2), host_ints(c, LARGEST), 0,
                     0};
    uint64_t held = 0;
    for (int count = LARGEST; count > LARGEST / 4; count -= count / 5) {
        memset(c, 0, LARGEST * sizeof *c);
        EXPECT_OK(fixture_launch(fixture, add, count, inputs));
        EXPECT_INTS(c, 0, count, 3 * i);
        if (count == LARGEST) held = fixture_count(fixture, &counters).memory_held;
    }
    cr_assert_eq(fixture_count(fixture, &counters).memory_held, held);
}

// Only the span's last thousand elements exist, which is enough if nothing else is touched.
DEVICE_TEST(host_memory, offsets_beyond_4_gib) {
    enum { SKIPPED = 1500000000 };
    int *ints = fixture_array(fixture, 1000, 0, 1);
    c2s_span span = host_ints((int *)((uintptr_t)ints - 4 * (uint64_t)SKIPPED), SKIPPED + 1000);
    c2s_launch launch = {.module = fixture_kernel(fixture, "add"), .first = {SKIPPED}, .extent = {1000}};
    EXPECT_OK(kernel_launch(fixture->device, launch, (Inputs){span, span, span, 1, 0}, ERROR));
    EXPECT_INTS(ints, 0, 1000, 2 * i + 1);
}

DEVICE_TEST(host_memory, aliases_stay_aliases) {
    c2s_counters counters = {0};
    int *ints = fixture_array(fixture, 300, 0, 1);
    c2s_module *add = fixture_kernel(fixture, "add");
    EXPECT_OK(fixture_launch(fixture, add, 100,
                             (Inputs){host_ints(ints, 300), host_ints(ints + 199, 101), host_ints(ints, 200), 0, 0}));
    EXPECT_INTS(ints, 0, 300, i < 100 ? 2 * i + 199 : i);
    EXPECT_MOVED(counters, 200, 100);
    c2s_span misaligned = {.host = ints, .offset = 2, .size = 400};
    EXPECT_STATUS(C2S_ERROR_ARGUMENT,
                  fixture_launch(fixture, add, 100, (Inputs){misaligned, misaligned, host_ints(ints, 100), 0, 0}));
}

DEVICE_TEST(host_memory, writes_go_up_only_if_they_leave_gaps) {
    c2s_counters counters = {0};
    c2s_module *pairs = fixture_kernel(fixture, "pairs");
    int *c = fixture_array(fixture, 300, 7, 0);
    EXPECT_OK(fixture_launch(fixture, pairs, 100, (Inputs){.c = host_ints(c, 300), .value = 3}));
    EXPECT_INTS(c, 0, 300, i % 3 == 2 ? 7 : i % 3 ? -(i / 3) : i / 3);
    EXPECT_MOVED(counters, 299, 299);
    EXPECT_OK(fixture_launch(fixture, pairs, 100, (Inputs){.c = host_ints(c, 300), .value = -2, .other = 198}));
    EXPECT_INTS(c, 0, 200, i % 2 ? i / 2 - 99 : 99 - i / 2);
    EXPECT_MOVED(counters, 0, 200);

    c2s_launch launch = {.module = fixture_kernel(fixture, "grid"), .extent = {10, 5, 6}};
    EXPECT_OK(
        kernel_launch(fixture->device, launch, (Inputs){.c = host_ints(c, 300), .value = 60, .other = 10}, ERROR));
    EXPECT_INTS(c, 0, 300, i + 1);
    EXPECT_MOVED(counters, 0, 300);
    c = fixture_array(fixture, 300, 0, 0);
    launch.extent[0] = 9;
    EXPECT_OK(
        kernel_launch(fixture->device, launch, (Inputs){.c = host_ints(c, 300), .value = 10, .other = 50}, ERROR));
    EXPECT_INTS(c, 0, 300, i % 10 < 9 ? i + 1 : 0);
    EXPECT_MOVED(counters, 299, 299);
}

// Runs between the kernel and the writing back, as another thread might.
static int32_t change_odd_elements(void *context, double fraction) {
    (void)fraction;
    for (int i = 1; i < 200000; i += 2) ((int *)context)[i] = 0x01020304;
    return 0;
}

DEVICE_TEST(host_memory, elements_that_the_kernel_did_not_write_are_not_written) {
    int *c = fixture_array(fixture, 200000, 0, 1);
    c2s_launch launch = {.module = fixture_kernel(fixture, "scatter"),
                         .extent = {100000},
                         .progress = change_odd_elements,
                         .progress_context = c};
    EXPECT_OK(kernel_launch(fixture->device, launch,
                            (Inputs){.a = host_array(fixture, 100000, 0, 2), .c = host_ints(c, 200000), .value = 256},
                            ERROR));
    EXPECT_INTS(c, 0, 200000, i % 2 ? 0x01020304 : 256);
}

DEVICE_TEST(host_memory, ranges_are_clipped_to_their_spans) {
    c2s_counters counters = {0};
    int *c = fixture_array(fixture, 30, -1, 0);
    c2s_span a = host_array(fixture, 10, 0, 1);
    c2s_launch launch = {.module = fixture_kernel(fixture, "add"), .first = {-5}, .extent = {25}};
    EXPECT_STATUS(C2S_FAULT,
                  kernel_launch(fixture->device, launch, (Inputs){a, a, host_ints(c + 10, 10), 0, 0}, ERROR));
    cr_assert_eq(ERROR->index[0], -5);
    EXPECT_INTS(c, 0, 30, i >= 10 && i < 20 ? 2 * (i - 10) : -1);
    EXPECT_MOVED(counters, 20, 10);
    launch.first[0] = -100;
    EXPECT_STATUS(C2S_FAULT, kernel_launch(fixture->device, launch, (Inputs){a, a, host_ints(c, 0), 0, 0}, ERROR));
    EXPECT_MOVED(counters, 0, 0);
}

DEVICE_TEST(host_memory, a_fault_keeps_unwritten_bytes_of_the_device_from_the_host) {
    int *c = fixture_array(fixture, 1000, -1, 0);
    c2s_span a = host_array(fixture, 600, 0, 1);
    EXPECT_STATUS(C2S_FAULT, fixture_launch(fixture, fixture_kernel(fixture, "add"), 1000,
                                            (Inputs){a, a, host_ints(c, 1000), 0, 0}));
    EXPECT_INTS(c, 0, 1000, i >= 600 || c[i] == -1 ? -1 : 2 * i);
}

DEVICE_TEST(host_memory, more_than_the_device_holds_streams_through) {
    enum { LENGTH = 3000001 };
    fixture_reopen(fixture, 8 * MIB);
    c2s_counters counters = {0};
    int *c = fixture_array(fixture, LENGTH, -1, 0);
    Inputs inputs = {host_array(fixture, LENGTH, 0, 3), host_array(fixture, 1000, 0, 1), host_ints(c, LENGTH), 0, 0};
    EXPECT_OK(fixture_launch(fixture, fixture_kernel(fixture, "gather"), LENGTH, inputs));
    EXPECT_INTS(c, 0, LENGTH, 3 * i + i % 1000);
    EXPECT_MOVED(counters, LENGTH + 1000, LENGTH);
    EXPECT_OK(
        fixture_launch(fixture, fixture_kernel(fixture, "pairs"), LENGTH / 3, (Inputs){.c = inputs.c, .value = 3}));
    EXPECT_INTS(c, 0, LENGTH - 1, i % 3 == 2 ? 3 * i + i % 1000 : i % 3 ? -(i / 3) : i / 3);

    fixture_count(fixture, &counters);
    EXPECT_STATUS(C2S_ERROR_MEMORY, fixture_launch(fixture, fixture_kernel(fixture, "scatter"), LENGTH / 3, inputs));
    cr_assert_eq(fixture_count(fixture, &counters).dispatches, 0);
}

DEVICE_TEST(host_memory, rows_that_are_too_long_for_the_device_stream_one_by_one) {
    enum { ROW = 300001, LENGTH = 6 * ROW };
    fixture_reopen(fixture, 2 * MIB);
    c2s_counters counters = {0};
    int *c = fixture_array(fixture, LENGTH, -1, 0);
    c2s_launch launch = {.module = fixture_kernel(fixture, "grid"), .extent = {ROW, 3, 2}};
    Inputs inputs = {.c = host_ints(c, LENGTH), .value = ROW, .other = 3 * ROW};
    EXPECT_OK(kernel_launch(fixture->device, launch, inputs, ERROR));
    EXPECT_INTS(c, 0, LENGTH, i + 1);
    EXPECT_MOVED(counters, 0, LENGTH);
}

DEVICE_TEST(host_memory, what_a_kernel_touches_outside_its_loops_needs_no_device_memory) {
    enum { LENGTH = 100000 };
    if (fixture->device->adapter.is_unified) return;
    Kernel kernel;
    kernel_describe(&kernel, "spin");
    kernel.interface.constant_size = 0;
    c2s_counters counters = {0};
    for (int is_once = 1; is_once >= 0; is_once--) {
        kernel.accesses[0].flags = C2S_ACCESS_WRITE | C2S_ACCESS_EVERY_ITEM | (is_once ? C2S_ACCESS_ONCE : 0);
        int *c = fixture_array(fixture, LENGTH, -1, 0);
        EXPECT_OK(fixture_launch(fixture, fixture_load(fixture, &kernel), LENGTH,
                                 (Inputs){.c = host_ints(c, LENGTH), .value = 1}));
        EXPECT_INTS(c, 0, LENGTH, 3 * i + 1);
        cr_assert_eq(fixture_count(fixture, &counters).memory_held == 0, is_once);
    }
}

// Without C2S_ACCESS_ONCE, a kernel with loops works in the device's memory.
static c2s_module *load_looping(Fixture *fixture, const char *name) {
    c2s_module *module = fixture_kernel(fixture, name);
    module->has_loops = true;
    return module;
}

static void stream_through_device_memory(Fixture *fixture, bool with_ferries) {
    enum { LENGTH = 400003, GOOD = 234567 };
    fixture_reopen(fixture, 4 * MIB);
    fixture->device->ferrying_time_per_byte = with_ferries ? 0 : 1e9;
    c2s_counters counters = {0};
    int *ints = fixture_array(fixture, 3 * LENGTH + 2, 0, 1);
    c2s_span sums = host_ints(ints + 1, LENGTH);
    c2s_module *add = load_looping(fixture, "add");
    EXPECT_OK(fixture_launch(fixture, add, LENGTH, (Inputs){sums, host_ints(ints + LENGTH + 2, LENGTH), sums, 0, 0}));
    EXPECT_INTS(ints, 0, 3 * LENGTH + 2, i >= 1 && i <= LENGTH ? 2 * i + LENGTH + 1 : i);
    EXPECT_MOVED(counters, 2 * LENGTH, LENGTH);
    cr_assert_eq(fixture->device->ferry.references > 1, with_ferries && !fixture->device->adapter.is_unified);

    memset(ints, -1, 4 * (3 * LENGTH + 2));
    Inputs with_gaps = {.c = host_ints(ints, 3 * LENGTH + 2), .value = 3, .other = 1};
    EXPECT_OK(fixture_launch(fixture, load_looping(fixture, "pairs"), LENGTH, with_gaps));
    EXPECT_INTS(ints, 0, 3 * LENGTH, i % 3 == 0 ? -1 : i % 3 == 1 ? i / 3 : -(i / 3));

    memset(ints, -1, 4 * LENGTH);
    c2s_span a = host_array(fixture, GOOD, 0, 1);
    EXPECT_STATUS(C2S_FAULT, fixture_launch(fixture, add, LENGTH, (Inputs){a, a, host_ints(ints, LENGTH), 0, 0}));
    cr_assert_eq(ERROR->index[0], GOOD);
    EXPECT_INTS(ints, 0, LENGTH, i >= GOOD || ints[i] == -1 ? -1 : 2 * i);
}

DEVICE_TEST(host_memory, parts_are_copied_to_the_device) { stream_through_device_memory(fixture, false); }
DEVICE_TEST(host_memory, parts_are_ferried_to_the_device) { stream_through_device_memory(fixture, true); }

DEVICE_TEST(host_memory, a_fault_stops_a_stream) {
    enum { LENGTH = 3000000, GOOD = 1234567 };
    fixture_reopen(fixture, 8 * MIB);
    int *c = fixture_array(fixture, LENGTH, -1, 0);
    c2s_span a = host_array(fixture, GOOD, 0, 1);
    EXPECT_STATUS(C2S_FAULT, fixture_launch(fixture, fixture_kernel(fixture, "add"), LENGTH,
                                            (Inputs){a, a, host_ints(c, LENGTH), 0, 0}));
    cr_assert_eq(ERROR->index[0], GOOD);
    EXPECT_INTS(c, 0, LENGTH, i >= GOOD || c[i] == -1 ? -1 : 2 * i);
}

typedef struct Watcher {
    double fraction, cancel_at;
    int calls;
} Watcher;

static int32_t watch(void *context, double fraction) {
    Watcher *watcher = context;
    cr_assert(fraction > watcher->fraction && fraction <= 1);
    watcher->fraction = fraction;
    watcher->calls++;
    return fraction > watcher->cancel_at;
}

DEVICE_TEST(host_memory, progress_is_reported_and_can_cancel) {
    enum { LENGTH = 2000000 };
    fixture_reopen(fixture, 8 * MIB);
    int *c = fixture_array(fixture, LENGTH, -1, 0);
    Watcher watcher = {.cancel_at = 0.2};
    c2s_launch launch = {
        .module = fixture_kernel(fixture, "spin"), .extent = {LENGTH}, .progress = watch, .progress_context = &watcher};
    EXPECT_STATUS(C2S_CANCELLED, kernel_launch(fixture->device, launch, (Inputs){.c = host_ints(c, LENGTH)}, ERROR));
    EXPECT_INTS(c, 0, LENGTH / 5, i);
    cr_assert_eq(c[LENGTH - 1], -1);
    watcher = (Watcher){.cancel_at = 2};
    EXPECT_OK(kernel_launch(fixture->device, launch, (Inputs){.c = host_ints(c, LENGTH)}, ERROR));
    EXPECT_INTS(c, 0, LENGTH, i);
    cr_assert(watcher.fraction == 1 && watcher.calls > 4);
}

DEVICE_TEST(host_memory, a_launch_splits_if_neither_share_writes_what_the_other_touches) {
    int *ints = fixture_array(fixture, 300, 0, 1);
    c2s_span low = host_ints(ints, 100);
    c2s_span high = host_ints(ints + 200, 100);
    c2s_launch launch = {.module = fixture_kernel(fixture, "add"), .extent = {100}};
    cr_assert(kernel_can_split(launch, (Inputs){low, high, low, 0, 0}, 37));
    cr_assert(!kernel_can_split(launch, (Inputs){host_ints(ints + 1, 100), high, low, 0, 0}, 37));
    cr_assert(!kernel_can_split(launch, (Inputs){fixture_buffer(fixture, 100, 0, 0), high, low, 0, 0}, 37));
    cr_assert(!kernel_can_split(launch, (Inputs){low, high, low, 0, 0}, 100));
    launch.share_start = 37;
    launch.share_count = 63;
    EXPECT_OK(kernel_launch(fixture->device, launch, (Inputs){low, high, low, 0, 0}, ERROR));
    EXPECT_INTS(ints, 0, 100, i < 37 ? i : 2 * i + 200);
    launch = (c2s_launch){.module = fixture_kernel(fixture, "scatter"), .extent = {100}};
    cr_assert(!kernel_can_split(launch, (Inputs){.a = low, .c = high}, 37));
}
