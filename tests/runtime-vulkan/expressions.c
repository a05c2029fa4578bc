// Interval arithmetic.
#include "runtime-vulkan/job.h"

#include <criterion/criterion.h>

#define UNBOUNDED INT64_MIN, INT64_MAX

// The operands are the indices of axes 0 and 1.
static void expect(c2s_expression_kind kind, Bounds a, Bounds b, int64_t lowest, int64_t highest) {
    const c2s_expression expressions[] = {
        {0, C2S_EXPRESSION_INDEX, 0, 0}, {1, C2S_EXPRESSION_INDEX, 0, 0}, {0, kind, 0, 1}};
    Bounds values[3];
    Job job = {.interface = &(c2s_interface){.expressions = expressions, .expression_count = 3}, .values = values};
    Box box = {{a.lowest, b.lowest}, {(uint64_t)(a.highest - a.lowest) + 1, (uint64_t)(b.highest - b.lowest) + 1, 1}};
    job_evaluate(&job, &box, false);
    cr_assert(values[2].lowest == lowest && values[2].highest == highest, "kind %d", kind);
}

Test(expressions, each_kind_gives_the_tightest_range) {
    Bounds a = {-7, 5};
    Bounds b = {2, 3};
    expect(C2S_EXPRESSION_ADD, a, b, -5, 8);
    expect(C2S_EXPRESSION_SUBTRACT, a, b, -10, 3);
    expect(C2S_EXPRESSION_MULTIPLY, a, a, -35, 49);
    expect(C2S_EXPRESSION_DIVIDE, a, b, -3, 2);
    expect(C2S_EXPRESSION_MINIMUM, a, b, -7, 3);
    expect(C2S_EXPRESSION_MAXIMUM, a, b, 2, 5);
    expect(C2S_EXPRESSION_HULL, b, (Bounds){9, 9}, 2, 9);
    expect(C2S_EXPRESSION_EXCEPT, a, (Bounds){-7, -7}, -6, 5);
    expect(C2S_EXPRESSION_EXCEPT, a, (Bounds){5, 5}, -7, 4);
    expect(C2S_EXPRESSION_EXCEPT, a, (Bounds){-7, 5}, -7, 5);
    expect(C2S_EXPRESSION_INT32, a, b, -7, 5);
    expect(C2S_EXPRESSION_NONNEGATIVE, b, a, 2, 3);
}

Test(expressions, what_cannot_be_bounded_is_unbounded) {
    Bounds huge = {INT64_MAX - 9, INT64_MAX - 1};
    Bounds small = {0, 2};
    expect(C2S_EXPRESSION_ADD, huge, small, UNBOUNDED);
    expect(C2S_EXPRESSION_SUBTRACT, (Bounds){-9, -9}, huge, UNBOUNDED);
    expect(C2S_EXPRESSION_MULTIPLY, huge, small, UNBOUNDED);
    expect(C2S_EXPRESSION_DIVIDE, huge, small, UNBOUNDED);
    expect(C2S_EXPRESSION_INT32, (Bounds){0, INT32_MAX + INT64_C(1)}, small, UNBOUNDED);
    expect(C2S_EXPRESSION_NONNEGATIVE, (Bounds){-1, 1}, small, UNBOUNDED);
}
