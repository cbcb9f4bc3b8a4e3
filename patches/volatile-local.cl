// summary = Make loads from local memory volatile
// uses = local __local

/* `local` becomes `volatile local`. Only the atomics take such a pointer, so every other built-in that takes a
 * local pointer gets an overload for it. */

/* The program did nothing to earn these, and may be built with -Werror. */
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wpsabi"
#pragma clang diagnostic ignored "-Wduplicate-decl-specifier"
#pragma clang diagnostic ignored "-Wincompatible-pointer-types-discards-qualifiers"
#pragma clang diagnostic ignored "-Wmacro-redefined"

/* Where opencl-c.h declares the built-ins, an overload joins them. Elsewhere it would hide them, so each gets
 * a stand-in with all its overloads, which takes twice as long to compile. */
#ifdef _OPENCL_H_
#define SPVMEND_VL_NAME(name) name
#define SPVMEND_VL_STAND_IN(code)
#else
#define SPVMEND_VL_NAME(name) spvmend_vl_##name
#define SPVMEND_VL_STAND_IN(code) code
#endif

#if defined(__opencl_c_generic_address_space) || (defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ == 200)
#define SPVMEND_VL_HAS_GENERIC 1
#define SPVMEND_VL_GENERIC(code) SPVMEND_VL_STAND_IN(code)
#else
#define SPVMEND_VL_HAS_GENERIC 0
#define SPVMEND_VL_GENERIC(code)
#endif

#if !defined(__EMBEDDED_PROFILE__) || defined(cles_khr_int64) || defined(__opencl_c_int64)
#define SPVMEND_VL_LONG(code) code
#else
#define SPVMEND_VL_LONG(code)
#endif

#define SPVMEND_VL_FLOATS(each) each(float) SPVMEND_IF_DOUBLE(each(double)) SPVMEND_IF_HALF(each(half))
#define SPVMEND_VL_TYPES(each) \
    each(char) each(uchar) each(short) each(ushort) each(int) each(uint) \
    SPVMEND_VL_LONG(each(long) each(ulong)) SPVMEND_VL_FLOATS(each)

/* A load or store goes through a private copy of n elements of the type Bits. An offset counts `stride`. */
#define SPVMEND_VL_LOAD_FROM(space, ours, theirs, V, T) \
    SPVMEND_FUNCTION V ours(size_t offset_, const space T *p_) { return theirs(offset_, p_); }
#define SPVMEND_VL_LOAD(ours, theirs, V, T, Bits, n, stride) \
    SPVMEND_VL_STAND_IN(SPVMEND_VL_LOAD_FROM(__global, ours, theirs, V, T)) \
    SPVMEND_VL_STAND_IN(SPVMEND_VL_LOAD_FROM(__constant, ours, theirs, V, T)) \
    SPVMEND_VL_STAND_IN(SPVMEND_VL_LOAD_FROM(__private, ours, theirs, V, T)) \
    SPVMEND_VL_GENERIC(SPVMEND_VL_LOAD_FROM(__generic, ours, theirs, V, T)) \
    SPVMEND_FUNCTION V ours(size_t offset_, const volatile __local T *p_) \
    { \
        Bits copy_[stride] __attribute__((__aligned__(32))); \
        for (int i_ = 0; i_ < n; i_++) \
            copy_[i_] = ((const volatile __local Bits *)p_)[offset_ * stride + i_]; \
        return theirs(0, (const __private T *)copy_); \
    }

#define SPVMEND_VL_STORE_TO(space, ours, theirs, V, T) \
    SPVMEND_FUNCTION void ours(V data_, size_t offset_, space T *p_) { theirs(data_, offset_, p_); }
#define SPVMEND_VL_STORE(ours, theirs, V, T, Bits, n, stride) \
    SPVMEND_VL_STAND_IN(SPVMEND_VL_STORE_TO(__global, ours, theirs, V, T)) \
    SPVMEND_VL_STAND_IN(SPVMEND_VL_STORE_TO(__private, ours, theirs, V, T)) \
    SPVMEND_VL_GENERIC(SPVMEND_VL_STORE_TO(__generic, ours, theirs, V, T)) \
    SPVMEND_FUNCTION void ours(V data_, size_t offset_, volatile __local T *p_) \
    { \
        Bits copy_[stride] __attribute__((__aligned__(32))); \
        theirs(data_, 0, (__private T *)copy_); \
        for (int i_ = 0; i_ < n; i_++) \
            ((volatile __local Bits *)p_)[offset_ * stride + i_] = copy_[i_]; \
    }

#define SPVMEND_VL_VLOAD_VSTORE(T, n) \
    SPVMEND_VL_LOAD(SPVMEND_VL_NAME(vload##n), vload##n, T##n, T, T, n, n) \
    SPVMEND_VL_STORE(SPVMEND_VL_NAME(vstore##n), vstore##n, T##n, T, T, n, n)
#define SPVMEND_VL_ALL_VLOAD_VSTORE(T) SPVMEND_EACH_VECTOR(SPVMEND_VL_VLOAD_VSTORE, T)
SPVMEND_VL_TYPES(SPVMEND_VL_ALL_VLOAD_VSTORE)

#define SPVMEND_VL_STORE_HALF(name, V, n, stride) \
    SPVMEND_VL_STORE(SPVMEND_VL_NAME(vstore##name), vstore##name, V, half, ushort, n, stride) \
    SPVMEND_VL_STORE(SPVMEND_VL_NAME(vstore##name##_rte), vstore##name##_rte, V, half, ushort, n, stride) \
    SPVMEND_VL_STORE(SPVMEND_VL_NAME(vstore##name##_rtz), vstore##name##_rtz, V, half, ushort, n, stride) \
    SPVMEND_VL_STORE(SPVMEND_VL_NAME(vstore##name##_rtp), vstore##name##_rtp, V, half, ushort, n, stride) \
    SPVMEND_VL_STORE(SPVMEND_VL_NAME(vstore##name##_rtn), vstore##name##_rtn, V, half, ushort, n, stride)
#define SPVMEND_VL_HALVES(name, suffix, n, stride) \
    SPVMEND_VL_LOAD(SPVMEND_VL_NAME(vload##name), vload##name, float##suffix, half, ushort, n, stride) \
    SPVMEND_VL_STORE_HALF(name, float##suffix, n, stride) \
    SPVMEND_IF_DOUBLE(SPVMEND_VL_STORE_HALF(name, double##suffix, n, stride))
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

/* Math with a second result. */
#define SPVMEND_VL_SECOND(V, Second, call) \
    { \
        Second second_; \
        V first_ = call; \
        *p_ = second_; \
        return first_; \
    }
#define SPVMEND_VL_MATH_IN(space, V, I) \
    SPVMEND_FUNCTION V SPVMEND_VL_NAME(fract)(V x_, space V *p_) SPVMEND_VL_SECOND(V, V, fract(x_, &second_)) \
    SPVMEND_FUNCTION V SPVMEND_VL_NAME(modf)(V x_, space V *p_) SPVMEND_VL_SECOND(V, V, modf(x_, &second_)) \
    SPVMEND_FUNCTION V SPVMEND_VL_NAME(sincos)(V x_, space V *p_) SPVMEND_VL_SECOND(V, V, sincos(x_, &second_)) \
    SPVMEND_FUNCTION V SPVMEND_VL_NAME(frexp)(V x_, space I *p_) SPVMEND_VL_SECOND(V, I, frexp(x_, &second_)) \
    SPVMEND_FUNCTION V SPVMEND_VL_NAME(lgamma_r)(V x_, space I *p_) SPVMEND_VL_SECOND(V, I, lgamma_r(x_, &second_)) \
    SPVMEND_FUNCTION V SPVMEND_VL_NAME(remquo)(V x_, V y_, space I *p_) \
        SPVMEND_VL_SECOND(V, I, remquo(x_, y_, &second_))
#define SPVMEND_VL_MATH(T, n) \
    SPVMEND_VL_STAND_IN(SPVMEND_VL_MATH_IN(__global, T##n, int##n)) \
    SPVMEND_VL_STAND_IN(SPVMEND_VL_MATH_IN(__private, T##n, int##n)) \
    SPVMEND_VL_GENERIC(SPVMEND_VL_MATH_IN(__generic, T##n, int##n)) \
    SPVMEND_VL_MATH_IN(volatile __local, T##n, int##n)
#define SPVMEND_VL_ALL_MATH(T) SPVMEND_EACH_SIZE(SPVMEND_VL_MATH, T)
SPVMEND_VL_FLOATS(SPVMEND_VL_ALL_MATH)

/* The whole group makes a copy together, and no compiler repeats one. */
#define SPVMEND_VL_COPY(V, to_given, to, from_given, from) \
    SPVMEND_FUNCTION event_t SPVMEND_VL_NAME(async_work_group_copy)( \
        to_given to V *target_, const from_given from V *source_, size_t count_, event_t event_) \
    { \
        return async_work_group_copy((to V *)target_, (const from V *)source_, count_, event_); \
    } \
    SPVMEND_FUNCTION event_t SPVMEND_VL_NAME(async_work_group_strided_copy)( \
        to_given to V *target_, const from_given from V *source_, size_t count_, size_t step_, event_t event_) \
    { \
        return async_work_group_strided_copy((to V *)target_, (const from V *)source_, count_, step_, event_); \
    }
#define SPVMEND_VL_COPIES(T, n) \
    SPVMEND_VL_COPY(T##n, volatile, __local, , __global) SPVMEND_VL_COPY(T##n, , __global, volatile, __local)
#define SPVMEND_VL_ALL_COPIES(T) SPVMEND_EACH_SIZE(SPVMEND_VL_COPIES, T)
SPVMEND_VL_TYPES(SPVMEND_VL_ALL_COPIES)

#ifndef _OPENCL_H_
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
#endif

/* The one way to get a local pointer without naming its address space. */
#if SPVMEND_VL_HAS_GENERIC && !defined(to_local)
#define to_local(p_) ((volatile __typeof__(*to_local(p_)) *)to_local(p_))
#endif

#define local volatile local
#define __local volatile __local
