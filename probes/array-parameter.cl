// summary = A private array goes through a pointer parameter to an array parameter
// wrong-on = pocl-7.1
// input = i: 1 2 3 4
// right = 10

int sum(const int values[4])
{
    return values[0] + values[1] + values[2] + values[3];
}

int pass_on(const int *values)
{
    return sum(values);
}

kernel void k(global int *w)
{
    int values[4] = {w[0], w[1], w[2], w[3]};
    w[0] = pass_on(values);
}
