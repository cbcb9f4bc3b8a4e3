// summary = One huge component must not spoil the others in vector sin, cos, tan and sincos
// input = f: 1e-4 1e20 0 0 0
// right = f: 100 1000000 100 100 1000000
kernel void k(global float *w)
{
    float2 x = (float2)(w[0], w[1]), cosine;
    w[0] = rint(1e6f * sin(x).x);
    w[1] = rint(1e6f * cos(x).x);
    w[2] = rint(1e6f * tan(x).x);
    w[3] = rint(1e6f * sincos(x, &cosine).x);
    w[4] = rint(1e6f * cosine.x);
}
