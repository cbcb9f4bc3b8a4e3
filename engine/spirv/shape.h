#pragma once

#include <stdbool.h>
#include <stdint.h>

enum spv_kind {
    SPV_OTHER,
    SPV_BOOL,
    SPV_INT,
    SPV_FLOAT,
};

enum {
    SPV_MAX_LANES = 16
};

/* A scalar or vector type. Every other type has the kind SPV_OTHER. */
struct spv_shape {
    uint8_t kind;
    uint8_t bits;
    uint8_t lanes; /* 1 for a scalar */
    bool is_signed;
};
