// summary = Round first and then convert, for _rte conversions of one or two components to integers
// uses = convert_{|u}{char|short|int|long}{|2}{|_sat}_rte
// define = @(...) @<(spvmend_rounded(__VA_ARGS__))

/* Values that are too large to have a fraction stay away from rint. Wider vectors go to SIMD instructions,
 * which round them right. */
#define SPVMEND_ROUNDED(type, whole) \
    SPVMEND_FUNCTION type spvmend_rounded(type x_) { return fabs(x_) < (type)(whole) ? rint(x_) : x_; }
#define SPVMEND_WHOLE(type) SPVMEND_FUNCTION type spvmend_rounded(type x_) { return x_; }
#define SPVMEND_ROUNDED_SIZE(n) \
    SPVMEND_ROUNDED(float##n, 0x1p23f) \
    SPVMEND_IF_DOUBLE(SPVMEND_ROUNDED(double##n, 0x1p52f)) SPVMEND_IF_HALF(SPVMEND_ROUNDED(half##n, 0x1p10f)) \
    SPVMEND_WHOLE(char##n) SPVMEND_WHOLE(uchar##n) SPVMEND_WHOLE(short##n) SPVMEND_WHOLE(ushort##n) \
    SPVMEND_WHOLE(int##n) SPVMEND_WHOLE(uint##n) SPVMEND_WHOLE(long##n) SPVMEND_WHOLE(ulong##n)

SPVMEND_ROUNDED_SIZE()
SPVMEND_ROUNDED_SIZE(2)
