// summary = A negative int stays negative as a long, in a comparison and in a remainder
// wrong-on = rusticl-22.3
// needs = int64
// input = i: -5 0 0
// right = i: -5 1 -1
kernel void k(global int *w)
{
    long wide = w[0];
    w[1] = wide < 0;
    w[2] = wide % 4;
}
