// summary = Round first and then convert, for conversions to integers that end in _rte
// uses = convert_{|u}{char|short|int|long}{|2|3|4|8|16}{|_sat}_rte
// define = @(...) @<(spvmend_rounded(__VA_ARGS__))

/* Values that are too large to have a fraction stay away from rint. */
#define SPVMEND_ROUNDED(type, whole) \
    SPVMEND_FUNCTION type spvmend_rounded(type x_) { return fabs(x_) < (type)(whole) ? rint(x_) : x_; }
#define SPVMEND_WHOLE(type) SPVMEND_FUNCTION type spvmend_rounded(type x_) { return x_; }
#define SPVMEND_ROUNDED_SIZE(unused, n) \
    SPVMEND_ROUNDED(float##n, 0x1p23f) \
    SPVMEND_IF_DOUBLE(SPVMEND_ROUNDED(double##n, 0x1p52f)) SPVMEND_IF_HALF(SPVMEND_ROUNDED(half##n, 0x1p10f)) \
    SPVMEND_WHOLE(char##n) SPVMEND_WHOLE(uchar##n) SPVMEND_WHOLE(short##n) SPVMEND_WHOLE(ushort##n) \
    SPVMEND_WHOLE(int##n) SPVMEND_WHOLE(uint##n) SPVMEND_WHOLE(long##n) SPVMEND_WHOLE(ulong##n)

SPVMEND_EACH_SIZE(SPVMEND_ROUNDED_SIZE, )
