#include "tests/backend-spirv/harness.h"

#include "ir/analysis/verify.h"
#include "ir/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FAULT_COUNT = 8 };

uint64_t test_count_seeds(uint64_t usual) {
    const char *factor = getenv("CIL2SPV_TEST_SEEDS");
    return usual * (factor ? strtoull(factor, NULL, 10) : 1);
}

static bool locate(void *context, const IrLocation *location, SourcePosition *position) {
    (void)context;
    *position = (SourcePosition){.file = "Test.cs", .method = "Test.Run", .line = location->offset, .column = 1};
    return true;
}

static uint32_t add_parameter(TestKernel *test, uint32_t size) {
    uint32_t position = test->kernel.paths.count;
    c2s_path path = {"parameter", "", "", C2S_PATH_PARAMETER, C2S_NONE, position, size};
    VEC_PUSH(&test->arena, test->kernel.paths, path);
    return position;
}

TestKernel *test_create_kernel(uint64_t extent) {
    TestKernel *test = calloc(1, sizeof *test);
    cr_assert(test);
    Arena *arena = test->diagnostics.arena = &test->arena;
    test->module = (IrModule){.arena = arena, .locate = locate};
    test->kernel =
        (IrKernel){.arena = arena, .name = "Test.Run", .key = "Test::Run()", .rank = 1, .index_sizes = {4, 4, 4}};
    test->optimizes = test->options.checks_all = true;
    test->extent[0] = extent;
    test->extent[1] = test->extent[2] = 1;
    for (uint32_t index = 0; index < FAULT_COUNT; index++) {
        VEC_PUSH(arena, test->module.faults,
                 (IrFault){"System.Exception", arena_format(arena, "fault %u", index), index + 1});
    }
    uint64_t seed = extent;
    for (uint32_t index = 0; index < BUFFER_COUNT; index++) {
        c2s_buffer buffer = {"", "", "System.Int64", C2S_BUFFER_ELEMENTS, add_parameter(test, 0), 8, 8, 0, 0};
        VEC_PUSH(arena, test->kernel.buffers, buffer);
        VEC_PUSH(arena, test->kernel.arguments,
                 (c2s_argument){.kind = C2S_ARGUMENT_ADDRESS, .source = index, .size = 8});
        test->homes[index] = index;
        test->buffers[index] = arena_allocate(arena, BUFFER_SIZE, 1);
        for (uint32_t byte = 0; byte < BUFFER_SIZE; byte++) test->buffers[index][byte] = (uint8_t)test_random(&seed);
    }
    return test;
}

void test_release_kernel(TestKernel *test) {
    arena_free(&test->arena);
    free(test);
}

void test_add_value(TestKernel *test, uint32_t size, uint64_t bits) {
    uint32_t position = add_parameter(test, size);
    test->arguments[position] = bits;
    VEC_PUSH(&test->arena, test->kernel.arguments,
             (c2s_argument){.kind = C2S_ARGUMENT_VALUE, .source = position, .size = size});
}

void test_parse_kernel(TestKernel *test, const char *body) {
    const char *error = NULL;
    const char *text = arena_format(&test->arena, "function \"kernel\"() void {\n%s\n}\n", body);
    IrFunction *function = test->kernel.function = ir_parse_text(&test->module, text, &error);
    cr_assert(function, "%s", error);
    error = ir_verify_function(function, &test->arena);
    cr_assert(!error, "%s", error);
    uint32_t line = 0;
    IR_EACH_BLOCK (block, function)
        IR_EACH_VALUE (value, block) value->location = ir_create_location(&test->arena, test, ++line);
    test->original = ir_copy_function(function, &test->arena);
}

// Validators differ by version, so a second one can be named.
static void validate_externally(TestKernel *test) {
    const char *validator = getenv("CIL2SPV_TEST_SPIRV_VAL");
    if (!validator || !*validator) return;
    // NOLINTNEXTLINE(cert-env33-c): the command is a constant, and the shell expands the path as one word
    FILE *input = popen("\"$CIL2SPV_TEST_SPIRV_VAL\" --target-env vulkan1.2 -", "w");
    cr_assert(input);
    fwrite(test->spirv.words, sizeof(uint32_t), test->spirv.word_count, input);
    cr_assert_eq(pclose(input), 0, "%s refuses the module", validator);
}

bool test_try_compile(TestKernel *test) {
    IrKernel *kernel = &test->kernel;
    IrVariants variants = test->optimizes ? ir_make_variants(kernel, true) : ir_keep_general(kernel);
    VEC_EACH (variant, variants.list) {
        const char *error = ir_verify_function(variant->function, &test->arena);
        cr_assert(!error, "%s: %s", kernel->name, error);
    }
    return spirv_compile_kernel(kernel, variants, test->options, &test->diagnostics, &test->spirv);
}

void test_compile(TestKernel *test) {
    cr_assert(test_try_compile(test), "%s", test->diagnostics.text.items);
    const char *error = ir_verify_function(test->kernel.function, &test->arena);
    cr_assert(!error, "%s", error);
    validate_externally(test);
}

bool test_module_contains(TestKernel *test, const char *assembly) {
    return strstr(spirv_disassemble(&test->arena, &test->spirv), assembly) != NULL;
}

void test_interpret(TestKernel *test, const IrFunction *function) {
    IrMachine machine = {.arena = &test->arena,
                         .arguments = test->arguments,
                         .argument_count = COUNT_OF(test->arguments),
                         .hook = test->hook,
                         .context = test};
    uint64_t addresses[BUFFER_COUNT];
    for (uint32_t index = 0; index < BUFFER_COUNT; index++) {
        test->expected[index] = arena_copy(&test->arena, test->buffers[index], BUFFER_SIZE);
        addresses[index] = ir_map_memory(&machine, test->expected[index], BUFFER_SIZE);
    }
    for (uint32_t index = 0; index < BUFFER_COUNT; index++)
        test->arguments[index] = addresses[test->homes[index]] + test->starts[index];
    test->fault = (IrResult){.outcome = IR_RETURNED};
    for (uint64_t item = 0; item < test->extent[0] * test->extent[1] * test->extent[2]; item++) {
        for (uint64_t axis = 0, rest = item; axis < 3; rest /= test->extent[axis++]) {
            machine.index[axis] = (uint64_t)test->first[axis] + rest % test->extent[axis];
        }
        IrResult result = ir_interpret(&machine, function, NULL);
        cr_assert(result.outcome != IR_TRAPPED, "%s", result.trap);
        if (result.outcome != IR_THREW || test->fault.outcome == IR_THREW) continue;
        test->fault = result;
        memcpy(test->fault_index, machine.index, sizeof test->fault_index);
    }
}

void __lsan_do_leak_check(void); // clang-tidy does not find the header of gcc's sanitizers

// Each test is a process of its own, which opens the device when it first needs it.
static c2s_context *context;
static c2s_device *device;

// Lavapipe 26 loses some of LLVM's memory with each pipeline.
const char *__lsan_default_suppressions(void) { return "leak:libLLVM"; }
const char *__lsan_default_options(void) { return "print_suppressions=0"; }

static void close_device(void) {
    c2s_device_release(device);
    __lsan_do_leak_check(); // once the driver is unloaded, what its globals hold would count as lost
    c2s_context_release(context);
}

const c2s_device_info *test_device_info(void) {
    if (!device) {
        c2s_error error;
        cr_assert_eq(c2s_context_create(&context, &error), C2S_OK, "%s", error.message);
        c2s_device_options options = {.cache_directory = ""};
        cr_assert_eq(c2s_device_open(context, 0, &options, &device, &error), C2S_OK, "%s", error.message);
        atexit(close_device);
    }
    return c2s_context_device_info(context, 0);
}

uint8_t *test_fill_block(TestKernel *test) {
    const c2s_interface *interface = test->spirv.interface;
    uint8_t *block = arena_allocate(&test->arena, interface->block_size, 1);
    for (uint32_t index = 0; index < interface->argument_count; index++) {
        const c2s_argument *argument = &interface->arguments[index];
        if (argument->kind != C2S_ARGUMENT_VALUE) continue;
        memcpy(block + argument->offset, &test->arguments[interface->paths[argument->source].position], argument->size);
    }
    return block;
}

c2s_status test_launch(TestKernel *test, bool from_host) {
    test_device_info();
    c2s_error *error = &test->error;
    c2s_span spans[BUFFER_COUNT] = {0};
    c2s_launch launch = {.spans = spans};
    cr_assert_eq(c2s_module_load(test->spirv.words, 4 * test->spirv.word_count, &launch.module, error), C2S_OK, "%s",
                 error->message);
    const c2s_interface *interface = c2s_module_interface(launch.module);
    launch.arguments = test_fill_block(test);
    launch.span_count = interface->buffer_count;
    memcpy(launch.first, test->first, sizeof launch.first);
    memcpy(launch.extent, test->extent, sizeof launch.extent);

    c2s_memory *memories[BUFFER_COUNT] = {0};
    for (uint32_t home = 0; home < BUFFER_COUNT; home++) {
        test->actual[home] = arena_copy(&test->arena, test->buffers[home], BUFFER_SIZE);
        if (from_host) continue;
        cr_assert_eq(c2s_memory_create(device, BUFFER_SIZE, 0, &memories[home], NULL), C2S_OK);
        cr_assert_eq(c2s_memory_upload(memories[home], 0, test->actual[home], BUFFER_SIZE, NULL), C2S_OK);
    }
    for (uint32_t index = 0; index < launch.span_count; index++) {
        uint32_t argument = interface->paths[interface->buffers[index].path].position;
        uint32_t home = test->homes[argument];
        uint32_t start = test->starts[argument];
        spans[index] = (c2s_span){memories[home], from_host ? test->actual[home] : NULL, start, BUFFER_SIZE - start};
    }
    c2s_counters before;
    c2s_counters after;
    c2s_device_counters(device, &before);
    c2s_status status = c2s_device_launch(device, &launch, error);
    if (status == C2S_OK) status = c2s_device_synchronize(device, error);
    c2s_device_counters(device, &after);
    test->specialized_dispatches = after.specialized_dispatches - before.specialized_dispatches;
    test->dispatches = after.dispatches - before.dispatches;
    for (uint32_t home = 0; home < BUFFER_COUNT && !from_host; home++) {
        cr_assert_eq(c2s_memory_download(memories[home], 0, test->actual[home], BUFFER_SIZE, NULL), C2S_OK);
        c2s_memory_release(memories[home]);
    }
    c2s_module_release(launch.module);
    return status;
}

static void require_same_memory(const TestKernel *test) {
    for (uint32_t index = 0; index < BUFFER_COUNT; index++) {
        const uint8_t *actual = test->actual[index];
        const uint8_t *expected = test->expected[index];
        uint32_t byte = 0;
        while (byte < BUFFER_SIZE && actual[byte] == expected[byte]) byte++;
        cr_assert_eq(byte, BUFFER_SIZE, "%s: byte %u of buffer %u is %02x, and should be %02x", test->kernel.name, byte,
                     index, actual[byte % BUFFER_SIZE], expected[byte % BUFFER_SIZE]);
    }
}

void test_compare(TestKernel *test) {
    test_interpret(test, test->original);
    test_compile(test);
    bool throws = test->fault.outcome == IR_THREW;
    c2s_status status = test_launch(test, false);
    cr_assert_eq(status, throws ? C2S_FAULT : C2S_OK, "%s: %s", test->kernel.name,
                 status ? test->error.message : "no fault");
    require_same_memory(test);
    if (throws) {
        const c2s_site *site = &test->spirv.interface->sites[test->error.site - 1];
        cr_assert_str_eq(site->message, test->module.faults.items[test->fault.fault].message, "%s", test->kernel.name);
        cr_assert_arr_eq(test->error.index, test->fault_index, test->kernel.rank * sizeof(int64_t), "%s",
                         test->kernel.name);
    } else {
        // Host memory is transferred as the access summary says.
        cr_assert_eq(test_launch(test, true), C2S_OK, "%s", test->error.message);
        require_same_memory(test);
    }
}

void test_run_text(TestKernel *test, const char *body) {
    test_parse_kernel(test, body);
    test_compare(test);
    test_release_kernel(test);
}
