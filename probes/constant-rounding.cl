// summary = Rounding a constant NaN, or a huge constant, must leave it as it is
// input = i: 7 7
// right = i: 1 1
kernel void k(global int *w)
{
    w += get_global_id(0);
    float nothing = NAN, huge = 0x1p40f;
    w[0] = isnan(floor(nothing));
    w[1] = rint(huge) == huge;
}
