// summary = abs of the lowest int is 2^31, which is negative when taken as an int again
// wrong-on = pocl-3.1 pocl-7.1
// input = -2147483648 1
// right = -1 1
kernel void k(global int *w)
{
    int size = as_int(abs(w[0]));
    w[0] = mul_hi(size, w[1]);
    w[1] = size < 0;
}
