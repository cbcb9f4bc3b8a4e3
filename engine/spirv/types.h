/* Types and constants: reading them, and finding or adding the ones that a pass needs. */
#pragma once

#include "engine/spirv/builder.h"

/* The slow part of spv_shape_of. */
struct spv_shape spv_find_shape(struct spv_builder *b, spv_id type);

static inline struct spv_shape spv_shape_of(struct spv_builder *b, spv_id type)
{
    return b->shapes[type % SPV_SHAPE_CACHE].type == type ? b->shapes[type % SPV_SHAPE_CACHE].shape
                                                          : spv_find_shape(b, type);
}

/* Adds the capability that a new width needs, or fails if the device lacks it. */
spv_id spv_type(struct spv_builder *b, struct spv_shape shape);
/* The feature that the device lacks for this type, by name; NULL if the type can be used. */
const char *spv_missing_for_type(const struct spv_builder *b, struct spv_shape shape);
/* The features behind the widths that the module has capabilities for. */
uint32_t spv_declared_features(const struct spv_module *module);
spv_id spv_uint_type(struct spv_builder *b, uint8_t lanes);
/* A kernel's size_t, or a vector of them. */
spv_id spv_size_type(struct spv_builder *b, uint8_t lanes);
spv_id spv_bool_type(struct spv_builder *b);
spv_id spv_bool_like(struct spv_builder *b, spv_id type);
spv_id spv_pointer_type(struct spv_builder *b, uint32_t storage_class, spv_id pointee);
/* Of a pointer value. SpvStorageClassMax and 0 for anything else. */
uint32_t spv_storage_class(struct spv_builder *b, spv_id pointer);
spv_id spv_pointee_type(struct spv_builder *b, spv_id pointer);
/* An image, a sampler or an acceleration structure. */
bool spv_is_handle_type(struct spv_builder *b, spv_id type);

/* A constant with `bits` in every component. */
spv_id spv_splat(struct spv_builder *b, spv_id type, uint64_t bits);
spv_id spv_uint(struct spv_builder *b, uint32_t value);
spv_id spv_null(struct spv_builder *b, spv_id type);
/* Whether `value` is a constant with equal components, which no specialisation can change. */
bool spv_is_splat(struct spv_builder *b, spv_id value, uint64_t *bits);
bool spv_is_splat_of(struct spv_builder *b, spv_id value, uint64_t bits);

/* The type or constant with these words, which is added if the module has none. */
spv_id spv_intern(struct spv_builder *b, uint32_t opcode, spv_id type, const uint32_t *args, uint32_t count);

static inline uint64_t spv_low_bits(uint64_t value, unsigned bits)
{
    return bits < 64 ? value & ((UINT64_C(1) << bits) - 1) : value;
}

static inline int64_t spv_sign_extend(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (int64_t)((spv_low_bits(value, bits) ^ sign) - sign);
}
