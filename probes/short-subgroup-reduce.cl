// summary = A reduction in a last subgroup that is not full reads past the group
// may-be-wrong-on = pocl-7.1
// items = 12
// input = i: 1 1 1 1 1 1 1 1 1 1 1 1
// right = i: 1 1 1 1 1 1 1 1 1 1 1 1
__attribute__((intel_reqd_sub_group_size(8)))
kernel void k(global int *w) { w[get_local_id(0)] = sub_group_reduce_min(w[get_local_id(0)]); }
