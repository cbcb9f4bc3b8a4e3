// summary = A zero that comes from a built-in, an integer, a table or a counter keeps NaN and signs
// wrong-on = rusticl-22.3
// input = f: inf inf inf inf inf
// right = f: nan nan nan nan inf
constant float weights[] = {0, 1};

kernel void k(global float *w)
{
    int none = 0;
    w[0] *= round(1e-5f);
    w[1] *= none;
    w[2] *= weights[0];
    for (int i = 0; i < 2; i++)
        w[3 + i] *= i;
}
