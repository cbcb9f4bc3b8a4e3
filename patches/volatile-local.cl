// summary = Make loads from local memory volatile
// format = 3
// respell = local: volatile local
// respell = __local: volatile __local
// uses = v{load|store}{2|3|4|8|16} vload{|a}_half{|2|3|4|8|16} vstore{|a}_half{|2|3|4|8|16}{|_rte|_rtz|_rtp|_rtn}
// uses = fract modf sincos frexp lgamma_r remquo async_work_group{|_strided}_copy
// overloads = yes

/* Only the atomics take a volatile pointer, so every other built-in that takes a local one gets an overload. */

/* The program did nothing to earn these, and may be built with -Werror. */
#pragma clang diagnostic ignored "-Wduplicate-decl-specifier"
#pragma clang diagnostic ignored "-Wincompatible-pointer-types-discards-qualifiers"
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"

#ifdef SPVMEND_LAZY_BUILT_INS
#define SPVMEND_VL_DECLARE(function) SPVMEND_BUILT_IN function;
#else
#define SPVMEND_VL_DECLARE(function)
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
#define SPVMEND_VL_LOAD(name, V, T, Bits, n, stride) \
    SPVMEND_OVERLOAD(V, (name), (size_t offset_, const volatile __local T *p_)) \
    { \
        Bits copy_[stride] __attribute__((__aligned__(32))); \
        for (int i_ = 0; i_ < n; i_++) \
            copy_[i_] = ((const volatile __local Bits *)p_)[offset_ * stride + i_]; \
        return name(0, (const __private T *)copy_); \
    }

#define SPVMEND_VL_STORE(name, V, T, Bits, n, stride) \
    SPVMEND_OVERLOAD(void, (name), (V data_, size_t offset_, volatile __local T *p_)) \
    { \
        Bits copy_[stride] __attribute__((__aligned__(32))); \
        name(data_, 0, (__private T *)copy_); \
        for (int i_ = 0; i_ < n; i_++) \
            ((volatile __local Bits *)p_)[offset_ * stride + i_] = copy_[i_]; \
    }

#define SPVMEND_VL_VLOAD_VSTORE(T, n) \
    SPVMEND_VL_LOAD(vload##n, T##n, T, T, n, n) \
    SPVMEND_VL_STORE(vstore##n, T##n, T, T, n, n)
#define SPVMEND_VL_ALL_VLOAD_VSTORE(T) SPVMEND_EACH_VECTOR(SPVMEND_VL_VLOAD_VSTORE, T)
SPVMEND_VL_TYPES(SPVMEND_VL_ALL_VLOAD_VSTORE)

#define SPVMEND_VL_STORE_HALF(name, V, n, stride) \
    SPVMEND_VL_STORE(vstore##name, V, half, ushort, n, stride) \
    SPVMEND_VL_STORE(vstore##name##_rte, V, half, ushort, n, stride) \
    SPVMEND_VL_STORE(vstore##name##_rtz, V, half, ushort, n, stride) \
    SPVMEND_VL_STORE(vstore##name##_rtp, V, half, ushort, n, stride) \
    SPVMEND_VL_STORE(vstore##name##_rtn, V, half, ushort, n, stride)
#define SPVMEND_VL_HALVES(name, suffix, n, stride) \
    SPVMEND_VL_LOAD(vload##name, float##suffix, half, ushort, n, stride) \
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
    SPVMEND_OVERLOAD(V, fract, (V x_, space V *p_)) SPVMEND_VL_SECOND(V, V, fract(x_, &second_)) \
    SPVMEND_OVERLOAD(V, modf, (V x_, space V *p_)) SPVMEND_VL_SECOND(V, V, modf(x_, &second_)) \
    SPVMEND_OVERLOAD(V, sincos, (V x_, space V *p_)) SPVMEND_VL_SECOND(V, V, sincos(x_, &second_)) \
    SPVMEND_OVERLOAD(V, frexp, (V x_, space I *p_)) SPVMEND_VL_SECOND(V, I, frexp(x_, &second_)) \
    SPVMEND_OVERLOAD(V, lgamma_r, (V x_, space I *p_)) SPVMEND_VL_SECOND(V, I, lgamma_r(x_, &second_)) \
    SPVMEND_OVERLOAD(V, remquo, (V x_, V y_, space I *p_)) \
        SPVMEND_VL_SECOND(V, I, remquo(x_, y_, &second_))
#define SPVMEND_VL_MATH(T, n) SPVMEND_VL_MATH_IN(volatile __local, T##n, int##n)
#define SPVMEND_VL_ALL_MATH(T) SPVMEND_EACH_SIZE(SPVMEND_VL_MATH, T)
SPVMEND_VL_FLOATS(SPVMEND_VL_ALL_MATH)

/* The whole group makes a copy together, and no compiler repeats one. */
#define SPVMEND_VL_COPY(V, to_given, to, from_given, from) \
    SPVMEND_VL_DECLARE(event_t async_work_group_copy(to V *, const from V *, size_t, event_t)) \
    SPVMEND_VL_DECLARE(event_t async_work_group_strided_copy(to V *, const from V *, size_t, size_t, event_t)) \
    SPVMEND_FUNCTION event_t async_work_group_copy( \
        to_given to V *target_, const from_given from V *source_, size_t count_, event_t event_) \
    { \
        return async_work_group_copy((to V *)target_, (const from V *)source_, count_, event_); \
    } \
    SPVMEND_FUNCTION event_t async_work_group_strided_copy( \
        to_given to V *target_, const from_given from V *source_, size_t count_, size_t step_, event_t event_) \
    { \
        return async_work_group_strided_copy((to V *)target_, (const from V *)source_, count_, step_, event_); \
    }
#define SPVMEND_VL_COPIES(T, n) \
    SPVMEND_VL_COPY(T##n, volatile, __local, , __global) SPVMEND_VL_COPY(T##n, , __global, volatile, __local)
#define SPVMEND_VL_ALL_COPIES(T) SPVMEND_EACH_SIZE(SPVMEND_VL_COPIES, T)
SPVMEND_VL_TYPES(SPVMEND_VL_ALL_COPIES)

#pragma clang diagnostic pop
