// The form of diagnostics.
#include "support/diagnostics.h"

#include <criterion/criterion.h>

Test(diagnostics, each_error_stands_once_with_its_notes) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    for (uint32_t caller = 1; caller <= 2; caller++) {
        diagnostics_add_error(&diagnostics, DIAGNOSTIC_RECURSION, (SourcePosition){"A.cs", "A.F", 41, 17, 0},
                              "%s calls itself", "F");
        diagnostics_add_note(&diagnostics, (SourcePosition){"A.cs", "A.G", caller, 9, 0}, "called from here");
    }
    cr_assert_str_eq(diagnostics.text.items,
                     "A.cs(41,17): error C2S0101: F calls itself\nA.cs(1,9): note: called from here\n");
    cr_assert_eq(diagnostics.error_count, 2);
    arena_free(&arena);
}

Test(diagnostics, a_place_without_a_line_and_a_name_with_a_newline) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    diagnostics_add_error(&diagnostics, DIAGNOSTIC_INVALID_IL, (SourcePosition){"A.dll", "A.F", 0, 0, 26}, "bad");
    diagnostics_add_error(&diagnostics, DIAGNOSTIC_NO_SUCH_KERNEL, (SourcePosition){0}, "no %s", "x\ny");
    cr_assert_str_eq(diagnostics.text.items,
                     "A.dll: error C2S0006: bad (in A.F at IL_001a)\ncil2spv: error C2S0005: no x?y\n");
    arena_free(&arena);
}
