#include "engine/rules/print/types.h"

#include <stdio.h>
#include <string.h>

const struct spv_shape C_SCALARS[C_SCALAR_COUNT] = {
    {SPV_INT, 8, 1, true},     {SPV_INT, 8, 1, false},    {SPV_INT, 16, 1, true},    {SPV_INT, 16, 1, false},
    {SPV_INT, 32, 1, true},    {SPV_INT, 32, 1, false},   {SPV_INT, 64, 1, true},    {SPV_INT, 64, 1, false},
    {SPV_FLOAT, 16, 1, false}, {SPV_FLOAT, 32, 1, false}, {SPV_FLOAT, 64, 1, false},
};
const uint8_t C_SIZES[C_SIZE_COUNT] = {1, 2, 3, 4, 8, 16};

struct c_name c_name(struct spv_shape shape)
{
    static const char *const INTEGERS[] = {"char", "short", "int", "long"};
    static const char *const FLOATS[] = {"", "half", "float", "double"};
    unsigned width = (unsigned)(shape.bits > 8) + (shape.bits > 16) + (shape.bits > 32);
    const char *scalar = shape.kind == SPV_INT     ? INTEGERS[width]
                         : shape.kind == SPV_FLOAT ? FLOATS[width]
                         : shape.kind == SPV_BOOL  ? "int"
                                                   : "void";
    struct c_name name;
    snprintf(name.text, sizeof(name.text), "%s%s%.0u", shape.kind == SPV_INT && !shape.is_signed ? "u" : "",
             scalar, shape.lanes > 1 ? shape.lanes : 0u);
    return name;
}

void add_c_type(struct text *text, const struct c_type *type)
{
    const char *space = !type->is_pointer                                       ? ""
                        : type->storage_class == SpvStorageClassCrossWorkgroup  ? "__global "
                        : type->storage_class == SpvStorageClassWorkgroup       ? "__local "
                        : type->storage_class == SpvStorageClassFunction        ? "__private "
                        : type->storage_class == SpvStorageClassUniformConstant ? "__constant "
                                                                                : "";
    text_printf(text, "%s%s%s%s", type->is_const ? "const " : "", space,
                type->is_size ? "size_t" : c_name(type->shape).text, type->is_pointer ? " *" : "");
}

const char *c_cast(struct arena *arena, const char *expression, struct spv_shape from, struct spv_shape to)
{
    struct c_name name = c_name(to);
    if (from.lanes == 1 && to.kind == SPV_BOOL && from.kind != SPV_BOOL)
        return PRINT(arena, "(%s) != 0", expression);
    if (strcmp(c_name(from).text, name.text) == 0)
        return expression;
    if (from.kind == SPV_BOOL || to.kind == SPV_BOOL)
        return PRINT(arena, "convert_%s(%s)", name.text, expression);
    bool is_value = from.kind == SPV_INT && to.kind == SPV_INT && from.lanes == 1 && to.lanes == 1;
    return PRINT(arena, is_value ? "(%s)(%s)" : "as_%s(%s)", name.text, expression);
}
