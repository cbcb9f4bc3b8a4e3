// summary = A loop's last value is masked to 26 bits, and needs both halves of a 64-bit shift
// input = x: 2f1e3d7 abcdef 0
// right = 376b6cf 12f8b13 8
/* Multiplies a 26-bit limb by itself and by a factor, and folds the high part back in. */
uint fold(uint limb, uint factor, int rounds, uint *carries) {
    do {
        ulong square = (ulong)limb * limb;
        uint high = (uint)(((ulong)limb * factor + (square >> 26)) >> 24);
        ulong sum = (square & 0x3ffffff) + (ulong)high * 5;
        limb = (uint)sum & 0x3ffffff;
        *carries += (uint)(sum >> 26);
    } while (--rounds);
    return limb;
}

kernel void k(global uint *w) {
    uint carries = 0, factor = w[1];
    uint once = fold(w[0], factor, 1, &carries);
    w[0] = once;
    w[1] = fold(once, factor, 2, &carries);
    w[2] = carries;
}
