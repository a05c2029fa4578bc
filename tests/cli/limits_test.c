// Kernels beyond a limit are refused, and those within it compile, in the memory and the stack that the manual
// promises. The command runs as a process of its own here, without the sanitizers' overhead.
#include "tests/cli/harness.h"

#include <stdlib.h>
#include <sys/wait.h>

CLI_SUITE(limits);

static Outcome compile_confined(const char *kernel) {
    const char *assembly = copy_fixture("Limits");
    const char *command =
        arena_format(test_arena(), "ulimit -s 512; ulimit -v 2000000; '%s' %s --kernel Limits.%s 2>errors.txt",
                     build_path("bin/cil2spv"), assembly, kernel);
    int status = system(command); // NOLINT(cert-env33-c): the names are the build's and a fixture's
    cr_assert(WIFEXITED(status));
    return (Outcome){WEXITSTATUS(status), "", (const char *)read_file("errors.txt").at};
}

Test(limits, a_call_tree_that_doubles_is_refused) {
    expect_one_error(compile_confined("Doubles"), "error C2S0201: Limits.Doubles has more than 400000 operations");
}

Test(limits, generics_that_fork_without_end_are_refused) {
    expect_one_error(compile_confined("Forks"), "error C2S0201: the methods that Limits.Forks calls have too many");
}

Test(limits, calls_nest_up_to_the_limit) {
    (void)expect_success(compile_confined("Deep"));
    cr_assert(file_exists("Cli.Limits.spv/Limits.Deep.spv"));
}

static void expect_refusal(const char *kernel, const char *code, const char *reason) {
    Outcome outcome = compile_confined(kernel);
    cr_assert_eq(outcome.status, CLI_BAD_INPUT);
    cr_assert(strstr(outcome.errors, code) && strstr(outcome.errors, reason), "%.500s", outcome.errors);
}

Test(limits, deeper_calls_are_refused) { expect_refusal("TooDeep", "C2S0201", "calls nest more than 200 deep"); }

// A copy of the innermost method for each level would be beyond the limit on operations in all.
Test(limits, a_large_method_may_end_a_long_chain_of_calls) { (void)expect_success(compile_confined("DeepAndLarge")); }

Test(limits, code_that_lowering_expands_too_far_is_refused_and_ends_the_run) {
    expect_one_error(compile_confined("Divisions --kernel Limits.SixDimensions"), "more than 800,000 operations");
}

Test(limits, references_that_may_lead_to_thousands_of_objects_are_refused) {
    expect_refusal("References", "C2S0201", "too many references");
}

Test(limits, a_large_kernel_with_barriers_in_deep_handlers_is_refused) {
    expect_refusal("Handlers", "C2S0201", "too many `finally` blocks");
}

Test(limits, too_many_targets_of_virtual_calls_are_refused) {
    expect_refusal("Targets", "C2S0201", "more than 2000 targets");
}

Test(limits, a_lambda_runs_within_itself_up_to_the_limit) {
    (void)expect_success(compile_confined("Reenters"));
    expect_refusal("ReentersTooOften", "C2S0101", "is recursive");
}

Test(limits, generic_types_that_are_too_deep_or_too_wide_are_refused) {
    expect_refusal("DeepTypes", "C2S0201", "generic types expand too far");
    expect_refusal("WideTypes", "C2S0201", "generic types expand too far");
}

Test(limits, a_loop_keeps_neither_many_objects_nor_large_ones) {
    expect_refusal("KeepsMany", "C2S0103", "in a loop");
    expect_refusal("KeepsLarge", "C2S0103", "in a loop");
}

Test(limits, too_many_dimensions_are_refused) { expect_refusal("SixDimensions", "C2S0201", "at most 5 dimensions"); }

Test(limits, a_query_of_too_many_steps_is_refused_at_its_line) {
    expect_one_error(RUN(copy_fixture("LongQuery")), "LongQuery.cs(5,");
}
