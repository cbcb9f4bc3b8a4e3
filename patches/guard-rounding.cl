// summary = Keep NaN, and scalars too large to have a fraction, away from the rounding functions
// uses = rint round trunc floor ceil
// define = @ spvmend_guarded_@

#define SPVMEND_GUARD(name, type, needs_rounding) \
    SPVMEND_FUNCTION type spvmend_guarded_##name(type x_) { return needs_rounding ? name(x_) : x_; }

#define SPVMEND_GUARD_ALL(type, needs_rounding) \
    SPVMEND_GUARD(rint, type, needs_rounding) SPVMEND_GUARD(round, type, needs_rounding) \
    SPVMEND_GUARD(trunc, type, needs_rounding) SPVMEND_GUARD(floor, type, needs_rounding) \
    SPVMEND_GUARD(ceil, type, needs_rounding)

#define SPVMEND_UNGUARDED(type, n) SPVMEND_GUARD_ALL(type##n, 1)

SPVMEND_GUARD_ALL(float, fabs(x_) < 0x1p23f)
SPVMEND_EACH_VECTOR(SPVMEND_UNGUARDED, float)
SPVMEND_IF_DOUBLE(SPVMEND_GUARD_ALL(double, fabs(x_) < 0x1p52f) SPVMEND_EACH_VECTOR(SPVMEND_UNGUARDED, double))
SPVMEND_IF_HALF(SPVMEND_EACH_SIZE(SPVMEND_UNGUARDED, half))
