#version 460
// c[a[i]] = value
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 64) in;

void main() {
    int i = index(0);
    if (is_work_item() && check(uint(i) < lengths[0], SITE_READ)) store(a.at[i], value);
}
