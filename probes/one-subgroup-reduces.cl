// summary = A subgroup function that only one subgroup calls is run by all of them
// wrong-on = pocl-7.1
// items = 16
// input = i: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16
// right = i: 1 2 3 4 5 6 7 8 100 100 100 100 100 100 100 100
__attribute__((intel_reqd_sub_group_size(8)))
kernel void k(global int *w) {
    int id = get_local_id(0);
    if (get_sub_group_id() == 1)
        w[id] = sub_group_reduce_add(w[id]);
}
