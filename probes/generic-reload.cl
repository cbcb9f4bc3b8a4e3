// summary = A value from local memory is kept across a barrier, and came through a generic pointer
// wrong-on = pocl-7.1
// needs = generic-pointers
// items = 8
// input = i: 0 1 2 3 4 5 6 7
// right = 7 6 5 4 3 2 1 0

/* PoCL 7 has generic pointers with no option. Most drivers start from OpenCL C 1.2, which lacks them. */
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)
typedef int *pointer;
#else
typedef local int *pointer;
#endif

kernel void k(global int *w) {
    local int storage[8];
    pointer tile = storage;
    int id = get_local_id(0);
    tile[id] = w[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    int mirrored = tile[7 - id];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[id] = mirrored;
    barrier(CLK_LOCAL_MEM_FENCE);
    w[id] = tile[id];
}
