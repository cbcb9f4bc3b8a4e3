// summary = Round first and then convert, for saturating conversions of one or two components
// uses = convert_{|u}{char|short|int|long}{|2}_sat_{rte|rtp|rtn}
// define = @(...) @<(spvmend_whole((__VA_ARGS__), spvmend_mode_@))

#define SPVMEND_MODES_OF(type) \
    spvmend_mode_convert_##type##_sat_rte = 0, spvmend_mode_convert_##type##_sat_rtp = 1, \
    spvmend_mode_convert_##type##_sat_rtn = -1,
#define SPVMEND_MODES(type) \
    SPVMEND_MODES_OF(type) SPVMEND_MODES_OF(type##2) SPVMEND_MODES_OF(u##type) SPVMEND_MODES_OF(u##type##2)
enum { SPVMEND_MODES(char) SPVMEND_MODES(short) SPVMEND_MODES(int) SPVMEND_MODES(long) };

/* Neither comparison holds for NaN, which so becomes 0 and is never rounded. */
#define SPVMEND_WHOLE_FLOAT(type, whole) \
    SPVMEND_FUNCTION type spvmend_whole(type x_, int mode_) \
    { \
        type small_ = fabs(x_) < (type)(whole) ? x_ : (type)(0); \
        small_ = mode_ == 0 ? rint(small_) : mode_ > 0 ? ceil(small_) : floor(small_); \
        return fabs(x_) >= (type)(whole) ? x_ : small_; \
    }
#define SPVMEND_WHOLE_INTEGER(type) \
    SPVMEND_FUNCTION type spvmend_whole(type x_, int mode_) { return x_; } \
    SPVMEND_FUNCTION u##type spvmend_whole(u##type x_, int mode_) { return x_; }
#define SPVMEND_WHOLE_SIZE(n) \
    SPVMEND_WHOLE_FLOAT(float##n, 0x1p23f) \
    SPVMEND_IF_DOUBLE(SPVMEND_WHOLE_FLOAT(double##n, 0x1p52f)) SPVMEND_IF_HALF(SPVMEND_WHOLE_FLOAT(half##n, 0x1p10f)) \
    SPVMEND_WHOLE_INTEGER(char##n) SPVMEND_WHOLE_INTEGER(short##n) SPVMEND_WHOLE_INTEGER(int##n) \
    SPVMEND_WHOLE_INTEGER(long##n)

SPVMEND_WHOLE_SIZE()
SPVMEND_WHOLE_SIZE(2)
