// The interpreter's arithmetic at its edges, its traps, and what the host supplies to it.
#include "ir/interpret.h"
#include "ir/text.h"

#include <criterion/criterion.h>
#include <string.h>

static IrResult run(IrMachine *machine, const char *type, const char *body, uint64_t parameter) {
    IrModule module = {.arena = machine->arena};
    const char *error = NULL;
    const char *text = arena_format(
        machine->arena, "fault 1 \"Error\" \"\" tag 4\ndata 0 \"2a\"\nfunction \"f\"(ptr) %s {\nb0:\n%s\nreturn %%r\n}",
        type, body);
    const IrFunction *function = ir_parse_text(&module, text, &error);
    cr_assert_not_null(function, "%s: %s", body, error);
    return ir_interpret(machine, function, &parameter);
}

Test(interpreter, computes_as_the_clr_does) {
    static const struct {
        const char *op, *type, *operands;
        uint64_t bits;
    } cases[] = {
        {"srem", "i32", "i32:-7, i32:3", UINT32_MAX},
        {"sdiv", "i64", "i64:-7, i64:2", (uint64_t)-3},
        {"ashr", "i32", "i32:-8, i32:1", UINT32_MAX - 3},
        {"umulhi", "i64", "i64:-1, i64:-1", UINT64_MAX - 1},
        {"smulhi", "i64", "i64:-1, i64:-1", 0},
        {"smulhi", "i32", "i32:-2147483648, i32:2", UINT32_MAX},
        {"clz", "i32", "i32:0", 32},
        {"ftos", "i32", "f32:3e9", INT32_MAX},
        {"ftos", "i64", "f64:-inf", (uint64_t)INT64_MIN},
        {"ftos", "i32", "f32:nan", 0},
        {"ftou", "i32", "f64:-1.5", 0},
        {"ftou", "i64", "f64:1e19", UINT64_C(10000000000000000000)},
        {"utof", "f32", "i64:0x8000008000000001", 0x5f000001},
        {"round", "f32", "f32:2.5", 0x40000000},
        {"round", "f32", "f32:-0.5", 0x80000000},
        {"fma", "f32", "f32:4097, f32:4097, f32:-16785408", 0x3f800000},
        {"fle", "bool", "f64:nan, f64:nan", 0},
        {"tag", "i32", "ptr:0x4001000700000003", 7},
        {"load[1]", "i32", "data.ptr:0", 42},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *body = arena_format(&arena, "%%r = %s %s %s", cases[i].op, cases[i].type, cases[i].operands);
        IrResult result = run(&(IrMachine){.arena = &arena}, cases[i].type, body, 0);
        cr_expect(result.outcome == IR_RETURNED && result.value == cases[i].bits, "%s gives %#lx", body, result.value);
    }
    arena_free(&arena);
}

Test(interpreter, traps_on_what_is_undefined) {
    static const char *const bodies[] = {
        "%r = udiv i32 i32:1, i32:0",
        "%r = srem i32 i32:-2147483648, i32:-1",
        "%r = shl i32 i32:1, i32:32",
        "%r = load[4] i32 ptr:0",
        "%r = load[2] i32 data.ptr:0",
        "%r = add i32 argument.i32:0, i32:0",
        "store[1] data.ptr:0, i32:0\n%r = add i32 i32:0, i32:0",
        "%a = alloc ptr i64:6\n%b = offset ptr %a, i64:3\n%r = load[4] i32 %b",
        "%a = alloc ptr i64:8\n%b = offset ptr %a, i64:-1\n%r = load[1] i32 %b",
        "%a = alloc ptr i64:8\n%b = offset ptr %a, i64:2\n%r = atomic[3] i32 %b, i32:1",
        "throw ptr:0\nb1:\n%r = add i32 i32:0, i32:0",
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        cr_expect_eq(run(&(IrMachine){.arena = &arena}, "i32", bodies[i], 0).outcome, IR_TRAPPED, "%s", bodies[i]);
    arena_free(&arena);
}

Test(interpreter, uses_the_hosts_memory_and_stops_at_a_fault) {
    Arena arena = {0};
    uint32_t cell = 0;
    IrMachine machine = {.arena = &arena, .arguments = (uint64_t[]){30}, .argument_count = 1, .index = {0, 12}};
    IrResult result = run(&machine, "i32",
                          "%r = add i32 argument.i32:0, index.i32:1\nstore[4] param.ptr:0, %r\n"
                          "check[1] trait.bool:0\nstore[4] param.ptr:0, i32:0",
                          ir_map_memory(&machine, &cell, sizeof cell));
    cr_expect_eq(result.outcome, IR_THREW);
    cr_expect_eq(result.fault, 1);
    cr_expect_eq(cell, 42);
    arena_free(&arena);
}

Test(interpreter, stops_at_its_step_limit) {
    Arena arena = {0};
    IrMachine machine = {.arena = &arena, .step_limit = 100};
    cr_expect_eq(run(&machine, "i32", "jump -> b1\nb1:\n%r = not bool bool:0\njump -> b1\nb2:", 0).outcome,
                 IR_OUT_OF_STEPS);
    arena_free(&arena);
}
