// format = 3
// uses = get_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups sub_group_{any|all|ballot}
// uses = sub_group_{reduce|scan_inclusive|scan_exclusive}_{add|min|max}
// overloads = yes

#if defined(POCL_DEVICE_ADDRESS_BITS) && (defined(cl_khr_subgroups) || defined(cl_intel_subgroups))
/* PoCL's compiler turns this into memory that the group shares, with an item for each work-item. */
void *__pocl_work_group_alloca(size_t item_size, size_t alignment, size_t more_bytes);

SPVMEND_FUNCTION uint spvmend_group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }
SPVMEND_FUNCTION uint spvmend_first_lane(void) { return get_sub_group_id() * get_max_sub_group_size(); }
SPVMEND_FUNCTION uint spvmend_subgroups(void) { return (spvmend_group_size() - 1) / get_max_sub_group_size() + 1; }
SPVMEND_FUNCTION uint spvmend_lanes(void)
{
    uint most_ = get_max_sub_group_size(), left_ = spvmend_group_size() - spvmend_first_lane();
    return left_ < most_ && spvmend_group_size() % most_ ? left_ : most_;
}

/* The first lane goes through the values in order, as in PoCL's own, so full subgroups get the same bits. */
#define SPVMEND_SCAN(type, name, operation, start, from, kept, slot)                   \
    SPVMEND_FUNCTION type spvmend_##name(type x_)                                      \
    {                                                                                  \
        volatile type *slots_ = __pocl_work_group_alloca(sizeof(type), sizeof(type), 0); \
        uint lane_ = get_sub_group_local_id();                                         \
        slots_ += spvmend_first_lane();                                                \
        slots_[lane_] = x_;                                                            \
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);                                        \
        if (lane_ == 0) {                                                              \
            type a_ = start;                                                           \
            for (uint i_ = from; i_ < spvmend_lanes(); i_++) {                         \
                type b_ = slots_[i_], next_ = operation;                               \
                slots_[i_] = kept;                                                     \
                a_ = next_;                                                            \
            }                                                                          \
        }                                                                              \
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);                                        \
        return slots_[slot];                                                           \
    }
#define SPVMEND_SCANS(type, name, operation, identity)                                    \
    SPVMEND_SCAN(type, reduce##name, operation, x_, 1, next_, spvmend_lanes() - 1)        \
    SPVMEND_SCAN(type, scan_inclusive##name, operation, x_, 1, next_, lane_)              \
    SPVMEND_SCAN(type, scan_exclusive##name, operation, identity, 0, a_, lane_)
#define SPVMEND_ALL_SCANS(type, lowest, highest)          \
    SPVMEND_SCANS(type, _add, a_ + b_, 0)                 \
    SPVMEND_SCANS(type, _min, a_ > b_ ? b_ : a_, highest) \
    SPVMEND_SCANS(type, _max, a_ > b_ ? a_ : b_, lowest)

SPVMEND_ALL_SCANS(int, INT_MIN, INT_MAX)
SPVMEND_ALL_SCANS(uint, 0, UINT_MAX)
SPVMEND_ALL_SCANS(long, LONG_MIN, LONG_MAX)
SPVMEND_ALL_SCANS(ulong, 0, ULONG_MAX)
SPVMEND_ALL_SCANS(float, -INFINITY, INFINITY)
SPVMEND_IF_DOUBLE(SPVMEND_ALL_SCANS(double, -INFINITY, INFINITY))
SPVMEND_IF_HALF(SPVMEND_ALL_SCANS(half, -INFINITY, INFINITY))

#define SPVMEND_SCAN_FOR(type, name, helper) SPVMEND_OVERLOAD(type, name, (type x_)) { return helper(x_); }
#define SPVMEND_SCAN_AS(name, helper)                                                                       \
    SPVMEND_SCAN_FOR(int, name, helper) SPVMEND_SCAN_FOR(uint, name, helper)                                \
    SPVMEND_SCAN_FOR(long, name, helper) SPVMEND_SCAN_FOR(ulong, name, helper)                              \
    SPVMEND_SCAN_FOR(float, name, helper) SPVMEND_IF_DOUBLE(SPVMEND_SCAN_FOR(double, name, helper))         \
    SPVMEND_IF_HALF(SPVMEND_SCAN_FOR(half, name, helper))

#ifndef SPVMEND_OWN_sub_group_reduce_add
SPVMEND_SCAN_AS(sub_group_reduce_add, spvmend_reduce_add)
#endif
#ifndef SPVMEND_OWN_sub_group_reduce_min
SPVMEND_SCAN_AS(sub_group_reduce_min, spvmend_reduce_min)
#endif
#ifndef SPVMEND_OWN_sub_group_reduce_max
SPVMEND_SCAN_AS(sub_group_reduce_max, spvmend_reduce_max)
#endif
#ifndef SPVMEND_OWN_sub_group_scan_inclusive_add
SPVMEND_SCAN_AS(sub_group_scan_inclusive_add, spvmend_scan_inclusive_add)
#endif
#ifndef SPVMEND_OWN_sub_group_scan_inclusive_min
SPVMEND_SCAN_AS(sub_group_scan_inclusive_min, spvmend_scan_inclusive_min)
#endif
#ifndef SPVMEND_OWN_sub_group_scan_inclusive_max
SPVMEND_SCAN_AS(sub_group_scan_inclusive_max, spvmend_scan_inclusive_max)
#endif
#ifndef SPVMEND_OWN_sub_group_scan_exclusive_add
SPVMEND_SCAN_AS(sub_group_scan_exclusive_add, spvmend_scan_exclusive_add)
#endif
#ifndef SPVMEND_OWN_sub_group_scan_exclusive_min
SPVMEND_SCAN_AS(sub_group_scan_exclusive_min, spvmend_scan_exclusive_min)
#endif
#ifndef SPVMEND_OWN_sub_group_scan_exclusive_max
SPVMEND_SCAN_AS(sub_group_scan_exclusive_max, spvmend_scan_exclusive_max)
#endif
#ifndef SPVMEND_OWN_sub_group_any
SPVMEND_OVERLOAD(int, sub_group_any, (int x_)) { return spvmend_reduce_max((uint)x_); }
#endif
#ifndef SPVMEND_OWN_sub_group_all
SPVMEND_OVERLOAD(int, sub_group_all, (int x_)) { return spvmend_reduce_min((uint)x_); }
#endif
#ifndef SPVMEND_OWN_get_sub_group_size
SPVMEND_OVERLOAD(uint, get_sub_group_size, (void)) { return spvmend_lanes(); }
#endif
#ifndef SPVMEND_OWN_get_num_sub_groups
SPVMEND_OVERLOAD(uint, get_num_sub_groups, (void)) { return spvmend_subgroups(); }
#endif
/* PoCL's groups all have the size that was enqueued. */
#ifndef SPVMEND_OWN_get_enqueued_num_sub_groups
SPVMEND_OVERLOAD(uint, get_enqueued_num_sub_groups, (void)) { return spvmend_subgroups(); }
#endif

#if defined(cl_khr_subgroup_ballot) && !defined(SPVMEND_OWN_sub_group_ballot)
SPVMEND_FUNCTION uint4 spvmend_ballot(int x_)
{
    int4 bits_ = (int)spvmend_lanes() - (int4)(0, 32, 64, 96);
    uint4 some_ = ((uint4)1 << as_uint4(bits_)) - 1;
    return sub_group_ballot(x_) & (some_ | as_uint4(bits_ >= 32)) & as_uint4(bits_ > 0);
}
SPVMEND_OVERLOAD(uint4, sub_group_ballot, (int x_)) { return spvmend_ballot(x_); }
#endif
#endif
