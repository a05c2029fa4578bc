// The analyses of pointers that lowering rests on. Each test asks about the address of the function's last store.
#include "ir/analysis/alignment.h"
#include "ir/text.h"

#include <criterion/criterion.h>

static Arena arena;
static IrModule module;
static IrKernel kernel;

static void release(void) { arena_free(&arena); }

TestSuite(lower_pointers, .fini = release);

// Arguments 0 and 1 are buffers aligned to 8, and argument 2 is a value.
static IrPointsTo *analyze(const char *body) {
    const char *error = NULL;
    module = (IrModule){.arena = &arena};
    kernel = (IrKernel){.arena = &arena};
    kernel.function =
        ir_parse_text(&module, arena_format(&arena, "function \"f\"() void {\nentry:\n%s\nreturn\n}\n", body), &error);
    cr_assert(kernel.function, "%s", error);
    for (uint32_t index = 0; index < 2; index++) {
        VEC_PUSH(&arena, kernel.buffers, (c2s_buffer){.alignment = 8});
        VEC_PUSH(&arena, kernel.arguments, (c2s_argument){.kind = C2S_ARGUMENT_ADDRESS, .source = index, .size = 8});
    }
    VEC_PUSH(&arena, kernel.arguments, (c2s_argument){.kind = C2S_ARGUMENT_VALUE, .size = 8});
    return ir_find_points_to(kernel.function, &arena);
}

static const IrValue *last_address(void) { return ir_operand(kernel.function->last->last->previous, 0); }

// One letter a root: u for unknown, h for a handle, an argument's digit, or an alloc's tag from a on.
static const char *roots_of_store(const char *body) {
    const IrPointsTo *points_to = analyze(body);
    IrRootSet roots = ir_roots_of(points_to, last_address());
    char *letters = ARENA_ARRAY(&arena, char, roots.count + 1);
    for (uint32_t index = 0; index < roots.count; index++) {
        const IrRoot *root = &points_to->roots.items[roots.items[index]];
        cr_assert(root->is_written);
        letters[index] = root->kind == IR_ROOT_UNKNOWN ? 'u' : 'h';
        if (root->kind == IR_ROOT_ALLOC) letters[index] = "abc"[root->value->imm];
        if (root->kind == IR_ROOT_ARGUMENT) letters[index] = "01"[root->value->imm];
    }
    return letters;
}

static uint32_t alignment_of_store(const char *body) {
    const IrPointsTo *points_to = analyze(body);
    return ir_alignment_of(ir_find_alignment(&kernel, points_to, &arena), last_address());
}

static uint32_t count_escapes(const char *before, const char *inside, const char *after) {
    return ir_find_escapes(analyze(arena_format(&arena,
                                                "%s\njump -> loop\nloop: from entry, loop\n%s\n"
                                                "branch trait.bool:0 -> loop, done\ndone:\n%s",
                                                before, inside, after)))
        .count;
}

Test(lower_pointers, roots_follow_choices_and_memory) {
    cr_assert_str_eq(roots_of_store("%a = alloc ptr i64:8\n %p = select ptr trait.bool:0, %a, argument.ptr:1\n"
                                    "%q = offset ptr %p, argument.i64:2\n store[4] %q, i32:0"),
                     "a1");
    cr_assert_str_eq(
        roots_of_store("%a = alloc ptr i64:8\n %b = alloc[1] ptr i64:8\n store[8] %a, argument.ptr:0\n"
                       "%bits = load[8] i64 %a\n store[8] %b, %bits\n %p = load[8] ptr %b\n store[4] %p, i32:0"),
        "0");
    cr_assert_str_eq(roots_of_store("%p = load[8] ptr argument.ptr:0\n store[4] %p, i32:0"), "u");
    cr_assert_str_eq(roots_of_store("%p = select ptr trait.bool:0, ptr:0, ptr:0x4000000100000001\n store[4] %p, i32:0"),
                     "h");
}

Test(lower_pointers, roots_follow_integers) {
    cr_assert_str_eq(
        roots_of_store("%a = alloc ptr i64:8\n %other = bitcast i64 argument.ptr:0\n %bits = bitcast i64 %a\n"
                       "%sum = add i64 %bits, i64:4\n %p = bitcast ptr %sum\n store[4] %p, i32:0"),
        "a");
    cr_assert_str_eq(roots_of_store("%bits = bitcast i64 argument.ptr:1\n store[8] argument.ptr:0, %bits\n"
                                    "%back = load[8] i64 argument.ptr:0\n %p = bitcast ptr %back\n store[4] %p, i32:0"),
                     "u1");
    cr_assert_str_eq(
        roots_of_store("%bits = bitcast i64 argument.ptr:1\n %p = offset ptr ptr:0, %bits\n store[4] %p, i32:0"), "1");
    cr_assert_str_eq(roots_of_store("%p = bitcast ptr argument.i64:2\n store[4] %p, i32:0"), "u");
}

Test(lower_pointers, alignment_is_the_least_that_is_known) {
    cr_assert_eq(alignment_of_store(
                     "%n = mul i64 argument.i64:2, i64:12\n %p = offset ptr argument.ptr:0, %n\n store[4] %p, i32:0"),
                 4);
    cr_assert_eq(alignment_of_store("%p = offset ptr argument.ptr:0, argument.i64:2\n store[4] %p, i32:0"), 1);
    cr_assert_eq(alignment_of_store(
                     "%a = alloc ptr i64:64\n jump -> loop\n loop: from entry, loop\n %p = phi ptr %a, %q\n"
                     "%q = offset ptr %p, i64:24\n branch trait.bool:0 -> loop, done\n done:\n store[4] %p, i32:0"),
                 8);
    cr_assert_eq(alignment_of_store(
                     "%a = alloc ptr i64:16\n %odd = offset ptr argument.ptr:1, i64:2\n store[8] %a, argument.ptr:0\n"
                     "store[8] %a, %odd\n %p = load[8] ptr %a\n store[4] %p, i32:0"),
                 2);
}

Test(lower_pointers, an_alloc_escapes_only_into_a_later_iteration) {
    const char *holder = "%holder = alloc ptr i64:8";
    const char *reads_holder = "%p = load[8] ptr %holder";
    cr_assert_eq(count_escapes("", "%old = phi ptr ptr:0, %new\n %new = alloc ptr i64:8", ""), 1);
    cr_assert_eq(count_escapes(holder, "%new = alloc ptr i64:8\n store[8] %holder, %new", reads_holder), 1);
    cr_assert_eq(count_escapes(holder, "%new = alloc ptr i64:8", "store[8] %holder, %new\n %p = load[8] ptr %holder"),
                 0);
    cr_assert_eq(
        count_escapes("", "%holder = alloc ptr i64:8\n %new = alloc ptr i64:8\n store[8] %holder, %new", reads_holder),
        0);
    // A number that only shares an object with a pointer is no pointer.
    cr_assert_eq(count_escapes("",
                               "%sum = phi i64 i64:0, %total\n %holder = alloc ptr i64:16\n %new = alloc ptr i64:8\n"
                               "store[8] %holder, %new\n %field = offset ptr %holder, i64:8\n"
                               "%number = load[8] i64 %field\n %total = add i64 %sum, %number",
                               ""),
                 0);
}
