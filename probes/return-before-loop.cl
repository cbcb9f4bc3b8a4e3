// summary = In a kernel without barriers, some work-items return inside a uniform branch, before a uniform loop
// wrong-on = pocl-7.1
// items = 4
// input = i: 0 0 0 0 1 5 0 0 0 0
// right = i: 5000 5001 0 0
kernel void k(global int *w)
{
    int id = get_local_id(0), sum = id;
    if (w[4]) {
        if (id > 1)
            return;
        w[6 + id] = 1;
    }
    for (int i = 0; i < 1000; i++)
        sum += ((volatile global int *)w)[5];
    w[id] = sum;
}
