#version 460
// c[value * i + other] = i, and the element after it -i
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    if (!is_work_item()) return;
    int i = index(0);
    store(value * i + other, i);
    store(value * i + other + 1, -i);
}
