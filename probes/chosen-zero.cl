// summary = -0 is not below 0, so a choice by that comparison gives the other operand
// input = f: 7 -0
// right = f: 0
#pragma OPENCL FP_CONTRACT OFF
kernel void k(global float *w)
{
    float c = w[1];
    w[0] = c < 0.0f ? c : 0.0f;
}
