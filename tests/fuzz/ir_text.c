// The target for the IR's text form: what parses and verifies must print as text that gives the same function again.
#include "ir/analysis/verify.h"
#include "ir/text.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

// Returns the text as the printer writes it, or NULL after setting `problem`.
static const char *reprint(Arena *arena, const char *text, const char **problem) {
    IrModule module = {.arena = arena};
    const IrFunction *function = ir_parse_text(&module, text, problem);
    if (function) *problem = ir_verify_function(function, arena);
    test_require(function || *problem, "the text is refused without a reason");
    return *problem ? NULL : ir_print_function(function, arena);
}

void fuzz_ir_text(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    const char *problem = NULL;
    const char *first = reprint(&arena, arena_copy_text(&arena, (const char *)bytes, size), &problem);
    const char *second = first ? reprint(&arena, first, &problem) : NULL;
    if (first) test_require(second && !strcmp(first, second), second ? second : problem);
    arena_free(&arena);
}
