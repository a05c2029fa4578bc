// Compiles a kernel from IR, runs it on the first Vulkan device, and compares it with the interpreter.
#pragma once

#include "backend-spirv/backend.h"
#include "cil2spv_rt.h"
#include "ir/interpret.h"
#include "tests/common/random.h"

#include <criterion/criterion.h>

// Arguments 0 to 2 of a kernel are the addresses of its buffers. Its values follow.
enum { BUFFER_COUNT = 3, MOST_VALUES = 80, BUFFER_SIZE = 1 << 16 };

// %in and %out are the work item's own words of buffers 0 and 1, and %x is what %in holds.
#define WORD_PROLOGUE                                                                                                  \
    "entry:\n %wide = sext i64 index.i32:0\n %bytes = mul i64 %wide, i64:4\n"                                          \
    "%out = offset ptr argument.ptr:1, %bytes\n %in = offset ptr argument.ptr:0, %bytes\n %x = load[4] i32 %in\n"

typedef struct TestKernel {
    Arena arena;
    IrModule module;
    IrKernel kernel;
    IrFunction *original;
    bool optimizes;
    SpirvOptions options;
    Diagnostics diagnostics;
    SpirvModule spirv;

    uint8_t *buffers[BUFFER_COUNT]; // before the launch; seeded noise unless a test changes them
    // Argument i points at byte starts[i] of buffers[homes[i]]; at first that is the start of its own.
    uint32_t homes[BUFFER_COUNT], starts[BUFFER_COUNT];
    uint64_t arguments[BUFFER_COUNT + MOST_VALUES];
    int64_t first[3];
    uint64_t extent[3];

    bool (*hook)(IrMachine *, const IrValue *, const uint64_t *, uint64_t *); // the machine's context is the test
    uint8_t *expected[BUFFER_COUNT];                                          // what the interpreter left
    IrResult fault;                                                           // of its lowest failing work item
    int64_t fault_index[3];
    uint8_t *actual[BUFFER_COUNT]; // what the device left
    c2s_error error;
    uint64_t dispatches, specialized_dispatches; // of the last launch
} TestKernel;

// CIL2SPV_TEST_SEEDS multiplies the usual number, for longer runs.
uint64_t test_count_seeds(uint64_t usual);

// A kernel of rank 1, with 8 faults whose messages are "fault 0" and so on.
TestKernel *test_create_kernel(uint64_t extent);
void test_release_kernel(TestKernel *test);
void test_add_value(TestKernel *test, uint32_t size, uint64_t bits);
// Appends to a kernel's text.
#define TEST_WRITE(test, text, ...) text_append(&(test)->arena, &(text), __VA_ARGS__)
// `body` is what stands between the braces of the kernel's function. Each value gets its own source line, from 1.
void test_parse_kernel(TestKernel *test, const char *body);

bool test_try_compile(TestKernel *test);
void test_compile(TestKernel *test);
// Runs every work item of this function, and fills `expected` and `fault`.
void test_interpret(TestKernel *test, const IrFunction *function);
// The argument block of the compiled kernel.
uint8_t *test_fill_block(TestKernel *test);
// Fills `actual` and `error`, through buffers on the device or else through host memory.
c2s_status test_launch(TestKernel *test, bool from_host);
// Compiles, and requires the device to give the interpreter's memory and fault.
void test_compare(TestKernel *test);
// Parses, compares and releases.
void test_run_text(TestKernel *test, const char *body);

const c2s_device_info *test_device_info(void);
bool test_module_contains(TestKernel *test, const char *assembly);

// The body of a kernel with a random graph of blocks that ends, for work items 0 to RANDOM_ITEMS - 1.
enum { RANDOM_ITEMS = 24 };
const char *test_generate_kernel(TestKernel *test, uint64_t seed, bool may_fault);
