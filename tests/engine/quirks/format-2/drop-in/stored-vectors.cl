// summary = Keep huge and ordinary components apart in vector sin, cos and tan
// uses = sin cos tan sincos half_sin half_cos half_tan
// define = @ spvmend_apart_@

/* From 2^23 on, a float needs another argument reduction. A vector that holds such a value is computed twice:
 * as it is for its huge components, and with those zeroed for the rest. */
#define SPVMEND_SIN_APART(name, n) \
    SPVMEND_FUNCTION float##n spvmend_apart_##name(float##n x_) \
    { \
        int##n huge_ = fabs(x_) >= 0x1p23f; \
        if (__builtin_expect(any(huge_), 0)) \
            return select(name(select(x_, (float##n)(0.0f), huge_)), name(x_), huge_); \
        return name(x_); \
    }

#define SPVMEND_SINCOS_APART(space, n) \
    SPVMEND_FUNCTION float##n spvmend_apart_sincos(float##n x_, space float##n *cos_) \
    { \
        int##n huge_ = fabs(x_) >= 0x1p23f; \
        float##n all_cos_, rest_cos_, all_ = sincos(x_, &all_cos_); \
        if (any(huge_)) { \
            all_ = select(sincos(select(x_, (float##n)(0.0f), huge_), &rest_cos_), all_, huge_); \
            all_cos_ = select(rest_cos_, all_cos_, huge_); \
        } \
        *cos_ = all_cos_; \
        return all_; \
    }

#define SPVMEND_SIN_SAME(name, type) \
    SPVMEND_FUNCTION type spvmend_apart_##name(type x_) { return name(x_); }

#define SPVMEND_SINCOS_SAME(space, type) \
    SPVMEND_FUNCTION type spvmend_apart_sincos(type x_, space type *cos_) \
    { \
        type own_cos_, sin_ = sincos(x_, &own_cos_); \
        *cos_ = own_cos_; \
        return sin_; \
    }

#define SPVMEND_SIN_VECTOR(type, n) \
    SPVMEND_SIN_APART(sin, n) SPVMEND_SIN_APART(cos, n) SPVMEND_SIN_APART(tan, n) \
    SPVMEND_SIN_APART(half_sin, n) SPVMEND_SIN_APART(half_cos, n) SPVMEND_SIN_APART(half_tan, n) \
    SPVMEND_EACH_SPACE(SPVMEND_SINCOS_APART, n)

#define SPVMEND_SIN_OTHER(type, n) \
    SPVMEND_SIN_SAME(sin, type##n) SPVMEND_SIN_SAME(cos, type##n) SPVMEND_SIN_SAME(tan, type##n) \
    SPVMEND_EACH_SPACE(SPVMEND_SINCOS_SAME, type##n)

SPVMEND_EACH_VECTOR(SPVMEND_SIN_VECTOR, float)
SPVMEND_SIN_OTHER(float, )
SPVMEND_SIN_SAME(half_sin, float)
SPVMEND_SIN_SAME(half_cos, float)
SPVMEND_SIN_SAME(half_tan, float)
SPVMEND_IF_DOUBLE(SPVMEND_EACH_SIZE(SPVMEND_SIN_OTHER, double))
SPVMEND_IF_HALF(SPVMEND_EACH_SIZE(SPVMEND_SIN_OTHER, half))
