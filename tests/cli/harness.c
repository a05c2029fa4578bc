#include "tests/cli/harness.h"

#include "tests/common/files.h"

#include <stdlib.h>
#include <unistd.h>

// Criterion runs each test in a process of its own.
static struct {
    Arena arena;
    const char *root, *build;
    char *directory;
} sandbox;

Arena *test_arena(void) { return &sandbox.arena; }

const char *source_path(const char *path) { return file_join(test_arena(), sandbox.root, path); }

void enter_sandbox(void) {
    sandbox.root = file_real_path(test_arena(), ".");
    sandbox.build = file_real_path(test_arena(), TEST_BUILD_DIR);
    sandbox.directory = file_join(test_arena(), sandbox.build, "tests/cli-XXXXXX");
    cr_assert(mkdtemp(sandbox.directory));
    cr_assert_eq(chdir(sandbox.directory), 0);
    cr_assert_eq(setenv("CIL2SPV_VERIFY", "1", 1), 0);
}

void leave_sandbox(void) {
    test_remove_tree(test_arena(), sandbox.directory);
    arena_free(test_arena());
}

Cursor read_file(const char *path) {
    FileCopy copy = test_read_file(test_arena(), path);
    return cursor_over(copy.bytes, copy.size);
}

void write_file(const char *path, const void *bytes, size_t size) { test_write_file(test_arena(), path, bytes, size); }

void write_text(const char *path, const char *text) { write_file(path, text, strlen(text)); }

bool has_content(const char *path, Cursor content) {
    Cursor found = read_file(path);
    return found.left == content.left && !memcmp(found.at, content.at, content.left);
}

const char *list_directory(const char *path) {
    NameList names = {0};
    Text text = {0};
    cr_assert_null(file_list_directory(test_arena(), path, &names), "%s", path);
    VEC_EACH (name, names) text_append(test_arena(), &text, "%s ", *name);
    return text.count ? text.items : "";
}

const char *copy_fixture(const char *name) {
    const char *directory = arena_format(test_arena(), "%s/dotnet/bin/Cli.%s/release", sandbox.build, name);
    NameList names = {0};
    cr_assert_null(file_list_directory(test_arena(), directory, &names), "%s", directory);
    VEC_EACH (entry, names) {
        const char *path = file_join(test_arena(), directory, *entry);
        if (file_is_directory(path)) continue;
        Cursor content = read_file(path);
        write_file(*entry, content.at, content.left);
    }
    return arena_format(test_arena(), "Cli.%s.dll", name);
}

static const char *close_stream(FILE *stream, char **buffer) {
    cr_assert_eq(fclose(stream), 0);
    const char *text = arena_format(test_arena(), "%s", *buffer);
    free(*buffer);
    return text;
}

Outcome run_command(const char *const *arguments) {
    int count = 0;
    while (arguments[count]) count++;
    char *output = NULL, *errors = NULL;
    size_t output_size = 0, errors_size = 0;
    FILE *output_stream = open_memstream(&output, &output_size), *error_stream = open_memstream(&errors, &errors_size);
    int status = cli_run_command(count, (char *const *)arguments, output_stream, error_stream);
    return (Outcome){status, close_stream(output_stream, &output), close_stream(error_stream, &errors)};
}

const char *expect_success(Outcome outcome) {
    cr_assert_str_empty(outcome.errors, "%s", outcome.errors);
    cr_assert_eq(outcome.status, CLI_SUCCESS);
    return outcome.output;
}

void expect_one_error(Outcome outcome, const char *text) {
    cr_assert_eq(outcome.status, CLI_BAD_INPUT, "status %d: %s", outcome.status, outcome.errors);
    cr_assert_str_empty(outcome.output);
    cr_assert_eq(count_occurrences(outcome.errors, "\n"), 1, "%s", outcome.errors);
    cr_assert(strstr(outcome.errors, text), "no \"%s\" in: %s", text, outcome.errors);
}

const char *build_path(const char *path) { return file_join(test_arena(), sandbox.build, path); }

const char *run_program(const char *assembly) {
    Cursor runtime = read_file(build_path("lib/libcil2spv_rt.so"));
    write_file("libcil2spv_rt.so", runtime.at, runtime.left);
    cr_assert_eq(setenv("CIL2SPV_DEVICE", "vulkan", 1), 0);
    // NOLINTNEXTLINE(cert-env33-c): the name is a fixture's
    int status = system(arena_format(test_arena(), "dotnet %s >output.txt 2>errors.txt", assembly));
    const char *output = (const char *)read_file("output.txt").at;
    cr_assert_eq(status, 0, "%s%s", output, (const char *)read_file("errors.txt").at);
    return output;
}
