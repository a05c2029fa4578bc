// What the parser and the verifier refuse, and the parts of the text that random programs lack.
#include "ir/analysis/verify.h"
#include "ir/text.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *const EXAMPLE = "fault 2 \"Shop.Error\" \"a \\22quote\\22; \\5c\" tag 9\n"
                                   "pure function \"twice\"(f64) f64\n"
                                   "data 1 \"00ff\"\n"
                                   "function \"example\"(bool) f64 {\n"
                                   "b0:\n"
                                   "  check[2] trait.bool:3\n"
                                   "  jump -> b1\n"
                                   "b1: from b1, b0 merge b2 latch b1\n"
                                   "  %0 = phi f64 %1, f64:0x7ff8000000000001\n"
                                   "  %1 = call f64 \"twice\" %0\n"
                                   "  %2 = load[2] i32 data.ptr:1\n"
                                   "  %3 = fadd f32 f32:-0, f32:-inf\n"
                                   "  branch param.bool:0 -> b1, b2\n"
                                   "b2: from b1\n"
                                   "  return %1\n"
                                   "}\n";

// Returns the first complaint about the text.
static const char *judge(const char *text, Arena *arena) {
    IrModule *module = ARENA_NEW(arena, IrModule);
    module->arena = arena;
    const char *problem = NULL;
    const IrFunction *function = ir_parse_text(module, text, &problem);
    return function ? ir_verify_function(function, arena) : problem;
}

Test(text, prints_what_it_parsed) {
    Arena arena = {0};
    IrModule module = {.arena = &arena};
    const char *error = NULL;
    const IrFunction *function = ir_parse_text(&module, EXAMPLE, &error);
    cr_assert_not_null(function, "%s", error);
    cr_expect_null(ir_verify_function(function, &arena));
    cr_expect_str_eq(module.faults.items[2].message, "a \"quote\"; \\");
    cr_expect_str_eq(ir_print_function(function, &arena), EXAMPLE);
    cr_expect_str_eq(ir_print_function(ir_copy_function(function, &arena), &arena), EXAMPLE);
    arena_free(&arena);
}

Test(text, refuses_every_truncated_body) {
    Arena arena = {0};
    for (const char *end = strchr(EXAMPLE, '{') + 1; *end != '}'; end++)
        cr_expect_not_null(judge(arena_copy_text(&arena, EXAMPLE, (size_t)(end - EXAMPLE)), &arena));
    arena_free(&arena);
}

Test(text, names_each_kind_of_mistake) {
    static const struct {
        const char *body, *complaint;
    } cases[] = {
        {"frobnicate", "line 3: there is no such operation"},
        {"return %a", "a value of this function is never defined"},
        {"jump -> nowhere", "a block of this function is never defined"},
        {"%a = not bool bool:0\n%a = not bool bool:1", "line 4: the value is defined twice"},
        {"call \"missing\"", "the function is not declared"},
        {"%a = add i32 i32:1, i32:2", "b0: it has no terminator"},
        {"jump -> b0", "the entry has a predecessor"},
        {"branch param.bool:0 -> b1, b1\nb1:\nreturn", "a predecessor is listed twice"},
        {"jump\nb1:\nreturn", "its successors do not match"},
        {"return\nreturn", "return is not last"},
        {"return i32:0", "return has a wrong type"},
        {"%a = add i32 i32:1, i64:2\nreturn", "add has a wrong type"},
        {"%a = add i32 i32:1\nreturn", "add has the wrong number of operands"},
        {"%a = load[2] i64 ptr:0\nreturn", "load has a wrong type or immediate"},
        {"%a = bitcast f64 ptr:0\nreturn", "bitcast has a wrong type"},
        {"check[5] bool:0\nreturn", "check has a wrong type or immediate"},
        {"%a = not bool param.bool:1\nreturn", "uses a parameter that the function lacks"},
        {"%a = caught ptr\nreturn", "is not first in a handler"},
        {"%a = not bool %b\n%b = not bool bool:0\nreturn", "line 1: not uses a value that does not dominate it"},
        {"branch bool:0 -> b1, b2\nb1:\n%a = not bool bool:0\njump -> b2\nb2:\n%b = not bool %a\nreturn",
         "b2, line 1: not uses a value that does not dominate it"},
        {"jump -> b1\nb1:\n%a = phi i32 i32:0, i32:1\nreturn", "phi has the wrong number of operands"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *problem =
            judge(arena_format(&arena, "function \"f\"(bool) void {\nb0:\n%s\n}", cases[i].body), &arena);
        cr_expect(problem && strstr(problem, cases[i].complaint), "%s: %s", cases[i].body,
                  problem ? problem : "accepted");
    }
    arena_free(&arena);
}
