#include "cli/hunt/code/module.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *new_id(struct module *m)
{
    return make_text(&m->arena, "%%%u", ++m->next_id);
}

const char *emit(struct module *m, const char *pattern, ...)
{
    const char *id = new_id(m);
    text_printf(&m->code, "%s = ", id);
    va_list args;
    va_start(args, pattern);
    text_vprintf(&m->code, pattern, args);
    va_end(args);
    text_add(&m->code, "\n");
    return id;
}

void emit_effect(struct module *m, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    text_vprintf(&m->code, pattern, args);
    va_end(args);
    text_add(&m->code, "\n");
}

void need_capability(struct module *m, const char *name)
{
    words_add_once(&m->capabilities, name);
    if (has_prefix(name, "GroupNonUniform"))
        m->minor = 3;
}

const char *declare(struct module *m, const char *name, const char *pattern, ...)
{
    const char *start = make_text(&m->arena, "%s = ", name);
    if (strstr(text_string(&m->globals), start))
        return name;
    text_add(&m->globals, start);
    va_list args;
    va_start(args, pattern);
    text_vprintf(&m->globals, pattern, args);
    va_end(args);
    text_add(&m->globals, "\n");
    return name;
}

const char *type_id(struct module *m, struct spv_shape type)
{
    type.is_signed = false;
    const char *name = make_text(&m->arena, "%%%s", type_text(type));
    if (type.lanes > 4)
        need_capability(m, "Vector16");
    if (type.lanes > 1) {
        struct spv_shape component = {type.kind, type.bits, 1, false};
        return declare(m, name, "OpTypeVector %s %u", type_id(m, component), type.lanes);
    }
    if (type.kind == SPV_BOOL)
        return declare(m, name, "OpTypeBool");
    bool is_only_stored = type.kind == SPV_FLOAT && type.bits == 16 && !m->is_shader;
    if (type.bits != 32)
        need_capability(m, is_only_stored ? "Float16Buffer"
                                          : make_text(&m->arena, "%s%u",
                                                      type.kind == SPV_INT ? "Int" : "Float", type.bits));
    return declare(m, name, type.kind == SPV_INT ? "OpTypeInt %u 0" : "OpTypeFloat %u", type.bits);
}

const char *pointer_id(struct module *m, const char *storage, const char *type)
{
    return declare(m, make_text(&m->arena, "%s_in_%s", type, storage), "OpTypePointer %s %s", storage, type);
}

const char *array_id(struct module *m, uint32_t words)
{
    const char *word = type_id(m, WORD);
    return declare(m, make_text(&m->arena, "%%words%u", words), "OpTypeArray %s %s", word, word_id(m, words));
}

static const char *scalar_id(struct module *m, struct spv_shape type, uint64_t bits)
{
    const char *id = type_id(m, type);
    if (type.kind == SPV_INT)
        return declare(m, make_text(&m->arena, "%s_%" PRIu64, id, bits), "OpConstant %s %" PRIu64, id, bits);
    const char *name = make_text(&m->arena, "%s_x%" PRIx64, id, bits);
    double value = float_value(bits, type.bits);
    if (isfinite(value))
        return declare(m, name, "OpConstant %s %a", id, value);
    return declare(m, name, "OpConstant %s %s0x1%sp+%d", id, signbit(value) ? "-" : "",
                   isnan(value) ? ".8" : "", float_format(type.bits)->highest_exponent + 1);
}

const char *constant_id(struct module *m, struct spv_shape type, const uint64_t *bits)
{
    struct spv_shape component = {type.kind, type.bits, 1, false};
    if (type.lanes == 1)
        return scalar_id(m, component, bits[0]);
    const char *parts = "", *id = type_id(m, type);
    for (unsigned lane = 0; lane < type.lanes; lane++)
        parts = make_text(&m->arena, "%s %s", parts, scalar_id(m, component, bits[lane]));
    return declare(m, make_text(&m->arena, "%s_%" PRIx64, id, hash_string(0, parts)),
                   "OpConstantComposite %s%s", id, parts);
}

const char *word_id(struct module *m, uint32_t value)
{
    return scalar_id(m, WORD, value);
}
