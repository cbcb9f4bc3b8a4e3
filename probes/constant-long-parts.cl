// summary = The highest 16 bits of a constant ulong are its last ushort
// wrong-on = rusticl-22.3
// needs = int64
// input = 0 0
// right = 4 4
kernel void k(global uint *w)
{
    ulong x = 0x0004000300020001;
    w[0] = as_ushort4(x).w;
    w[1] = as_ushort8((ulong2)(x)).s7;
}
