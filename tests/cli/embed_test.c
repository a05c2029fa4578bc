// --embed: the resource that holds the modules, and what stays as it was in the assembly.
#include "frontend-cil/embed/embed.h"
#include "tests/cli/harness.h"

#include <sys/stat.h>
#include <unistd.h>

CLI_SUITE(embed);

static CilImage *read_image(Cursor file) {
    CilImage *image = ARENA_NEW(test_arena(), CilImage);
    cr_assert_null(cil_read_image(file.at, file.left, image));
    return image;
}

static Cursor read_modules(Cursor file) {
    const CilImage *image = read_image(file);
    return cil_read_resource(image, cil_find_module_resource(image));
}

Test(embed, the_program_runs_with_its_resources_and_symbols) {
    const char *assembly = copy_fixture("Sample"), *before = list_directory(".");
    SUCCEED(assembly, "--embed");
    cr_assert_str_eq(list_directory("."), before);
    cr_assert_str_eq(run_program(assembly), "hello 102 104 106\nline 10\n");
}

Test(embed, the_resource_holds_each_module_with_its_key) {
    const char *assembly = copy_fixture("Sample");
    SUCCEED(assembly, "--embed", "-o", "out");
    Cursor resource = read_modules(read_file(assembly)), header = resource;
    cr_assert_arr_eq(cursor_take(&header, 16).at, "C2SMODS\0\1\0\0\0\3\0\0\0", 16);
    const char *const names[][2] = {{"out/Kernels.Twice.spv", "Kernels::Twice(System.Int32,"},
                                    {"out/Kernels.Grid.spv", "Kernels::Grid(System.Int64,"},
                                    {"out/Program.Main.lambda.spv", "Program+<>c__DisplayClass0_0::"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        uint32_t entry[4];
        for (size_t j = 0; j < COUNT_OF(entry); j++) entry[j] = cursor_read_u32(&header);
        cr_assert_eq(entry[0] % 4, 0);
        cr_assert(has_content(names[i][0], cursor_slice(resource, entry[0], entry[1])));
        Cursor key = cursor_slice(resource, entry[2], entry[3]);
        cr_assert(key.left > strlen(names[i][1]) && !memcmp(key.at, names[i][1], strlen(names[i][1])));
    }
}

Test(embed, the_result_does_not_depend_on_earlier_runs) {
    const char *const fixtures[] = {"Sample", "FSharp"};
    for (size_t i = 0; i < COUNT_OF(fixtures); i++) {
        const char *assembly = copy_fixture(fixtures[i]);
        SUCCEED(assembly, "--embed");
        Cursor once = read_file(assembly);
        SUCCEED(assembly, "--embed");
        cr_assert(has_content(assembly, once));
        SUCCEED(assembly, "--embed", "-g", "-O0");
        cr_assert_not(has_content(assembly, once));
        SUCCEED(assembly, "--embed");
        cr_assert(has_content(assembly, once));
    }
}

Test(embed, no_modules_leave_an_empty_resource) {
    const char *assembly = copy_fixture("Sample");
    Cursor original = read_file(assembly), patched;
    cr_assert_null(cil_embed_modules(test_arena(), read_image(original), (CilModuleList){0}, &patched));
    cr_assert(has_content(assembly, patched));
    SUCCEED(assembly, "--embed");
    cr_assert_null(cil_embed_modules(test_arena(), read_image(read_file(assembly)), (CilModuleList){0}, &patched));
    Cursor resource = read_modules(patched);
    cr_assert(!resource.failed && !resource.left);
}

Test(embed, links_and_permissions_stay) {
    const char *assembly = copy_fixture("Sample");
    cr_assert_eq(chmod(assembly, 0750), 0);
    cr_assert_eq(symlink(assembly, "link.dll"), 0);
    SUCCEED("link.dll", "--embed");
    struct stat status;
    cr_assert(!lstat("link.dll", &status) && S_ISLNK(status.st_mode));
    cr_assert(!stat(assembly, &status) && (status.st_mode & 0777U) == 0750);
    cr_assert_gt(read_modules(read_file(assembly)).left, 0);
}

Test(embed, an_assembly_that_cannot_take_modules_is_left_alone) {
    expect_one_error(RUN(copy_fixture("Consumer"), "--embed"),
                     "C2S0004: cannot embed the modules: the assembly has no");
    const char *assembly = copy_fixture("Sample");
    Cursor longer = read_file(assembly);
    longer.left++;
    write_file(assembly, longer.at, longer.left);
    expect_one_error(RUN(assembly, "--embed", "-o", "out"), "data follows");
    cr_assert(has_content(assembly, longer));
    cr_assert_not(file_exists("out"));
}
