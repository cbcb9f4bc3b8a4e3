#include "engine/spirv/types.h"

#include "engine/spirv/preamble.h"

#include <string.h>

static struct spv_shape scalar_shape(struct spv_inst type)
{
    uint32_t bits = spv_arg(type, 0);
    bool is_plain_width = bits == 16 || bits == 32 || bits == 64;
    if (spv_opcode(type) == SpvOpTypeBool)
        return (struct spv_shape){SPV_BOOL, 1, 1, false};
    if (spv_opcode(type) == SpvOpTypeInt && (is_plain_width || bits == 8))
        return (struct spv_shape){SPV_INT, (uint8_t)bits, 1, spv_arg(type, 1) != 0};
    /* A second argument names another encoding, such as bfloat16. */
    if (spv_opcode(type) == SpvOpTypeFloat && is_plain_width && spv_arg_count(type) == 1)
        return (struct spv_shape){SPV_FLOAT, (uint8_t)bits, 1, false};
    return (struct spv_shape){0};
}

static struct spv_shape shape_defined_by(struct spv_builder *b, struct spv_inst def)
{
    if (spv_opcode(def) != SpvOpTypeVector)
        return scalar_shape(def);

    struct spv_shape shape = scalar_shape(spv_def(b, spv_arg(def, 0)));
    uint32_t lanes = spv_arg(def, 1);
    shape.lanes = (uint8_t)lanes;
    return shape.kind && lanes >= 2 && lanes <= SPV_MAX_LANES ? shape : (struct spv_shape){0};
}

struct spv_shape spv_find_shape(struct spv_builder *b, spv_id type)
{
    struct spv_inst def = spv_def(b, type);
    struct spv_shape shape = shape_defined_by(b, def);
    /* A new id may get its definition later. */
    if (spv_exists(def))
        b->shapes[type % SPV_SHAPE_CACHE] = (__typeof__(b->shapes[0])){type, shape};
    return shape;
}

static const struct width {
    uint8_t kind, bits;
    uint32_t capability, feature;
    const char *name;
} OPTIONAL_WIDTHS[] = {
    {SPV_INT, 8, SpvCapabilityInt8, SPV_FEATURE_INT8, "8-bit integers"},
    {SPV_INT, 16, SpvCapabilityInt16, SPV_FEATURE_INT16, "16-bit integers"},
    {SPV_INT, 64, SpvCapabilityInt64, SPV_FEATURE_INT64, "64-bit integers"},
    {SPV_FLOAT, 16, SpvCapabilityFloat16, SPV_FEATURE_FLOAT16, "16-bit floats"},
    {SPV_FLOAT, 64, SpvCapabilityFloat64, SPV_FEATURE_FLOAT64, "64-bit floats"},
};

static const struct width *optional_width(struct spv_shape shape)
{
    for (size_t i = 0; i < COUNT_OF(OPTIONAL_WIDTHS); i++)
        if (OPTIONAL_WIDTHS[i].kind == shape.kind && OPTIONAL_WIDTHS[i].bits == shape.bits)
            return &OPTIONAL_WIDTHS[i];
    return NULL;
}

const char *spv_missing_for_type(const struct spv_builder *b, struct spv_shape shape)
{
    const struct width *width = optional_width(shape);
    bool is_usable = !width || (b->features & width->feature) || spv_declares(b, width->capability);
    return is_usable ? NULL : width->name;
}

uint32_t spv_declared_features(const struct spv_module *module)
{
    uint32_t features = 0;
    for (size_t i = 0; i < COUNT_OF(OPTIONAL_WIDTHS); i++)
        features |=
            spv_has_capability(module, OPTIONAL_WIDTHS[i].capability) ? OPTIONAL_WIDTHS[i].feature : 0;
    return features;
}

static spv_id find_type(struct spv_builder *b, struct spv_shape shape)
{
    const char *missing = spv_missing_for_type(b, shape);
    if (missing)
        spv_fail(b, "the device lacks %s", missing);
    else if (optional_width(shape))
        spv_add_capability(b, optional_width(shape)->capability);

    spv_id scalar = 0;
    if (shape.kind == SPV_BOOL)
        scalar = spv_intern(b, SpvOpTypeBool, 0, NULL, 0);
    else if (shape.kind == SPV_INT)
        scalar = spv_intern(b, SpvOpTypeInt, 0, SPV_WORDS(shape.bits, shape.is_signed));
    else if (shape.kind == SPV_FLOAT)
        scalar = spv_intern(b, SpvOpTypeFloat, 0, SPV_WORDS(shape.bits));
    else
        spv_fail(b, "a value is neither a scalar nor a vector");
    return shape.lanes > 1 ? spv_intern(b, SpvOpTypeVector, 0, SPV_WORDS(scalar, shape.lanes)) : scalar;
}

spv_id spv_type(struct spv_builder *b, struct spv_shape shape)
{
    unsigned hash = (shape.bits / 8u * 5 + shape.lanes) * 2 + shape.is_signed + shape.kind * 11u;
    __typeof__(b->types[0]) *known = &b->types[hash % SPV_SHAPE_CACHE];
    if (!known->type || memcmp(&known->shape, &shape, sizeof(shape)) != 0)
        *known = (__typeof__(*known)){find_type(b, shape), shape};
    return spv_failed(b) ? 0 : known->type;
}

spv_id spv_uint_type(struct spv_builder *b, uint8_t lanes)
{
    return spv_type(b, (struct spv_shape){SPV_INT, 32, lanes, false});
}

spv_id spv_size_type(struct spv_builder *b, uint8_t lanes)
{
    uint8_t bits = 64;
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module))
        if (spv_opcode(inst) == SpvOpMemoryModel && spv_arg(inst, 0) == SpvAddressingModelPhysical32)
            bits = 32;
    return spv_type(b, (struct spv_shape){SPV_INT, bits, lanes, false});
}

spv_id spv_bool_type(struct spv_builder *b)
{
    return spv_type(b, (struct spv_shape){SPV_BOOL, 1, 1, false});
}

spv_id spv_bool_like(struct spv_builder *b, spv_id type)
{
    return spv_type(b, (struct spv_shape){SPV_BOOL, 1, spv_shape_of(b, type).lanes, false});
}

spv_id spv_pointer_type(struct spv_builder *b, uint32_t storage_class, spv_id pointee)
{
    return spv_intern(b, SpvOpTypePointer, 0, SPV_WORDS(storage_class, pointee));
}

uint32_t spv_storage_class(struct spv_builder *b, spv_id pointer)
{
    struct spv_inst type = spv_def(b, spv_type_of(b, pointer));
    return spv_opcode(type) == SpvOpTypePointer ? spv_arg(type, 0) : SpvStorageClassMax;
}

spv_id spv_pointee_type(struct spv_builder *b, spv_id pointer)
{
    struct spv_inst type = spv_def(b, spv_type_of(b, pointer));
    return spv_opcode(type) == SpvOpTypePointer ? spv_arg(type, 1) : 0;
}

bool spv_is_handle_type(struct spv_builder *b, spv_id type)
{
    uint32_t opcode = spv_opcode(spv_def(b, type));
    return opcode == SpvOpTypeImage || opcode == SpvOpTypeSampler || opcode == SpvOpTypeSampledImage ||
           opcode == SpvOpTypeAccelerationStructureKHR;
}

static spv_id scalar_constant(struct spv_builder *b, spv_id type, struct spv_shape shape, uint64_t bits)
{
    if (shape.kind == SPV_BOOL)
        return spv_intern(b, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type, NULL, 0);
    /* A narrow literal fills its word: with its sign if the type has one, else with zeros. */
    bits = shape.is_signed ? (uint64_t)spv_sign_extend(bits, shape.bits) : spv_low_bits(bits, shape.bits);
    uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return spv_intern(b, SpvOpConstant, type, words, shape.bits == 64 ? 2 : 1);
}

spv_id spv_splat(struct spv_builder *b, spv_id type, uint64_t bits)
{
    struct spv_shape shape = spv_shape_of(b, type);
    if (!shape.kind) {
        spv_fail(b, "a constant is needed of a type that is neither a scalar nor a vector");
        return 0;
    }
    if (shape.lanes == 1)
        return scalar_constant(b, type, shape, bits);

    spv_id components[SPV_MAX_LANES] = {scalar_constant(b, spv_arg(spv_def(b, type), 0), shape, bits)};
    for (unsigned i = 1; i < shape.lanes; i++)
        components[i] = components[0];
    return spv_intern(b, SpvOpConstantComposite, type, components, shape.lanes);
}

spv_id spv_uint(struct spv_builder *b, uint32_t value)
{
    return spv_intern(b, SpvOpConstant, spv_uint_type(b, 1), &value, 1);
}

spv_id spv_null(struct spv_builder *b, spv_id type)
{
    return spv_intern(b, SpvOpConstantNull, type, NULL, 0);
}

static bool plain_constant(struct spv_inst def, unsigned width, uint64_t *bits)
{
    uint32_t opcode = spv_opcode(def);
    *bits = opcode == SpvOpConstant ? spv_low_bits((uint64_t)spv_arg(def, 1) << 32 | spv_arg(def, 0), width)
                                    : opcode == SpvOpConstantTrue;
    return opcode == SpvOpConstant || opcode == SpvOpConstantTrue || opcode == SpvOpConstantFalse ||
           opcode == SpvOpConstantNull;
}

bool spv_is_splat(struct spv_builder *b, spv_id value, uint64_t *bits)
{
    struct spv_inst def = spv_def(b, value);
    struct spv_shape shape = spv_shape_of(b, spv_result_type(def));
    if (!shape.kind)
        return false;
    /* Unoptimised code builds `vector & 15` from scalars at run time. */
    if (spv_opcode(def) != SpvOpConstantComposite && spv_opcode(def) != SpvOpCompositeConstruct)
        return plain_constant(def, shape.bits, bits);

    for (unsigned i = 0; i < shape.lanes; i++) {
        uint64_t component;
        if (!plain_constant(spv_def(b, spv_arg(def, i)), shape.bits, &component) || (i && component != *bits))
            return false;
        *bits = component;
    }
    return true;
}

bool spv_is_splat_of(struct spv_builder *b, spv_id value, uint64_t bits)
{
    uint64_t found = 0;
    return spv_is_splat(b, value, &found) && found == bits;
}
