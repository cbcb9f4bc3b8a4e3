// summary = Without contraction, what is left of a quotient near 5/3 is a multiple of its last place
// input = f: 5 3 -1.6666666
// right = f: 0
#pragma OPENCL FP_CONTRACT OFF
kernel void k(global float *w)
{
    float places = (w[0] / w[1] + w[2]) * 0x1p23f;
    w[0] = fabs(places - rint(places));
}
