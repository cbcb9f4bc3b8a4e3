// summary = mad24 wraps when its product is more than an int holds
// wrong-on = pocl-3.1 pocl-7.1
// input = i: 2153918 1664
// right = i: 1436635904
kernel void k(global int *w)
{
    w[0] = mad24(w[0], w[1], INT_MIN);
}
