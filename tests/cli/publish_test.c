// What publishing needs: modules without source names, and the roots that keep the trimmer from what modules name.
#include "tests/cli/harness.h"

CLI_SUITE(publish);

Test(publish, no_source_leaves_no_file_name_in_a_module) {
    const char *assembly = copy_fixture("Sample");
    cr_assert(strstr(SUCCEED(assembly, "--emit", "interface"), "Program.cs"));
    cr_assert(strstr(SUCCEED(assembly, "--emit", "spvasm", "-g"), "OpLine"));
    cr_assert_null(strstr(SUCCEED(assembly, "--emit", "interface", "--no-source"), "Program.cs"));
    cr_assert_null(strstr(SUCCEED(assembly, "--emit", "spvasm", "-g", "--no-source"), "OpLine"));
}

Test(publish, no_source_keeps_the_lines_of_errors) {
    const char *assembly = copy_fixture("Errors");
    cr_assert_str_eq(RUN(assembly, "--no-source").errors, RUN(assembly).errors);
}

Test(publish, a_module_without_symbols_does_not_name_its_folder) {
    const char *assembly = copy_fixture("Sample");
    cr_assert_null(file_remove("Cli.Sample.pdb"));
    cr_assert_null(strstr(SUCCEED(assembly, "--emit", "interface"), ".dll"));
}

Test(publish, roots_name_each_field_and_assembly_once) {
    SUCCEED(copy_fixture("Sample"), "--embed", "--roots", "kept");
    const char *descriptor = (const char *)read_file("kept.descriptor.xml").at;
    cr_assert_eq(count_occurrences(descriptor, "\"Program/&#60;&#62;c__DisplayClass0_0\" preserve=\"nothing\">"
                                               "<field name=\"values\"/>"),
                 1);
    cr_assert_eq(count_occurrences(descriptor, "\"Cli.Sample\"><type fullname=\"&#60;Module&#62;\""), 1);
    cr_assert_eq(count_occurrences((const char *)read_file("kept.rd.xml").at, "<Type"), 0);
}
