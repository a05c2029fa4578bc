#version 460
// c[z * other + y * value + x] = its own place + 1
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 8, local_size_y = 4, local_size_z = 2) in;

void main() {
    int place = index(2) * other + index(1) * value + index(0);
    if (is_work_item()) store(place, place + 1);
}
