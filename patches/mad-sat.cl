// summary = Compute mad_sat at twice the width, and then saturate
// uses = mad_sat
// define = @ spvmend_@

#define SPVMEND_MAD_SAT_WIDENED(type, wide, n) \
    SPVMEND_FUNCTION type##n spvmend_mad_sat(type##n a_, type##n b_, type##n c_) \
    { \
        return convert_##type##n##_sat(convert_##wide##n(a_) * convert_##wide##n(b_) + convert_##wide##n(c_)); \
    }

/* The sum has 128 bits, in two halves. It fits if the high half only extends the low one. */
#define SPVMEND_MAD_SAT_LONG(n) \
    SPVMEND_FUNCTION long##n spvmend_mad_sat(long##n a_, long##n b_, long##n c_) \
    { \
        ulong##n product_ = as_ulong##n(a_) * as_ulong##n(b_), low_ = product_ + as_ulong##n(c_); \
        long##n high_ = mul_hi(a_, b_) + (c_ >> 63) + (low_ < product_ ? (long##n)(1) : (long##n)(0)); \
        return high_ == as_long##n(low_) >> 63 ? as_long##n(low_) : (high_ >> 63) ^ (long##n)(LONG_MAX); \
    } \
    SPVMEND_FUNCTION ulong##n spvmend_mad_sat(ulong##n a_, ulong##n b_, ulong##n c_) \
    { \
        ulong##n low_ = a_ * b_ + c_; \
        return mul_hi(a_, b_) != (ulong##n)(0) || low_ < c_ ? (ulong##n)(ULONG_MAX) : low_; \
    }

#define SPVMEND_MAD_SAT(unused, n) \
    SPVMEND_MAD_SAT_WIDENED(char, int, n) SPVMEND_MAD_SAT_WIDENED(uchar, uint, n) \
    SPVMEND_MAD_SAT_WIDENED(short, int, n) SPVMEND_MAD_SAT_WIDENED(ushort, uint, n) \
    SPVMEND_MAD_SAT_WIDENED(int, long, n) SPVMEND_MAD_SAT_WIDENED(uint, ulong, n) \
    SPVMEND_MAD_SAT_LONG(n)

SPVMEND_EACH_SIZE(SPVMEND_MAD_SAT, )
