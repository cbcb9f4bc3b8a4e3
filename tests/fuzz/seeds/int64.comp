#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_ARB_shader_ballot : require
layout(local_size_x = 4) in;
layout(constant_id = 0) const int SIZE = 8;
struct Item { uint64_t one; i64vec3 three; };
layout(binding = 0) buffer Data { Item items[]; };

uint64_t scramble(uint64_t x) { return x * 0x9e3779b97f4a7c15ul / (x >> 40 | 1ul); }

void main() {
    uint i = gl_LocalInvocationIndex;
    Item item = items[i];
    uint64_t mask = ballotARB(item.one > 9ul) & gl_SubGroupLtMaskARB & ((1ul << SIZE) - 1ul);
    item.three[i % 3u] = int64_t(float(scramble(mask)) * 0.5);
    items[i].three = max(item.three.zyx, -item.three);
}
