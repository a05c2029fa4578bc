// The shape that ir_structurize promises, on graphs that are large in one way each.
#include "ir/analysis/verify.h"
#include "ir/interpret.h"
#include "ir/lower/structurize.h"
#include "ir/text.h"

#include <criterion/criterion.h>
#include <string.h>

static Arena arena;

static void release(void) { arena_free(&arena); }

TestSuite(structurize, .fini = release);

// Follows the constructs through the list of blocks, and returns how deep they nest.
static uint32_t measure_nesting(const IrFunction *function) {
    VEC(const IrBlock *) open = {0};
    uint32_t deepest = 0;
    IR_EACH_BLOCK (block, function) {
        if (open.count && VEC_LAST(open)->merge == block) open.count--;
        cr_assert_eq(block->last->op == IR_RETURN, block == function->last);
        if (block->merge) VEC_PUSH(&arena, open, block);
        if (open.count > deepest) deepest = open.count;
    }
    return deepest;
}

// The function takes an i32, and must give the same for each one below `inputs` after it is structurized.
static uint32_t structurize_and_compare(const char *body, uint64_t inputs) {
    IrModule module = {.arena = &arena};
    const char *error = NULL;
    IrFunction *function =
        ir_parse_text(&module, arena_format(&arena, "function \"f\"(i32) i32 {\n%s\n}\n", body), &error);
    cr_assert(function, "%s", error);
    const IrFunction *original = ir_copy_function(function, &arena);
    ir_structurize(function, NULL);
    error = ir_verify_function(function, &arena);
    if (!error) error = ir_verify_structure(function);
    cr_assert(!error, "%s", error);
    IrMachine machine = {.arena = &arena, .step_limit = 200000};
    for (uint64_t input = 0; input < inputs; input += 1 + input / 4) {
        IrResult before = ir_interpret(&machine, original, &input);
        IrResult after = ir_interpret(&machine, function, &input);
        cr_assert(before.outcome == after.outcome && before.value == after.value, "for %d", (int)input);
    }
    return measure_nesting(function);
}

Test(structurize, thousands_of_early_returns_stay_shallow) {
    Text text = {0};
    for (int step = 0; step < 3000; step++) {
        text_append(&arena, &text, "go%d:\n %%c%d = eq bool param.i32:0, i32:%d\n", step, step, step);
        text_append(&arena, &text, "branch %%c%d -> stop%d, go%d\n stop%d:\n return i32:%d\n", step, step, step + 1,
                    step, 3 * step);
    }
    text_append(&arena, &text, "go3000:\n return i32:-1");
    cr_assert_leq(structurize_and_compare(text.items, 4000), IR_MAX_IF_DEPTH);
}

Test(structurize, a_state_machine_of_gotos_stays_shallow) {
    enum { STATES = 300 };
    Text text = {0};
    text_append(&arena, &text, "entry:\n %%cell = alloc ptr i64:4\n store[4] %%cell, param.i32:0\n jump -> s0\n");
    for (int state = 0; state < STATES; state++) {
        text_append(&arena, &text, "s%d:\n %%a%d = load[4] i32 %%cell\n %%b%d = lshr i32 %%a%d, i32:1\n", state, state,
                    state, state);
        text_append(&arena, &text, "store[4] %%cell, %%b%d\n %%z%d = eq bool %%a%d, i32:0\n", state, state, state);
        text_append(&arena, &text, "branch %%z%d -> end%d, on%d\n end%d:\n return i32:%d\n", state, state, state, state,
                    state);
        text_append(&arena, &text, "on%d:\n %%l%d = and i32 %%a%d, i32:1\n %%o%d = ne bool %%l%d, i32:0\n", state,
                    state, state, state, state);
        text_append(&arena, &text, "branch %%o%d -> s%d, s%d\n", state, (state + 1) % STATES, (7 * state + 2) % STATES);
    }
    cr_assert_leq(structurize_and_compare(text.items, UINT32_MAX), IR_MAX_IF_DEPTH + 2 * IR_MAX_LOOP_DEPTH);
}

Test(structurize, a_loop_may_never_end) {
    cr_assert_eq(structurize_and_compare("entry:\n %c = eq bool param.i32:0, i32:1\n branch %c -> spin, done\n"
                                         "spin:\n jump -> spin\n done:\n return i32:4",
                                         3),
                 2);
}

static void expect_flaw(const char *body, const char *flaw) {
    IrModule module = {.arena = &arena};
    const char *error = NULL;
    IrFunction *function =
        ir_parse_text(&module, arena_format(&arena, "function \"f\"(bool) void {\n%s\n}\n", body), &error);
    cr_assert(function, "%s", error);
    error = ir_verify_structure(function);
    cr_assert(error && strstr(error, flaw), "%s: %s", flaw, error ? error : "no flaw");
}

#define BRANCH "branch param.bool:0 -> "

Test(structurize, the_verifier_finds_each_kind_of_flaw) {
    expect_flaw("a:\n" BRANCH "b, c\n b:\n jump -> c\n c:\n return", "no merge");
    expect_flaw("a: merge b\n jump -> b\n b:\n return", "no condition");
    expect_flaw("a:\n jump -> b\n b:\n jump -> b", "jumps back");
    expect_flaw("a:\n return\n b:\n return", "unreachable");
    expect_flaw("a: merge c\n" BRANCH "b, c\n b:\n jump -> d\n c:\n jump -> d\n d:\n return", "midway");
    expect_flaw("a: merge c\n" BRANCH "b, c\n b: merge d\n" BRANCH "c, d\n c:\n jump -> d\n d:\n return",
                "does not end");
    expect_flaw("a:\n jump -> b\n b: merge d latch c\n" BRANCH "c, d\n c:\n" BRANCH "b, d\n d:\n return",
                "only jump back");
    expect_flaw("a:\n jump -> b\n b: merge e latch c\n" BRANCH "d, e\n c:\n jump -> b\n d:\n jump -> c\n e:\n return",
                "after its latch");
}
