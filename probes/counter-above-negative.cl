// summary = A loop that counts up to a remainder compares its counter with the dividend as signed
// input = i: -3 7 7 7
// right = i: -3 0
kernel void k(global uint *w)
{
    uint x = w[0];
    if (x != 0)
        for (uint i = 0, n = x % 5u; i < n; i++)
            if ((int)i >= (int)x)
                w[get_global_id(0) + 1] = 0;
}
