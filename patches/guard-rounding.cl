// summary = Keep NaN, and values too large to have a fraction, away from the rounding of scalars and float2
// uses = rint round trunc floor ceil
// define = @ spvmend_guarded_@

#define SPVMEND_UNGUARDED(name, type, whole) \
    SPVMEND_FUNCTION type spvmend_guarded_##name(type x_) { return name(x_); }

#define SPVMEND_GUARD_BY_SELECTS(name, type, whole) \
    SPVMEND_FUNCTION type spvmend_guarded_##name(type x_) \
    { \
        type rounded_ = name(fabs(x_) < whole ? x_ : (type)(0)); \
        return fabs(x_) < whole ? rounded_ : x_; \
    }

/* Each is the cheaper form under its own compilers. */
#if __clang_major__ < 16
#define SPVMEND_GUARD_SCALAR(name, type, whole) \
    SPVMEND_FUNCTION type spvmend_guarded_##name(type x_) { return fabs(x_) < whole ? name(x_) : x_; }
#else
#define SPVMEND_GUARD_SCALAR SPVMEND_GUARD_BY_SELECTS
#endif

#define SPVMEND_GUARD_ALL(GUARD, type, whole) \
    GUARD(rint, type, whole) GUARD(round, type, whole) GUARD(trunc, type, whole) GUARD(floor, type, whole) \
    GUARD(ceil, type, whole)

/* Other vectors go to SIMD instructions, which round them right. */
#define SPVMEND_GUARD_NONE(type, n) SPVMEND_GUARD_ALL(SPVMEND_UNGUARDED, type##n, )

SPVMEND_GUARD_ALL(SPVMEND_GUARD_SCALAR, float, 0x1p23f)
SPVMEND_GUARD_ALL(SPVMEND_GUARD_BY_SELECTS, float2, 0x1p23f)
SPVMEND_GUARD_NONE(float, 3) SPVMEND_GUARD_NONE(float, 4) SPVMEND_GUARD_NONE(float, 8) SPVMEND_GUARD_NONE(float, 16)
SPVMEND_IF_DOUBLE(SPVMEND_GUARD_ALL(SPVMEND_GUARD_SCALAR, double, 0x1p52f))
SPVMEND_IF_DOUBLE(SPVMEND_EACH_VECTOR(SPVMEND_GUARD_NONE, double))
SPVMEND_IF_HALF(SPVMEND_EACH_SIZE(SPVMEND_GUARD_NONE, half))
