/* Kernels whose results may differ between correct drivers, and kernels with faults of their own. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define ID get_global_id(0)

kernel void approximate(global float *w) { w[ID] = native_sin(w[ID] * 40) + native_exp(w[ID]) * half_rsqrt(w[ID]); }

kernel void chaotic(global float *w)
{
    float x = w[ID];
    for (int i = 0; i < 300; i++)
        x = 3.9f * x - 3.9f * x * x;
    w[ID] = x;
}

kernel void chaotic_sine(global float4 *w)
{
    float4 x = w[ID], c;
    for (int i = 0; i < 100; i++) {
        x = sincos(9 * x, &c) + pow(fabs(c), 1.5f);
        x = mix(x, normalize(c), 0.3f) + dot(x, c) + mad(x, c, tanh(x));
    }
    w[ID] = x;
}

kernel void chaotic_double(global double *w)
{
    double x = w[ID];
    for (int i = 0; i < 100; i++)
        x = 7 * sin(x) + exp(-x * x) * x;
    w[ID] = x;
}

kernel void fixed_point(global const float *w, global long *out) { out[ID] = (long)(erfc(w[ID]) * 0x1p32f); }

kernel void float_sum(global const float *w, volatile global uint *sum)
{
    uint old;
    do
        old = *sum;
    while (atomic_cmpxchg(sum, old, as_uint(as_float(old) + 1 / w[ID])) != old);
}

kernel void append(global int *list, global int *count)
{
    if (ID % 3)
        list[atomic_inc(count)] = ID;
    if (ID % 5)
        list[atomic_inc(count)] = -ID;
}

kernel void chain(global int *next, global int *heads)
{
    next[ID] = 3 * ID + atomic_xchg(heads + ID % 4, ID);
    next[ID] ^= atomic_xchg(heads + ID % 3, ID + 1);
}

#ifdef WIDE
typedef double real;
#else
typedef float real;
#endif
typedef struct {
    char tag;
    real weight;
    float3 place;
    short rest[1 + 2];
} particle;

kernel void padded(global particle *all, global float3 *places)
{
    particle own;
    own.tag = ID;
    own.weight = 2;
    own.place = (float3)(1, ID, 3);
    own.rest[0] = own.rest[1] = own.rest[2] = 4;
    all[ID] = own;
    places[ID] = own.place.zxy + 1;
}

kernel void by_group(global int *w) { w[ID] = get_local_size(0); }

kernel void race(global int *w, local int *slots)
{
    int id = get_local_id(0);
    slots[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    slots[id] = id + 1;
    for (int i = 0; i < w[ID] % 3 + 1; i++)
        w[ID] += slots[(id + 1) % 64];
}

kernel void beyond(global int *out, global const int *w) { out[ID] = w[ID + 8]; }

kernel void uninitialised(global int *w)
{
    volatile int own[64];
    own[w[ID] & 63] = 1;
    int sum = 0;
    for (int i = 0; i < 64; i++)
        sum = sum * 31 + own[i];
    w[ID] = sum;
}

kernel void harmless_race(global int *w) { w[0] = 1; }
