// summary = Read __constant arguments as __global const; a source with __constant variables then fails to build
// format = 3
// changes-results = yes
// respell = __constant: __global const
// respell = constant: __global const
