// Runs each file in passes/ through the passes that its first line names, and compares the result with the .expected
// file beside it. With CIL2SPV_UPDATE_EXPECTED set, it writes those files instead.
#include "ir/analysis/verify.h"
#include "ir/passes.h"
#include "ir/text.h"
#include "tests/common/files.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

static const char *read_text(Arena *arena, const char *path) { return (const char *)test_read_file(arena, path).bytes; }

static void run_passes(IrFunction *function, const char *names, Arena *arena) {
    IrValueList calls = {0};
    IR_EACH_BLOCK (block, function)
        IR_EACH_VALUE (value, block)
            if (value->callee && strstr(names, "inline")) VEC_PUSH(arena, calls, value);
    VEC_EACH (call, calls) ir_inline_call(*call);
    if (strstr(names, "simplify")) ir_simplify(function);
    if (strstr(names, "optimize")) ir_optimize(function);
}

static void run_file(const char *path) {
    Arena arena = {0};
    IrModule module = {.arena = &arena};
    const char *text = read_text(&arena, path);
    const char *problem = NULL;
    IrFunction *function = ir_parse_text(&module, text, &problem);
    if (function) problem = ir_verify_function(function, &arena);
    if (!function || problem) {
        cr_expect_fail("%s: %s", path, problem);
        arena_free(&arena);
        return;
    }

    run_passes(function, arena_copy_text(&arena, text, strcspn(text, "\n")), &arena);
    problem = ir_verify_function(function, &arena);
    cr_expect_null(problem, "%s, after its passes: %s", path, problem);
    const char *actual = ir_print_function(function, &arena);
    const char *expected = arena_format(&arena, "%.*s.expected", (int)(strlen(path) - strlen(".ir")), path);
    if (getenv("CIL2SPV_UPDATE_EXPECTED")) test_write_file(&arena, expected, actual, strlen(actual));
    cr_expect_str_eq(actual, read_text(&arena, expected), "%s gives\n%s", path, actual);
    arena_free(&arena);
}

Test(passes, give_the_expected_text) {
    glob_t files;
    cr_assert_eq(glob("tests/ir/passes/*.ir", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) run_file(files.gl_pathv[i]);
    globfree(&files);
}
