// summary = Find work-group minima and maxima among integers, and with scans in groups of odd sizes
// format = 3
// uses = work_group_{reduce|scan_inclusive|scan_exclusive}_{min|max}
// overloads = yes

/* NVIDIA's compiler has these built-ins without saying so. */
#if __OPENCL_C_VERSION__ >= 200 && (defined(__opencl_c_work_group_collective_functions) || defined(__NV_CL_C_VERSION))

/* A reduction may read lanes that a partly filled subgroup lacks. A scan never looks ahead, and its last item
 * has the same answer, but it is slower. */
#define SPVMEND_WG_REDUCE(ours, which, T) \
    SPVMEND_FUNCTION T ours(T x_) \
    { \
        if (get_local_size(0) * get_local_size(1) * get_local_size(2) % 32 == 0) \
            return work_group_reduce##which(x_); \
        return work_group_broadcast(work_group_scan_inclusive##which(x_), get_local_size(0) - 1, \
                                    get_local_size(1) - 1, get_local_size(2) - 1); \
    }
#define SPVMEND_WG_SCAN(ours, which, T) \
    SPVMEND_FUNCTION T ours(T x_) { return work_group_scan##which(x_); }

/* Flipping a negative float's other bits gives an integer of the same order, and flipping again undoes it.
 * A NaN goes next to the integers' identity: any number beats it, and it still comes back as a NaN. The
 * identity itself, which starts an exclusive scan, comes back as an infinity. */
#define SPVMEND_WG_FLOAT(ours, sign, T, Bits, highest, infinity) \
    SPVMEND_FUNCTION T ours(T x_) \
    { \
        Bits key_ = as_##Bits(x_); \
        key_ = ours((key_ & highest) > infinity ? sign * (highest - 1) : key_ < 0 ? key_ ^ highest : key_); \
        key_ ^= key_ < 0 ? highest : 0; \
        return as_##T((key_ & highest) == highest ? key_ & (~highest | infinity) : key_); \
    }

#define SPVMEND_WG_FUNCTIONS(INTEGER, ours, which, sign) \
    INTEGER(ours, which, int) INTEGER(ours, which, uint) \
    INTEGER(ours, which, long) INTEGER(ours, which, ulong) \
    SPVMEND_WG_FLOAT(ours, sign, float, int, INT_MAX, 0x7f800000) \
    SPVMEND_IF_DOUBLE(SPVMEND_WG_FLOAT(ours, sign, double, long, LONG_MAX, 0x7ff0000000000000L)) \
    SPVMEND_IF_HALF(SPVMEND_FUNCTION half ours(half x_) { return (half)ours((float)x_); })

SPVMEND_WG_FUNCTIONS(SPVMEND_WG_REDUCE, spvmend_reduce_min, _min, 1)
SPVMEND_WG_FUNCTIONS(SPVMEND_WG_SCAN, spvmend_scan_inclusive_min, _inclusive_min, 1)
SPVMEND_WG_FUNCTIONS(SPVMEND_WG_SCAN, spvmend_scan_exclusive_min, _exclusive_min, 1)
SPVMEND_WG_FUNCTIONS(SPVMEND_WG_REDUCE, spvmend_reduce_max, _max, -1)
SPVMEND_WG_FUNCTIONS(SPVMEND_WG_SCAN, spvmend_scan_inclusive_max, _inclusive_max, -1)
SPVMEND_WG_FUNCTIONS(SPVMEND_WG_SCAN, spvmend_scan_exclusive_max, _exclusive_max, -1)

#define SPVMEND_WG_OVERLOAD(name, T) SPVMEND_OVERLOAD(T, work_group_##name, (T x_)) { return spvmend_##name(x_); }
#define SPVMEND_WG_OVERLOADS(name) \
    SPVMEND_WG_OVERLOAD(name, int) SPVMEND_WG_OVERLOAD(name, uint) SPVMEND_WG_OVERLOAD(name, long) \
    SPVMEND_WG_OVERLOAD(name, ulong) SPVMEND_WG_OVERLOAD(name, float) \
    SPVMEND_IF_DOUBLE(SPVMEND_WG_OVERLOAD(name, double)) SPVMEND_IF_HALF(SPVMEND_WG_OVERLOAD(name, half))

#ifndef SPVMEND_OWN_work_group_reduce_min
SPVMEND_WG_OVERLOADS(reduce_min)
#endif
#ifndef SPVMEND_OWN_work_group_reduce_max
SPVMEND_WG_OVERLOADS(reduce_max)
#endif
#ifndef SPVMEND_OWN_work_group_scan_inclusive_min
SPVMEND_WG_OVERLOADS(scan_inclusive_min)
#endif
#ifndef SPVMEND_OWN_work_group_scan_inclusive_max
SPVMEND_WG_OVERLOADS(scan_inclusive_max)
#endif
#ifndef SPVMEND_OWN_work_group_scan_exclusive_min
SPVMEND_WG_OVERLOADS(scan_exclusive_min)
#endif
#ifndef SPVMEND_OWN_work_group_scan_exclusive_max
SPVMEND_WG_OVERLOADS(scan_exclusive_max)
#endif
#endif
