// summary = A complement keeps its value in a chain of max
// may-be-wrong-on = intel-cpu
// input = x: 1 80000000 1
// right = x: 7fffffff
kernel void k(global int *w)
{
    w[0] = max(max(w[0], ~w[1]), w[2]);
}
