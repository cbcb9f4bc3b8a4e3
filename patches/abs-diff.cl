// summary = Compute abs_diff as the larger operand minus the smaller, without sign
// uses = abs_diff
// define = @ spvmend_@

#define SPVMEND_ABS_DIFF_OF(type, result) \
    SPVMEND_FUNCTION result spvmend_abs_diff(type a_, type b_) \
    { \
        return (result)(as_##result(max(a_, b_)) - as_##result(min(a_, b_))); \
    }

#define SPVMEND_ABS_DIFF(type, n) \
    SPVMEND_ABS_DIFF_OF(type##n, u##type##n) SPVMEND_ABS_DIFF_OF(u##type##n, u##type##n)

SPVMEND_EACH_SIZE(SPVMEND_ABS_DIFF, char)
SPVMEND_EACH_SIZE(SPVMEND_ABS_DIFF, short)
SPVMEND_EACH_SIZE(SPVMEND_ABS_DIFF, int)
SPVMEND_EACH_SIZE(SPVMEND_ABS_DIFF, long)
