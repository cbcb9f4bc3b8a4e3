// summary = work_group_any holds for a negative predicate
// needs = work-group-functions
// options = -cl-std=CL3.0
// items = 4
// input = i: 0 -1023 0 0
// right = 1 1 1 1
kernel void k(global int *w)
{
    int id = get_local_id(0);
    w[id] = work_group_any(w[id]) != 0;
}
