// summary = Work-group minima and maxima start from the infinities, and count only the group's items
// needs = work-group-functions
// options = -cl-std=CL3.0
// items = 4
// input = f: -4 -3 -2 -1 0*8
// right = -1 -1 -1 -1 inf -4 -4 -4 1 1 1 1
kernel void k(global float *w)
{
    int id = get_local_id(0);
    float x = w[id];
    w[id] = work_group_reduce_max(x);
    w[id + 4] = work_group_scan_exclusive_min(x);
    w[id + 8] = work_group_reduce_min((int)-x);
}
