// summary = Read __constant arguments as __global const; a source with __constant variables then fails to build
// changes-results = yes
// uses = __constant constant

#undef __constant
#undef constant
#define __constant __global const
#define constant __global const
