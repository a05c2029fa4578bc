#version 460
// A group stands for 2^20 work items. Adds their number / 1024 to c[0], and keeps the last index / 1024 in c[1].
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
layout(local_size_x = 1) in;

void main() {
    uint skipped = gl_WorkGroupID.x << 20;
    uint items = min(count[0] - skipped, 1u << 20);
    atomicAdd(c.at[0], int(items / 1024));
    atomicMax(c.at[1], int((first[0] + skipped + items - 1) / 1024));
}
