// Shuffles, atomics, local memory and calls, in uniform and divergent control flow.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
int __attribute__((overloadable)) intel_sub_group_shuffle(int value, uint lane);

__attribute__((noinline)) int neighbour(int value, local int *shared)
{
    return intel_sub_group_shuffle(value, get_sub_group_local_id() ^ 1) + *shared;
}

__attribute__((intel_reqd_sub_group_size(32))) kernel void k(global long *sums, global double *w, int n)
{
    local int shared[32];
    size_t i = get_local_id(0);
    shared[i] = (int)sums[i] % n;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 0; step < n; step++) {
        int value = neighbour(shared[step], shared);
        switch (value) {
        case 1:
            value = intel_sub_group_shuffle(value, 0);
        case 5:
            atom_add(sums, (long)value);
            break;
        default:
            atomic_inc(shared + 1);
        }
    }
    w[i] = w[i] < 2 ? 0 : -1;
    vstore4(vload4(0, shared), 1, (global int *)sums);
}
