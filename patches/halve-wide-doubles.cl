// summary = Compute powers, remainders and frexp of 8 or 16 doubles four at a time
// format = 3
// uses = pow powr pown fmod remainder remquo frexp
// overloads = yes

#define SPVMEND_BY_HALVES(name, second, n)                          \
    SPVMEND_OVERLOAD(double##n, name, (double##n x_, second##n y_)) \
    {                                                               \
        return (double##n)(name(x_.lo, y_.lo), name(x_.hi, y_.hi)); \
    }
#define SPVMEND_WIDE_DOUBLES(name, second) \
    SPVMEND_IF_DOUBLE(SPVMEND_BY_HALVES(name, second, 8) SPVMEND_BY_HALVES(name, second, 16))

#ifndef SPVMEND_OWN_pow
SPVMEND_WIDE_DOUBLES(pow, double)
#endif
#ifndef SPVMEND_OWN_powr
SPVMEND_WIDE_DOUBLES(powr, double)
#endif
#ifndef SPVMEND_OWN_pown
SPVMEND_WIDE_DOUBLES(pown, int)
#endif
#ifndef SPVMEND_OWN_fmod
SPVMEND_WIDE_DOUBLES(fmod, double)
#endif
#ifndef SPVMEND_OWN_remainder
SPVMEND_WIDE_DOUBLES(remainder, double)
#endif

#ifndef SPVMEND_OWN_remquo
#define SPVMEND_REMQUO_BY_HALVES(space, n, half_n)                                             \
    SPVMEND_OVERLOAD(double##n, remquo, (double##n x_, double##n y_, space int##n *q_))        \
    {                                                                                          \
        int##half_n low_, high_;                                                               \
        double##n r_ = (double##n)(remquo(x_.lo, y_.lo, &low_), remquo(x_.hi, y_.hi, &high_)); \
        *q_ = (int##n)(low_, high_);                                                           \
        return r_;                                                                             \
    }
#define SPVMEND_REMQUO_8(space, unused) SPVMEND_REMQUO_BY_HALVES(space, 8, 4)
#define SPVMEND_REMQUO_16(space, unused) SPVMEND_REMQUO_BY_HALVES(space, 16, 8)
SPVMEND_IF_DOUBLE(SPVMEND_EACH_SPACE(SPVMEND_REMQUO_8, ) SPVMEND_EACH_SPACE(SPVMEND_REMQUO_16, ))
#endif

#ifndef SPVMEND_OWN_frexp
#define SPVMEND_FREXP_BY_HALVES(space, n, half_n)                              \
    SPVMEND_OVERLOAD(double##n, frexp, (double##n x_, space int##n *e_))       \
    {                                                                          \
        int##half_n low_, high_;                                               \
        double##n r_ = (double##n)(frexp(x_.lo, &low_), frexp(x_.hi, &high_)); \
        *e_ = (int##n)(low_, high_);                                           \
        return r_;                                                             \
    }
#define SPVMEND_FREXP_8(space, unused) SPVMEND_FREXP_BY_HALVES(space, 8, 4)
#define SPVMEND_FREXP_16(space, unused) SPVMEND_FREXP_BY_HALVES(space, 16, 8)
SPVMEND_IF_DOUBLE(SPVMEND_EACH_SPACE(SPVMEND_FREXP_8, ) SPVMEND_EACH_SPACE(SPVMEND_FREXP_16, ))
#endif
