// summary = Each work-item stores to one of two items of its private array
// may-be-wrong-on = intel-cpu
// items = 16
// input = i: 0 9 0 9 9 0 0 9 0 9 9 9 0 0 9 0 3
// right = i: 72 17 72 17 17 72 72 17 72 17 17 17 72 72 17 72
kernel void k(global int *w)
{
    int id = get_local_id(0), p[4] = {1, 2, 3, 4};
    p[w[id] > 5] = 7;
    p[w[16] & 3] = 0;
    w[id] = 10 * p[0] + p[1];
}
