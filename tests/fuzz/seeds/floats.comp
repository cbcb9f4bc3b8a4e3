// Floating-point built-ins, narrow types and the local id.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { vec4 v; f16vec2 h; i16vec2 s; uint u; };

void main()
{
    vec4 unset;
    vec4 a = sin(v), b = atan(v, -cos(v));
    v = u > 1 ? a : b;
    h = subgroupBroadcastFirst(clamp(h, 0.hf, 1.hf)) + length(h.x);
    s = clamp(s, s.yx, i16vec2(9s));
    u = packSnorm4x8(ldexp(unset, ivec4(u))) + gl_LocalInvocationID.y;
    v += unpackUnorm4x8(u);
}
