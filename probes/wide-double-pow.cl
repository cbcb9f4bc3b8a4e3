// summary = pow of 8 doubles is right in each component
// may-be-wrong-on = pocl-3.1
// needs = float64
// ulp = 16
// input = d: 1 3 inf 0.0001 -1 0 2 0 1 -2.5 1099511627776 0.25 -inf 0.0001 -1 1
// right = d: 1 0.06415002990995841 inf 0.1 1 0 0.5 0
kernel void k(global double8 *w)
{
    w[0] = pow(w[0], w[1]);
}
