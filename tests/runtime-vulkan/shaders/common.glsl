// What the test shaders share. The push constants match Arguments in ../kernels.h.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

layout(buffer_reference, buffer_reference_align = 4) buffer Ints { int at[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer FaultRecord {
    uint zeros[4];
    uint faulted;
    uint lowest_item[];
};

layout(push_constant) uniform Arguments {
    Ints a, b, c;
    FaultRecord record;
    Ints constants, spill;
    int64_t first[3], origin;
    uint count[3], lengths[3];
    int value, other;
};

const uint SITE_LOOP_CUT = 0, SITE_READ = 1, SITE_WRITE = 2;

// Drivers may compute an array's offsets in 32 bits.
Ints element(Ints ints, int place) { return Ints(uint64_t(ints) + 4 * uint64_t(place)); }

bool is_work_item() { return all(lessThan(gl_GlobalInvocationID, uvec3(count[0], count[1], count[2]))); }

int index(int axis) { return int(first[axis]) + int(gl_GlobalInvocationID[axis]); }

bool check(bool holds, uint site) {
    if (!holds) {
        uint item = (gl_GlobalInvocationID.z * count[1] + gl_GlobalInvocationID.y) * count[0] + gl_GlobalInvocationID.x;
        if (item < record.lowest_item[site]) {
            atomicMin(record.lowest_item[site], item);
            record.faulted = 1;
        }
    }
    return holds;
}

void store(int place, int stored) {
    if (check(uint(place) < lengths[2], SITE_WRITE)) element(c, place).at[0] = stored;
}
