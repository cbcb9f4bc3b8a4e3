// 64-bit integers in buffers, calls and ballots, beside shuffles and atomics.
#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_ARB_shader_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 8) in;
layout(constant_id = 0) const int STEP = 3;
struct Pair { int64_t wide; u64vec3 three; };
layout(binding = 0) buffer Data { Pair pairs[2]; int small; vec2 halves; uint64_t rest[]; };
shared int total;

int64_t scale(inout Pair pair, int64_t by) { return (pair.wide *= by) >> small; }

void main()
{
    Pair pair = pairs[small];
    for (int64_t i = 0; i < pair.wide; i += STEP) {
        switch (subgroupShuffleXor(small, 1) % 3) {
        case 0:
        case 2: atomicAdd(total, int(scale(pair, i) / STEP)); break;
        default: rest[uint(i)] = ballotARB(i > 2) & gl_SubGroupLtMaskARB;
        }
    }
    barrier();
    halves = unpackHalf2x16(uint(sign(total))) + float(max(pair.three, rest[0]).y);
    pairs[1] = pair;
}
