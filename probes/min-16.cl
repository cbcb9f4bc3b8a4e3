// format = 3
// summary = The lesser of 0 and a positive short equals 0
// input = s: 256 0
// right = s: 16
kernel void k(global short *w)
{
    w[0] = clz(as_ushort(clamp((short)-1, (short)0, w[0])));
}
