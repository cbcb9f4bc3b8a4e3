// summary = work_group_all holds for true predicates that share no bit
// wrong-on = intel-cpu
// needs = work-group-functions
// options = -cl-std=CL3.0
// items = 4
// input = i: 1 2 4 8
// right = 1 1 1 1
kernel void k(global int *w)
{
    int id = get_local_id(0);
    w[id] = work_group_all(w[id]) != 0;
}
