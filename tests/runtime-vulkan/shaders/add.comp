#version 460
// c[i] = a[i] + b[i] + value
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    int i = index(0);
    if (is_work_item() && check(uint(i) < min(lengths[0], lengths[1]), SITE_READ))
        store(i, element(a, i).at[0] + element(b, i).at[0] + value);
}
