// format = 3
// summary = ldexp takes a vector of halves and one exponent
// may-be-wrong-on = intel-cpu
// needs = float16
// input = h: 1.5 -2 i: 3
// right = h: 12 -16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half2 *w)
{
    w[0] = ldexp(w[0], as_int(w[1]));
}
