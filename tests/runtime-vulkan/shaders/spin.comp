#version 460
// c[i] = i after `value` steps of x = 3 * x + 1
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    if (!is_work_item()) return;
    int x = index(0), steps = 0;
    for (; steps < value; steps++) x = 3 * x + 1 + (steps >> 30);
    if (check(steps == value, SITE_LOOP_CUT)) store(index(0), x);
}
