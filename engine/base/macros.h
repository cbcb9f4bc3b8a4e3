/* Small language helpers that every part uses. */
#pragma once

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define EXPORT __attribute__((visibility("default")))
#define PRINTF_LIKE(position) __attribute__((format(printf, (position), (position) + 1)))
