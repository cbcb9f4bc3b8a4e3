// summary = A last subgroup that is not full is not counted, and claims the full size
// wrong-on = pocl-7.1
// items = 12
// input = i: 0 0 0 0 0 0 0 0 0 0 0 0
// right = i: 208 208 208 208 208 208 208 208 204 204 204 204
__attribute__((intel_reqd_sub_group_size(8)))
kernel void k(global int *w) {
    w[get_local_id(0)] = 100 * get_num_sub_groups() + get_sub_group_size();
}
