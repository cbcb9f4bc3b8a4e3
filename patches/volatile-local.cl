// summary = Make loads from local memory volatile
// uses = local __local

/* `local` becomes `volatile local`. No built-in but the atomics takes such a pointer, so each one that can
 * take a local pointer gets a stand-in, with the same overloads and one more. */

/* The program did nothing to earn these, and may be built with -Werror. */
#pragma clang diagnostic ignored "-Wduplicate-decl-specifier"
#pragma clang diagnostic ignored "-Wincompatible-pointer-types-discards-qualifiers"
#pragma clang diagnostic ignored "-Wmacro-redefined"

#if defined(cl_khr_fp64) && __OPENCL_C_VERSION__ < 120
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
#define SPVMEND_VL_DOUBLE(code) code
#else
#define SPVMEND_VL_DOUBLE(code)
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define SPVMEND_VL_HALF(code) code
#else
#define SPVMEND_VL_HALF(code)
#endif

#if !defined(__EMBEDDED_PROFILE__) || defined(cles_khr_int64) || defined(__opencl_c_int64)
#define SPVMEND_VL_LONG(code) code
#else
#define SPVMEND_VL_LONG(code)
#endif

#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)
#define SPVMEND_VL_GENERIC(code) code
#else
#define SPVMEND_VL_GENERIC(code)
#endif

#define SPVMEND_VL_FLOATS(each) each(float) SPVMEND_VL_DOUBLE(each(double)) SPVMEND_VL_HALF(each(half))
#define SPVMEND_VL_TYPES(each)                                                \
    each(char) each(uchar) each(short) each(ushort) each(int) each(uint)      \
    SPVMEND_VL_LONG(each(long) each(ulong)) SPVMEND_VL_FLOATS(each)
#define SPVMEND_VL_VECTORS(each, T) each(T, 2) each(T, 3) each(T, 4) each(T, 8) each(T, 16)

/* Loads and stores go through a private copy, n elements of type Bits, at `stride` elements an offset. Some
 * drivers rename their built-ins with macros, so both names are pasted before they are handed on. */
#define SPVMEND_VL_LOAD_FROM(space, ours, theirs, V, T) \
    SPVMEND_FUNCTION V ours(size_t offset, const space T *p) { return theirs(offset, p); }
#define SPVMEND_VL_LOAD(ours, theirs, V, T, Bits, n, stride)                                  \
    SPVMEND_VL_LOAD_FROM(__global, ours, theirs, V, T)                                        \
    SPVMEND_VL_LOAD_FROM(__constant, ours, theirs, V, T)                                      \
    SPVMEND_VL_LOAD_FROM(__private, ours, theirs, V, T)                                       \
    SPVMEND_VL_GENERIC(SPVMEND_VL_LOAD_FROM(__generic, ours, theirs, V, T))                   \
    SPVMEND_FUNCTION V ours(size_t offset, const volatile __local T *p)                       \
    {                                                                                         \
        Bits copy[stride] __attribute__((__aligned__(32)));                                   \
        for (int i = 0; i < n; i++)                                                           \
            copy[i] = ((const volatile __local Bits *)p)[offset * stride + i];                \
        return theirs(0, (const __private T *)copy);                                          \
    }

#define SPVMEND_VL_STORE_TO(space, ours, theirs, V, T) \
    SPVMEND_FUNCTION void ours(V data, size_t offset, space T *p) { theirs(data, offset, p); }
#define SPVMEND_VL_STORE(ours, theirs, V, T, Bits, n, stride)                                 \
    SPVMEND_VL_STORE_TO(__global, ours, theirs, V, T)                                         \
    SPVMEND_VL_STORE_TO(__private, ours, theirs, V, T)                                        \
    SPVMEND_VL_GENERIC(SPVMEND_VL_STORE_TO(__generic, ours, theirs, V, T))                    \
    SPVMEND_FUNCTION void ours(V data, size_t offset, volatile __local T *p)                  \
    {                                                                                         \
        Bits copy[stride] __attribute__((__aligned__(32)));                                   \
        theirs(data, 0, (__private T *)copy);                                                 \
        for (int i = 0; i < n; i++)                                                           \
            ((volatile __local Bits *)p)[offset * stride + i] = copy[i];                      \
    }

#define SPVMEND_VL_VLOAD_VSTORE(T, n)                                   \
    SPVMEND_VL_LOAD(spvmend_vl_vload##n, vload##n, T##n, T, T, n, n)    \
    SPVMEND_VL_STORE(spvmend_vl_vstore##n, vstore##n, T##n, T, T, n, n)
#define SPVMEND_VL_ALL_VLOAD_VSTORE(T) SPVMEND_VL_VECTORS(SPVMEND_VL_VLOAD_VSTORE, T)
SPVMEND_VL_TYPES(SPVMEND_VL_ALL_VLOAD_VSTORE)

#define SPVMEND_VL_STORE_HALF(name, V, n, stride)                                        \
    SPVMEND_VL_STORE(spvmend_vl_vstore##name, vstore##name, V, half, ushort, n, stride)             \
    SPVMEND_VL_STORE(spvmend_vl_vstore##name##_rte, vstore##name##_rte, V, half, ushort, n, stride) \
    SPVMEND_VL_STORE(spvmend_vl_vstore##name##_rtz, vstore##name##_rtz, V, half, ushort, n, stride) \
    SPVMEND_VL_STORE(spvmend_vl_vstore##name##_rtp, vstore##name##_rtp, V, half, ushort, n, stride) \
    SPVMEND_VL_STORE(spvmend_vl_vstore##name##_rtn, vstore##name##_rtn, V, half, ushort, n, stride)
#define SPVMEND_VL_HALVES(name, suffix, n, stride)                                                         \
    SPVMEND_VL_LOAD(spvmend_vl_vload##name, vload##name, float##suffix, half, ushort, n, stride)           \
    SPVMEND_VL_STORE_HALF(name, float##suffix, n, stride)                                            \
    SPVMEND_VL_DOUBLE(SPVMEND_VL_STORE_HALF(name, double##suffix, n, stride))
SPVMEND_VL_HALVES(_half, , 1, 1)
SPVMEND_VL_HALVES(_half2, 2, 2, 2)
SPVMEND_VL_HALVES(a_half2, 2, 2, 2)
SPVMEND_VL_HALVES(_half3, 3, 3, 3)
SPVMEND_VL_HALVES(a_half3, 3, 3, 4)
SPVMEND_VL_HALVES(_half4, 4, 4, 4)
SPVMEND_VL_HALVES(a_half4, 4, 4, 4)
SPVMEND_VL_HALVES(_half8, 8, 8, 8)
SPVMEND_VL_HALVES(a_half8, 8, 8, 8)
SPVMEND_VL_HALVES(_half16, 16, 16, 16)
SPVMEND_VL_HALVES(a_half16, 16, 16, 16)

/* These only write through their pointer, so the qualifier can go. */
#define SPVMEND_VL_MATH_IN(given, space, V, I)                                                             \
    SPVMEND_FUNCTION V spvmend_vl_fract(V x, given space V *p) { return fract(x, (space V *)p); }          \
    SPVMEND_FUNCTION V spvmend_vl_modf(V x, given space V *p) { return modf(x, (space V *)p); }            \
    SPVMEND_FUNCTION V spvmend_vl_sincos(V x, given space V *p) { return sincos(x, (space V *)p); }        \
    SPVMEND_FUNCTION V spvmend_vl_frexp(V x, given space I *p) { return frexp(x, (space I *)p); }          \
    SPVMEND_FUNCTION V spvmend_vl_lgamma_r(V x, given space I *p) { return lgamma_r(x, (space I *)p); }    \
    SPVMEND_FUNCTION V spvmend_vl_remquo(V x, V y, given space I *p) { return remquo(x, y, (space I *)p); }
#define SPVMEND_VL_MATH(T, n)                          \
    SPVMEND_VL_MATH_IN(, __global, T##n, int##n)       \
    SPVMEND_VL_MATH_IN(, __private, T##n, int##n)      \
    SPVMEND_VL_MATH_IN(volatile, __local, T##n, int##n) \
    SPVMEND_VL_GENERIC(SPVMEND_VL_MATH_IN(, __generic, T##n, int##n))
#define SPVMEND_VL_ALL_MATH(T) SPVMEND_VL_MATH(T, ) SPVMEND_VL_VECTORS(SPVMEND_VL_MATH, T)
SPVMEND_VL_FLOATS(SPVMEND_VL_ALL_MATH)

/* A copy is a call that the whole group makes, and no compiler repeats it. */
#define SPVMEND_VL_COPY(V, to_given, to, from_given, from)                                                 \
    SPVMEND_FUNCTION event_t spvmend_vl_async_work_group_copy(                                             \
        to_given to V *target, const from_given from V *source, size_t count, event_t event)               \
    {                                                                                                      \
        return async_work_group_copy((to V *)target, (const from V *)source, count, event);                \
    }                                                                                                      \
    SPVMEND_FUNCTION event_t spvmend_vl_async_work_group_strided_copy(                                     \
        to_given to V *target, const from_given from V *source, size_t count, size_t step, event_t event)  \
    {                                                                                                      \
        return async_work_group_strided_copy((to V *)target, (const from V *)source, count, step, event);  \
    }
#define SPVMEND_VL_COPIES(T, n) \
    SPVMEND_VL_COPY(T##n, volatile, __local, , __global) SPVMEND_VL_COPY(T##n, , __global, volatile, __local)
#define SPVMEND_VL_ALL_COPIES(T) SPVMEND_VL_COPIES(T, ) SPVMEND_VL_VECTORS(SPVMEND_VL_COPIES, T)
SPVMEND_VL_TYPES(SPVMEND_VL_ALL_COPIES)

/* -Wmacro-redefined is off, so these replace a driver's own macros. */
#define vload2 spvmend_vl_vload2
#define vload3 spvmend_vl_vload3
#define vload4 spvmend_vl_vload4
#define vload8 spvmend_vl_vload8
#define vload16 spvmend_vl_vload16
#define vstore2 spvmend_vl_vstore2
#define vstore3 spvmend_vl_vstore3
#define vstore4 spvmend_vl_vstore4
#define vstore8 spvmend_vl_vstore8
#define vstore16 spvmend_vl_vstore16
#define vload_half spvmend_vl_vload_half
#define vload_half2 spvmend_vl_vload_half2
#define vload_half3 spvmend_vl_vload_half3
#define vload_half4 spvmend_vl_vload_half4
#define vload_half8 spvmend_vl_vload_half8
#define vload_half16 spvmend_vl_vload_half16
#define vloada_half2 spvmend_vl_vloada_half2
#define vloada_half3 spvmend_vl_vloada_half3
#define vloada_half4 spvmend_vl_vloada_half4
#define vloada_half8 spvmend_vl_vloada_half8
#define vloada_half16 spvmend_vl_vloada_half16
#define vstore_half spvmend_vl_vstore_half
#define vstore_half_rte spvmend_vl_vstore_half_rte
#define vstore_half_rtz spvmend_vl_vstore_half_rtz
#define vstore_half_rtp spvmend_vl_vstore_half_rtp
#define vstore_half_rtn spvmend_vl_vstore_half_rtn
#define vstore_half2 spvmend_vl_vstore_half2
#define vstore_half2_rte spvmend_vl_vstore_half2_rte
#define vstore_half2_rtz spvmend_vl_vstore_half2_rtz
#define vstore_half2_rtp spvmend_vl_vstore_half2_rtp
#define vstore_half2_rtn spvmend_vl_vstore_half2_rtn
#define vstore_half3 spvmend_vl_vstore_half3
#define vstore_half3_rte spvmend_vl_vstore_half3_rte
#define vstore_half3_rtz spvmend_vl_vstore_half3_rtz
#define vstore_half3_rtp spvmend_vl_vstore_half3_rtp
#define vstore_half3_rtn spvmend_vl_vstore_half3_rtn
#define vstore_half4 spvmend_vl_vstore_half4
#define vstore_half4_rte spvmend_vl_vstore_half4_rte
#define vstore_half4_rtz spvmend_vl_vstore_half4_rtz
#define vstore_half4_rtp spvmend_vl_vstore_half4_rtp
#define vstore_half4_rtn spvmend_vl_vstore_half4_rtn
#define vstore_half8 spvmend_vl_vstore_half8
#define vstore_half8_rte spvmend_vl_vstore_half8_rte
#define vstore_half8_rtz spvmend_vl_vstore_half8_rtz
#define vstore_half8_rtp spvmend_vl_vstore_half8_rtp
#define vstore_half8_rtn spvmend_vl_vstore_half8_rtn
#define vstore_half16 spvmend_vl_vstore_half16
#define vstore_half16_rte spvmend_vl_vstore_half16_rte
#define vstore_half16_rtz spvmend_vl_vstore_half16_rtz
#define vstore_half16_rtp spvmend_vl_vstore_half16_rtp
#define vstore_half16_rtn spvmend_vl_vstore_half16_rtn
#define vstorea_half2 spvmend_vl_vstorea_half2
#define vstorea_half2_rte spvmend_vl_vstorea_half2_rte
#define vstorea_half2_rtz spvmend_vl_vstorea_half2_rtz
#define vstorea_half2_rtp spvmend_vl_vstorea_half2_rtp
#define vstorea_half2_rtn spvmend_vl_vstorea_half2_rtn
#define vstorea_half3 spvmend_vl_vstorea_half3
#define vstorea_half3_rte spvmend_vl_vstorea_half3_rte
#define vstorea_half3_rtz spvmend_vl_vstorea_half3_rtz
#define vstorea_half3_rtp spvmend_vl_vstorea_half3_rtp
#define vstorea_half3_rtn spvmend_vl_vstorea_half3_rtn
#define vstorea_half4 spvmend_vl_vstorea_half4
#define vstorea_half4_rte spvmend_vl_vstorea_half4_rte
#define vstorea_half4_rtz spvmend_vl_vstorea_half4_rtz
#define vstorea_half4_rtp spvmend_vl_vstorea_half4_rtp
#define vstorea_half4_rtn spvmend_vl_vstorea_half4_rtn
#define vstorea_half8 spvmend_vl_vstorea_half8
#define vstorea_half8_rte spvmend_vl_vstorea_half8_rte
#define vstorea_half8_rtz spvmend_vl_vstorea_half8_rtz
#define vstorea_half8_rtp spvmend_vl_vstorea_half8_rtp
#define vstorea_half8_rtn spvmend_vl_vstorea_half8_rtn
#define vstorea_half16 spvmend_vl_vstorea_half16
#define vstorea_half16_rte spvmend_vl_vstorea_half16_rte
#define vstorea_half16_rtz spvmend_vl_vstorea_half16_rtz
#define vstorea_half16_rtp spvmend_vl_vstorea_half16_rtp
#define vstorea_half16_rtn spvmend_vl_vstorea_half16_rtn
#define fract spvmend_vl_fract
#define modf spvmend_vl_modf
#define sincos spvmend_vl_sincos
#define frexp spvmend_vl_frexp
#define lgamma_r spvmend_vl_lgamma_r
#define remquo spvmend_vl_remquo
#define async_work_group_copy spvmend_vl_async_work_group_copy
#define async_work_group_strided_copy spvmend_vl_async_work_group_strided_copy

#define local volatile local
#define __local volatile __local
