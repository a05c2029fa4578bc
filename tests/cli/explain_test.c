// --explain, on the kernels of fixtures/Explain/Explained.cs.
#include "tests/cli/harness.h"

CLI_SUITE(explain);

static const char *explain(const char *kernel) {
    const char *name = arena_format(test_arena(), "Explained.%s", kernel);
    return SUCCEED(copy_fixture("Explain"), "--explain", "--kernel", name);
}

static void expect_line(const char *output, unsigned line, const char *start) {
    const char *expected = arena_format(test_arena(), "Explained.cs(%u): %s", line, start);
    cr_assert_eq(count_occurrences(output, expected), 1, "'%s' is not once in:\n%s", expected, output);
}

Test(explain, a_plain_kernel_is_merged_and_widened) {
    const char *output = explain("Add");
    expect_line(output, 7, "check for IndexOutOfRangeException is only in the general variant (2 places)\n");
    expect_line(output, 7, "merged: 4 work items share a thread");
    expect_line(output, 7, "widened: 4 loads become one of 16 bytes\n");
    expect_line(output, 7, "widened: 4 stores become one of 16 bytes\n");
    cr_assert_not(strstr(output, "remains"), "%s", output);
}

Test(explain, an_index_from_memory_keeps_its_check_until_it_is_clamped) {
    const char *output = explain("Gather");
    expect_line(output, 13, "check for IndexOutOfRangeException remains: the index or the length is read from memory");
    expect_line(output, 13, "not merged: the check here remains\n");
    cr_assert(strstr(output, "not widened: "), "%s", output);
    cr_assert_not(strstr(explain("Clamped"), "read from memory"));
}

Test(explain, a_check_before_a_loop_is_told_apart) {
    expect_line(explain("SumRuns"), 25,
                "check for IndexOutOfRangeException remains: it is tested once before the loop");
}

Test(explain, a_loop_to_a_computed_limit_loses_its_checks) {
    const char *output = explain("Filter");
    cr_assert(!strstr(output, "remains") && strstr(output, "only in the general variant"), "%s", output);
}

Test(explain, obstacles_are_named_at_their_lines) {
    expect_line(explain("Halve"), 33, "not merged: neighbouring work items may leave this loop at different times\n");
    expect_line(explain("Refuse"), 40, "check for InvalidOperationException remains");
    const char *grouped = explain("Grouped");
    expect_line(grouped, 44, "no checks");
    expect_line(grouped, 44,
                "not merged: only a group of at least 128 work items in an even number of rows is merged\n");
}

Test(explain, groups_are_shaped_by_the_accesses) {
    const char *assembly = copy_fixture("Explain");
    cr_assert(strstr(SUCCEED(assembly, "--emit=spvasm", "--kernel=Explained.Copy"), "LocalSize 32 8 1"));
    cr_assert(strstr(SUCCEED(assembly, "--emit=spvasm", "--kernel=Explained.Flip"), "LocalSize 8 32 1"));
    cr_assert(strstr(SUCCEED(assembly, "--emit=spvasm", "--kernel=Explained.GatherRow"), "LocalSize 512 1 1"));
}

Test(explain, every_kernel_is_explained_and_nothing_is_written) {
    const char *assembly = copy_fixture("Explain");
    const char *before = list_directory(".");
    cr_assert_eq(count_occurrences(SUCCEED(assembly, "--explain"), "\n\n"), 11);
    cr_assert_str_eq(list_directory("."), before);
}

Test(explain, without_symbols_methods_stand_for_lines) {
    const char *assembly = copy_fixture("Explain");
    cr_assert_null(file_remove("Cli.Explain.pdb"));
    const char *output = SUCCEED(assembly, "--explain", "--kernel", "Explained.Add");
    cr_assert(strstr(output, "\nExplained.Add: merged: "), "%s", output);
}

Test(explain, options_that_contradict_it_are_refused) {
    cr_assert_eq(RUN("a.dll", "--explain", "--list").status, CLI_BAD_CALL);
    cr_assert_eq(RUN("a.dll", "--explain", "--embed").status, CLI_BAD_CALL);
    cr_assert_eq(RUN("a.dll", "--explain", "-O0").status, CLI_BAD_CALL);
}
