// summary = Put 0 for NaN before a saturating conversion from double or to 64 bits
// uses = convert_{|u}{char|short|int|long}{|2|3|4|8|16}_sat{|_rte|_rtz|_rtp|_rtn}
// define = @(x) SPVMEND_BUILT_IN_CONVERSION(@)(spvmend_wide_without_nan(x, "@"[8] == 'l' || "@"[9] == 'l'))

/* The name's letters say whether the result is a long or a ulong. convert-sat-nan explains the drivers' macros.
 * That patch does all that this one does, so its definitions stay. */
#ifdef SPVMEND_HAS_convert_sat_nan
#define SPVMEND_KEEP_MACROS
#elif defined(convert_int_sat) && !defined(SPVMEND_OWN_convert_int_sat)
#define SPVMEND_BUILT_IN_CONVERSION(name) _cl_##name
#else
#define SPVMEND_BUILT_IN_CONVERSION(name) name
#endif
#if defined(convert_int4_sat) && !defined(convert_int_sat)
#define SPVMEND_KEEP_MACROS
#define SPVMEND_VECTOR_CONVERSIONS_ARE_MACROS
#endif

#define SPVMEND_WIDE_FLOAT(type, n) \
    SPVMEND_FUNCTION type##n spvmend_wide_without_nan(type##n x_, int is_long_) \
    { \
        return is_long_ || sizeof(type) == 8 ? (isnan(x_) ? (type##n)(0) : x_) : x_; \
    }

#define SPVMEND_WIDE_INTEGER(type, n) \
    SPVMEND_FUNCTION type##n spvmend_wide_without_nan(type##n x_, int is_long_) { return x_; } \
    SPVMEND_FUNCTION u##type##n spvmend_wide_without_nan(u##type##n x_, int is_long_) { return x_; }

SPVMEND_EACH_SIZE(SPVMEND_WIDE_FLOAT, float)
SPVMEND_IF_DOUBLE(SPVMEND_EACH_SIZE(SPVMEND_WIDE_FLOAT, double))
SPVMEND_IF_HALF(SPVMEND_EACH_SIZE(SPVMEND_WIDE_FLOAT, half))
SPVMEND_EACH_SIZE(SPVMEND_WIDE_INTEGER, char)
SPVMEND_EACH_SIZE(SPVMEND_WIDE_INTEGER, short)
SPVMEND_EACH_SIZE(SPVMEND_WIDE_INTEGER, int)
SPVMEND_EACH_SIZE(SPVMEND_WIDE_INTEGER, long)
