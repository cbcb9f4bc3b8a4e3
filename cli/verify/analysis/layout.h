/* What the bytes of a buffer mean. A layout is a string with a character for each byte of one element. */
#pragma once

#include "engine/source/survey.h"
#include "engine/spirv/types.h"

/* A value's first byte is one of these, and its others are LAYOUT_MORE. */
enum {
    LAYOUT_SIGNED = 'i',
    LAYOUT_UNSIGNED = 'u',
    LAYOUT_FLOAT = 'f',
    LAYOUT_UNKNOWN = '?',
    LAYOUT_MORE = '-',
    LAYOUT_PADDING = '.',
};

#define UNKNOWN_LAYOUT "?---"

/* Each gives the layout of what a pointer leads to, or UNKNOWN_LAYOUT. It lives in `arena`. */
const char *layout_of_source_type(struct arena *arena, const struct survey *survey, struct span type);
const char *layout_of_parameter(struct arena *arena, struct spv_builder *b, spv_id function, uint32_t index);

/* For those two: building a type. One that is not known has no layout. */
struct type {
    const char *layout;
    size_t alignment;
};

struct type scalar_type(struct arena *arena, char kind, size_t size, size_t lanes);
struct type array_type(struct arena *arena, struct type element, uint64_t count);
struct type padded_type(struct arena *arena, struct type type, size_t alignment);
/* A struct starts as {"", 1}, and is padded to its alignment at the end. */
struct type with_member(struct arena *arena, struct type whole, struct type member);
/* Bytes are how programs pass memory of any type. */
const char *layout_of_pointee(struct type type);
