// summary = A float3 goes into a function that is not inlined, and comes back
// may-be-wrong-on = intel-cpu
// items = 16
// input = f: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16
// right = 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30 32
typedef float3 point;

__attribute__((noinline)) point times(point a, point b)
{
    return a * b;
}

kernel void k(global float *w)
{
    size_t id = get_local_id(0);
    w[id] = times(w[id], 2).y;
}
