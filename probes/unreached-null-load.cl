// summary = A kernel builds though it has a load through a null pointer that is never reached
// wrong-on = rusticl-22.3
// input = 0 5
// right = 0 6
kernel void k(global uint *w)
{
    if (w[0])
        w[1] = *(global uint *)0;
    w[1]++;
}
