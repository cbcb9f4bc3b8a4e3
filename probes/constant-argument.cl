// summary = A program that has a __constant argument builds and runs
// input = i: 3 4
// right = 7

/* A probe has one buffer, which it must write to. So this shows only that such code still builds. */
kernel void add_table(global int *w, __constant int *table)
{
    w[0] += table[w[1]];
}

kernel void k(global int *w)
{
    w[0] += w[1];
}
