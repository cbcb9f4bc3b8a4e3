/* SPIR-V's types as OpenCL C spells them. */
#pragma once

#include "engine/spirv/types.h"

enum {
    C_SCALAR_COUNT = 11,
    C_SIZE_COUNT = 6,
};
extern const struct spv_shape C_SCALARS[C_SCALAR_COUNT];
extern const uint8_t C_SIZES[C_SIZE_COUNT];

/* A shape of kind SPV_OTHER is `void`. */
struct c_type {
    struct spv_shape shape;
    bool is_pointer, is_const, is_size;
    uint32_t storage_class; /* a pointer's; Generic is one that names no space */
};

/* As in "uint4". A bool is an int, and a vector of them a mask of ints. */
struct c_name {
    char text[12];
};
struct c_name c_name(struct spv_shape shape);

void add_c_type(struct text *text, const struct c_type *type);
/* The value of `expression`, as another type with the same bits or the same truth. Lives in `arena`. */
const char *c_cast(struct arena *arena, const char *expression, struct spv_shape from, struct spv_shape to);

/* Only a lack of memory makes it empty, and the arena remembers that. */
static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}
#define PRINT(arena, ...) or_empty(arena_printf((arena), __VA_ARGS__))
