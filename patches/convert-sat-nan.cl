// summary = Put 0 for NaN before a saturating conversion
// uses = convert_{|u}{char|short|int|long}{|2|3|4|8|16}_sat{|_rte|_rtz|_rtp|_rtn}
// define = @ SPVMEND_BUILT_IN_CONVERSION(@) SPVMEND_WRAP_OPERAND

/* There are 240 names with up to 11 overloads each, so they become macros and only the operand is wrapped.
 * Where the names are macros already, as in PoCL, the functions behind them start with _cl_.
 * After convert-wide-sat-nan the macros are that patch's, which has looked at the driver's already. */
#ifdef SPVMEND_HAS_convert_wide_sat_nan
#elif defined(convert_int_sat) && !defined(SPVMEND_OWN_convert_int_sat)
#define SPVMEND_BUILT_IN_CONVERSION(name) _cl_##name
#else
#define SPVMEND_BUILT_IN_CONVERSION(name) name
#endif

/* NVIDIA has functions only by the scalar names. Its vector names are macros that lead to those. */
#if (defined(convert_int4_sat) && !defined(convert_int_sat)) || defined(SPVMEND_VECTOR_CONVERSIONS_ARE_MACROS)
#define SPVMEND_KEEP_MACROS
#endif

/* The operand may have commas, as in (float2){a, b}, but old compilers refuse a variadic macro. */
#if __clang_major__ > 7
#define SPVMEND_WRAP_OPERAND(...) (spvmend_without_nan(__VA_ARGS__))
#else
#define SPVMEND_WRAP_OPERAND(x) (spvmend_without_nan(x))
#endif

#define SPVMEND_WITHOUT_NAN(type, n) \
    SPVMEND_FUNCTION type##n spvmend_without_nan(type##n x_) { return isnan(x_) ? (type##n)(0) : x_; }

#define SPVMEND_NEVER_NAN(type, n) \
    SPVMEND_FUNCTION type##n spvmend_without_nan(type##n x_) { return x_; } \
    SPVMEND_FUNCTION u##type##n spvmend_without_nan(u##type##n x_) { return x_; }

SPVMEND_EACH_SIZE(SPVMEND_WITHOUT_NAN, float)
SPVMEND_IF_DOUBLE(SPVMEND_EACH_SIZE(SPVMEND_WITHOUT_NAN, double))
SPVMEND_IF_HALF(SPVMEND_EACH_SIZE(SPVMEND_WITHOUT_NAN, half))
SPVMEND_EACH_SIZE(SPVMEND_NEVER_NAN, char)
SPVMEND_EACH_SIZE(SPVMEND_NEVER_NAN, short)
SPVMEND_EACH_SIZE(SPVMEND_NEVER_NAN, int)
SPVMEND_EACH_SIZE(SPVMEND_NEVER_NAN, long)
