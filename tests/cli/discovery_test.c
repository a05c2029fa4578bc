// Which kernels are found. Running the fixtures shows that none is missed, and their lists that none is added.
#include "frontend-cil/kernels/search.h"
#include "tests/cli/harness.h"
#include "tests/common/random.h"

CLI_SUITE(discovery);

static void check_cases(const char *fixture, const char *level) {
    const char *assembly = copy_fixture(fixture);
    cr_assert_str_eq(SUCCEED(assembly, "--list"),
                     (const char *)read_file(source_path("tests/cli/fixtures/Discovery/kernels.txt")).at);
    SUCCEED("Cli.Toolkit.dll", "--embed", level);
    SUCCEED(assembly, "--embed", level);
    const char *output = run_program(assembly);
    cr_assert_str_eq(output, "0 failed\n", "%s", output);
}

Test(discovery, release_code) { check_cases("Discovery", "-g"); }

Test(discovery, debug_code) { check_cases("DiscoveryDebug", "-O0"); }

Test(discovery, fsharp_closures) {
    const char *assembly = copy_fixture("FSharp");
    cr_assert_eq(count_occurrences(SUCCEED(assembly, "--list"), "\n"), 3);
    SUCCEED(assembly, "--embed");
    cr_assert_str_eq(run_program(assembly), "3 105 207\n");
}

Test(discovery, a_library_holds_only_its_complete_kernels) {
    cr_assert_str_eq(SUCCEED(copy_fixture("Toolkit"), "--list"), "Toolkit.Map.lambda\nToolkit.ClearThen.lambda\n");
}

Test(discovery, a_program_need_not_name_our_library) {
    cr_assert_str_eq(SUCCEED(copy_fixture("Consumer"), "--list"), "Toolkit.Map.lambda\n");
}

Test(discovery, an_unrelated_assembly_has_no_kernels) {
    copy_fixture("FSharp");
    Cursor original = read_file("FSharp.Core.dll");
    cr_assert_str_empty(SUCCEED("FSharp.Core.dll", "--list"));
    SUCCEED("FSharp.Core.dll", "--embed", "-o", "out");
    cr_assert(has_content("FSharp.Core.dll", original));
    cr_assert_not(file_exists("out"));
}

static const CilKernel *find_kernel(CilKernelList kernels, const char *file_name) {
    VEC_EACH (kernel, kernels)
        if (!strcmp(kernel->file_name, file_name)) return kernel;
    cr_assert_fail("no kernel %s", file_name);
    return NULL;
}

Test(discovery, options_and_bindings) {
    Diagnostics diagnostics = {.arena = test_arena()};
    CilProgram *program = cil_open_program(test_arena(), &diagnostics, copy_fixture("Discovery"), NULL, 0);
    CilKernelList kernels = cil_find_kernels(program, &diagnostics);

    const CilKernel *kernel = find_kernel(kernels, "Cases.Options.lambda");
    cr_assert(kernel->rank == 2 && kernel->unchecked && !kernel->fast_math);
    cr_assert_arr_eq(kernel->group_size, ((uint32_t[]){32, 2, 0}), sizeof kernel->group_size);
    cr_assert(find_kernel(kernels, "Counter.Step")->unchecked);
    cr_assert(find_kernel(kernels, "Toolkit.Map.lambda-4")->fast_math);

    kernel = find_kernel(kernels, "Toolkit.Map.lambda-3");
    cr_assert(!kernel->fast_math && kernel->binding_count == 1 && kernel->bindings[0].binding_count == 2);
    cr_assert_str_eq(kernel->bindings[0].field->name, "function");
    cr_assert_str_eq(cil_display_method(kernel->bindings[0].bindings[1].target), "Cases.MappedTwice.lambda");
    cr_assert_eq(find_kernel(kernels, "Cases.CapturedDelegates.lambda")->binding_count, 1);

    kernel = find_kernel(kernels, "ToolkitKernels.Apply");
    cr_assert(kernel->binding_count == 1 && !kernel->bindings[0].field && kernel->bindings[0].parameter == 1);
    cil_close_program(program);
}

Test(discovery, file_names_are_safe_and_distinct) {
    const char *const cases[][2] = {
        {"Kernels.Pair<int, float[]>", "Kernels.Pair-int-float__"},
        {"../../etc/passwd", "_._.._etc_passwd"},
        {"-r\\a:b\n", "_r_a_b_"},
        {"", "_"},
        {"Con.Run", "_Con.Run"},
        {"Ядро\xFF\xD0", "Ядро__"},
        {"\xE0\x80\xAF", "___"},
        {"COM²", "_COM²"},
        {"A<2>", "A-2"},
        {"A", "A"},
        {"a", "a-3"},
        {"A", "A-4"},
    };
    Map taken = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(kernel_choose_file_name(test_arena(), &taken, cases[i][0]), cases[i][1]);
    cr_assert_eq(strlen(kernel_choose_file_name(test_arena(), &taken, arena_format(test_arena(), "%0999d", 1))), 120);
}

// Each run must end with a status, and the sanitizers watch the rest.
Test(discovery, damaged_assemblies_are_survived) {
    Cursor original = read_file(copy_fixture("Discovery"));
    uint8_t *damaged = arena_allocate(test_arena(), original.left, 1);
    uint64_t state = 1;
    unsigned refusals = 0;
    for (unsigned round = 0; round < 150; round++) {
        memcpy(damaged, original.at, original.left);
        for (unsigned change = 0; change < 12; change++) {
            size_t place = test_random(&state) % original.left;
            damaged[place] = (uint8_t)test_random(&state);
        }
        write_file("damaged.dll", damaged, original.left);
        Outcome outcome = RUN("damaged.dll", "--list");
        cr_assert_eq(outcome.status, strstr(outcome.errors, "error C2S") ? CLI_BAD_INPUT : CLI_SUCCESS);
        refusals += outcome.status == CLI_BAD_INPUT;
    }
    cr_assert_gt(refusals, 0);
}
