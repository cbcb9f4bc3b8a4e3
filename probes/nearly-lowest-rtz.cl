// summary = A constant next to the lowest int is converted towards zero
// wrong-on = pocl-3.1 pocl-7.1
// input = 0 0 0 0
// right = f: 2 -7 -2147483520 65536
kernel void k(global float4 *w)
{
    w[0] = convert_float4_rtz((int4)(2, -7, -2147483647, 65536));
}
