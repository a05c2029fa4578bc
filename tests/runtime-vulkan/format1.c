// Runs the modules in format1/, which an earlier compiler wrote. A change that fails here breaks users' modules.
#include "tests/runtime-vulkan/fixture.h"

#include <stdio.h>
#include <stdlib.h>

static char *read_kept(const char *name, size_t *size) {
    char path[SYSTEM_PATH_SIZE];
    snprintf(path, sizeof path, "tests/runtime-vulkan/format1/Kernels.%s.spv", name);
    char *bytes = system_read_file(path, MIB, size);
    cr_assert(bytes, "%s is missing", path);
    return bytes;
}

static c2s_module *load_kept(Fixture *fixture, const char *name) {
    size_t size = 0;
    char *bytes = read_kept(name, &size);
    return fixture_load_bytes(fixture, bytes, size);
}

DEVICE_TEST(format1, variants_and_faults) {
    enum { LENGTH = 1003 };
    c2s_module *saxpy = load_kept(fixture, "Saxpy");
    float x[LENGTH];
    float y[LENGTH];
    for (int i = 0; i < LENGTH; i++) x[i] = y[i] = (float)i;
    uint64_t count = LENGTH;
    c2s_parameter parameters[] = {{C2S_VALUE(float, 2)}, {C2S_ARRAY(x, count)}, {C2S_ARRAY(y, count)}};
    EXPECT_OK(c2s_device_call(fixture->device, saxpy, &count, parameters, 3, ERROR));
    for (int i = 0; i < LENGTH; i++) cr_assert_eq((int)y[i], 3 * i);
    cr_assert_gt(fixture_count(fixture, &(c2s_counters){0}).merged_dispatches, 0);
    count++;
    EXPECT_STATUS(C2S_FAULT, c2s_device_call(fixture->device, saxpy, &count, parameters, 3, ERROR));
    EXPECT_MESSAGE("IndexOutOfRangeException in kernel Kernels.Saxpy at work item (1003), /src/Kernels.cs:12");
}

DEVICE_TEST(format1, constants_and_groups) {
    enum { ROWS = 16, COLUMNS = 12, CELLS = ROWS * COLUMNS };
    int *cells = fixture_array(fixture, CELLS, -1, 0);
    c2s_parameter parameters[] = {{C2S_VALUE(int, COLUMNS)}, {C2S_ARRAY(cells, CELLS)}};
    EXPECT_OK(c2s_device_call(fixture->device, load_kept(fixture, "Table"), (uint64_t[]){ROWS, COLUMNS}, parameters, 2,
                              ERROR));
    const int primes[] = {2, 3, 5, 7, 11};
    EXPECT_INTS(cells, 0, CELLS, (i < COLUMNS ? 0 : cells[i - COLUMNS]) + primes[(i % COLUMNS + i / COLUMNS) % 5]);

    for (int i = 0; i < CELLS; i++) cells[i] = i;
    EXPECT_OK(
        c2s_device_call(fixture->device, load_kept(fixture, "Reverse"), &(uint64_t){CELLS}, parameters + 1, 1, ERROR));
    EXPECT_INTS(cells, 0, CELLS, i ^ 63);
}

DEVICE_TEST(format1, loop_lengths_and_both_directions) {
    enum { LENGTH = (1 << 18) + 5 };
    c2s_module *nested = load_kept(fixture, "Nested");
    c2s_span values = fixture_buffer(fixture, LENGTH, 0, 4);
    fixture->device->filling_items = LENGTH;
    fixture->device->time_before_specializing = 0;
    c2s_parameter parameters[] = {{C2S_VALUE(int, 1)}, {C2S_VALUE(int, 3)}, {C2S_BUFFER(int, values.memory, LENGTH)}};
    for (int launch = 1; launch <= 2; launch++) {
        EXPECT_OK(c2s_device_call(fixture->device, nested, &(uint64_t){LENGTH}, parameters, 3, ERROR));
        cr_assert_eq(fixture->device->went_backwards, launch == 1);
        const int *ints = fixture_read(fixture, values);
        EXPECT_INTS(ints, 0, LENGTH, launch == 1 ? 4 * i + 3 : 4 * i);
    }
    cr_assert_gt(fixture_count(fixture, &(c2s_counters){0}).specialized_dispatches, 0);
}

DEVICE_TEST(format1, loop_lengths_count_only_in_a_kernel_that_is_slower_than_its_transfers) {
    c2s_device *device = fixture->device;
    c2s_module *nested = load_kept(fixture, "Nested");
    int values[64] = {0};
    uint64_t count = 64;
    c2s_parameter parameters[] = {{C2S_VALUE(int, 1)}, {C2S_VALUE(int, 3)}, {C2S_ARRAY(values, count)}};
    EXPECT_OK(c2s_device_call(device, nested, &count, parameters, 3, ERROR));
    for (int is_slow = 0; is_slow <= 1; is_slow++) {
        Pipelines *pipelines = NULL;
        lock_take(&device->lock);
        EXPECT_OK(pipelines_find(device, nested, &pipelines, ERROR));
        device->time_before_specializing = 0.1;
        pipelines->build_time = 0;
        pipelines->time_per_item = is_slow ? 10 : 0.01;
        lock_drop(&device->lock);
        EXPECT_OK(c2s_device_call(device, nested, &count, parameters, 3, ERROR));
        cr_assert_eq(fixture_count(fixture, &(c2s_counters){0}).specialized_dispatches > 0, is_slow);
    }
}

Test(format1, every_truncation_and_every_damaged_byte_is_refused) {
    size_t size = 0;
    char *bytes = read_kept("Reverse", &size);
    c2s_module *module = NULL;
    for (size_t at = 0; at < size; at++) {
        if (c2s_module_load(bytes, at, &module, NULL) != C2S_ERROR_MODULE) cr_assert_fail("%zu bytes were taken", at);
        char bit = (char)(1 << at / 4 % 7);
        bytes[at] = (char)(bytes[at] ^ bit);
        if (c2s_module_load(bytes, size, &module, NULL) != C2S_ERROR_MODULE)
            cr_assert_fail("byte %zu is unchecked", at);
        bytes[at] = (char)(bytes[at] ^ bit);
    }
    free(bytes);
}

Test(format1, a_newer_format_is_refused_as_such) {
    static const char seal[] = "cil2spv format 00000001";
    Fixture *fixture = &(Fixture){0};
    size_t size = 0;
    char *bytes = read_kept("Saxpy", &size);
    size_t at = 0;
    while (memcmp(bytes + at, seal, strlen(seal)) != 0) at += 4;
    bytes[at + strlen(seal) - 2] = '9';
    c2s_module *module = NULL;
    EXPECT_STATUS(C2S_ERROR_MODULE, c2s_module_load(bytes, size, &module, ERROR));
    EXPECT_MESSAGE("another format version");
    free(bytes);
}
