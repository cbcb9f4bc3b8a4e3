// summary = The last branch of a chain of 100 else-ifs is taken
// wrong-on = rusticl-22.3
// input = 99 0
// right = 99 99
#define ARM(n) if (x == n) w[1] = n; else
#define TEN(n) ARM(n) ARM(n + 1) ARM(n + 2) ARM(n + 3) ARM(n + 4) ARM(n + 5) ARM(n + 6) ARM(n + 7) ARM(n + 8) ARM(n + 9)
kernel void k(global uint *w)
{
    uint x = w[0];
    TEN(0) TEN(10) TEN(20) TEN(30) TEN(40) TEN(50) TEN(60) TEN(70) TEN(80) TEN(90) w[1] = 1000;
}
