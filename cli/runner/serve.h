#pragma once

#include <stdint.h>

/* Answers launches on stdin, which is a socket, until that closes. */
void serve(uint32_t device);
