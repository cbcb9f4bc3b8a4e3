// summary = An int keeps its value when the branch that would give it a char is not taken
// wrong-on = rusticl-22.3
// input = i: -5 0 0
// right = i: -5 0 7
kernel void k(global int *w)
{
    char c = w[0];
    int r = 7;
    if (w[1]) {
        r = c;
        w[0] = 1;
    }
    w[2] = r;
}
