#version 460
// Writes what the runtime supplied to c, and asks for strict floating point as a compiled kernel does.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_spirv_intrinsics : require
#include "common.glsl"
layout(local_size_x = 1) in;

spirv_execution_mode(capabilities = [4466], 4461, 32); // SignedZeroInfNanPreserve
spirv_execution_mode(capabilities = [4467], 4462, 32); // RoundingModeRTE

layout(constant_id = 0) const bool cuts_loops = false;
layout(constant_id = 1) const bool exact_divide32 = false;

void main() {
    if (gl_WorkGroupID.x != 0) return;
    c.at[0] = int(gl_NumWorkGroups.x);
    c.at[1] = constants.at[2];
    c.at[2] = spill.at[1];
    c.at[3] = int(cuts_loops) + 2 * int(exact_divide32);
    c.at[4] = int(origin);
    c.at[5] = int(first[0]);
}
