#version 460
// c[i] = a[i] + b[i % its length]
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    int i = index(0);
    if (is_work_item()) store(i, a.at[i] + b.at[i % lengths[1]]);
}
