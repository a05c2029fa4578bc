// Runs the command in this process, and programs that it has compiled in another. Each test works in an empty directory
// of its own, which is the current one.
#pragma once

#include "cli/command.h"
#include "frontend-cil/metadata/cursor.h"
#include "support/file.h"
#include "tests/common/text.h"

#include <criterion/criterion.h>
#include <string.h>

#define CLI_SUITE(name) TestSuite(name, .init = enter_sandbox, .fini = leave_sandbox, .timeout = 300)

typedef struct Outcome {
    int status;
    const char *output, *errors;
} Outcome;

void enter_sandbox(void);
void leave_sandbox(void);
// Freed when the test ends.
Arena *test_arena(void);
// The absolute path of a file in the repository.
const char *source_path(const char *path);
// Likewise in the build's directory.
const char *build_path(const char *path);

// Copies what the fixture's build has made into the current directory, and returns the name of its assembly.
const char *copy_fixture(const char *name);

#define RUN(...) run_command((const char *[]){"cil2spv", __VA_ARGS__, NULL})
Outcome run_command(const char *const *arguments);
// Asserts that the command succeeds without a word on the error stream, and returns its output.
#define SUCCEED(...) expect_success(RUN(__VA_ARGS__))
const char *expect_success(Outcome outcome);
// Asserts status 1, no output, and a single line that holds `text`.
void expect_one_error(Outcome outcome, const char *text);
// Runs an assembly on a Vulkan device, asserts that it ends well, and returns its output.
const char *run_program(const char *assembly);

// The content is followed by a zero.
Cursor read_file(const char *path);
void write_file(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
bool has_content(const char *path, Cursor content);
// The entries, in byte order, with a space after each.
const char *list_directory(const char *path);
