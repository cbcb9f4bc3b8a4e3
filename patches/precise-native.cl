// summary = Use the full-precision functions in place of the native_ ones
// changes-results = yes
// uses = native_{sqrt|rsqrt|exp|exp2|exp10|log|log2|log10|sin|cos|tan|powr|recip|divide}
// define = @ spvmend_@

/* Only for floats, as the native_ functions are, so that other arguments are converted as before. */
#define SPVMEND_PRECISE(name, n) \
    SPVMEND_FUNCTION float##n spvmend_native_##name(float##n x_) { return name(x_); }

#define SPVMEND_PRECISE_ALL(type, n) \
    SPVMEND_PRECISE(sqrt, n) SPVMEND_PRECISE(rsqrt, n) \
    SPVMEND_PRECISE(exp, n) SPVMEND_PRECISE(exp2, n) SPVMEND_PRECISE(exp10, n) \
    SPVMEND_PRECISE(log, n) SPVMEND_PRECISE(log2, n) SPVMEND_PRECISE(log10, n) \
    SPVMEND_PRECISE(sin, n) SPVMEND_PRECISE(cos, n) SPVMEND_PRECISE(tan, n) \
    SPVMEND_FUNCTION type##n spvmend_native_powr(type##n x_, type##n y_) { return powr(x_, y_); } \
    SPVMEND_FUNCTION type##n spvmend_native_recip(type##n x_) { return 1.0f / x_; } \
    SPVMEND_FUNCTION type##n spvmend_native_divide(type##n x_, type##n y_) { return x_ / y_; }

SPVMEND_EACH_SIZE(SPVMEND_PRECISE_ALL, float)
