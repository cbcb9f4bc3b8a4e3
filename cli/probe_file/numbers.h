/* Numbers of the devices' types, as they lie in a buffer. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* `size` is 2, 4 or 8 for a float, and 1 too for an integer. */
double float_at(const void *bytes, size_t size);
int64_t integer_at(const void *bytes, size_t size);
/* Rounds to the nearest. */
void put_float(void *bytes, size_t size, double value);
/* The distance between floats of this size, at `value`. */
double float_spacing(double value, size_t size);
/* Enough of them to tell any two floats of this size apart. */
int float_digits(size_t size);
