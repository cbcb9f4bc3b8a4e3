/* Ids, variables and memory in SPIR-V. */
#include "cli/hunt/code/module.h"

#include <string.h>

static const struct spv_shape SIZE = {SPV_INT, 64, 1, false};

static const char *load_builtin(struct module *m, const char *builtin, struct spv_shape type)
{
    const char *name = make_text(&m->arena, "%%%s", builtin), *id = type_id(m, type);
    if (!words_contain(text_string(&m->interface), name))
        text_printf(&m->decorations, "OpDecorate %s BuiltIn %s\n", name, builtin);
    words_add_once(&m->interface, name);
    declare(m, name, "OpVariable %s Input", pointer_id(m, "Input", id));
    return emit(m, "OpLoad %s %s", id, name);
}

const char *emit_id(struct module *m, enum id id)
{
    static const char *const BUILTINS[ID_COUNT] = {
        "GlobalInvocationId",        "LocalInvocationId", "WorkgroupId", "SubgroupLocalInvocationId",
        "SubgroupLocalInvocationId", "SubgroupSize",      "NumSubgroups"};
    const char *word = type_id(m, WORD);
    if (id < ID_LANE) {
        struct spv_shape component = m->is_shader ? WORD : SIZE, all = {SPV_INT, component.bits, 3, false};
        const char *ids = load_builtin(m, BUILTINS[id], all);
        const char *first = emit(m, "OpCompositeExtract %s %s 0", type_id(m, component), ids);
        return m->is_shader ? first : emit(m, "OpUConvert %s %s", word, first);
    }
    need_capability(m, m->is_shader ? "GroupNonUniform" : "Groups");
    if (id != ID_LEADER)
        return load_builtin(m, BUILTINS[id], WORD);
    const char *truth = type_id(m, (struct spv_shape){SPV_BOOL, 32, 1, false}), *zero = word_id(m, 0);
    const char *is_leader =
        m->is_shader ? emit(m, "OpGroupNonUniformElect %s %s", truth, word_id(m, SpvScopeSubgroup))
                     : emit(m, "OpIEqual %s %s %s", truth, load_builtin(m, BUILTINS[id], WORD), zero);
    return emit(m, "OpSelect %s %s %s %s", word, is_leader, word_id(m, 1), zero);
}

/* A kernel's indices are signed, so they are made as wide as its pointers. */
static const char *emit_index(struct module *m, const struct term *place)
{
    if (!place->count)
        return constant_id(m, m->is_shader ? WORD : SIZE, &(uint64_t){0});
    const char *index = emit_term(m, place->args[0]);
    return m->is_shader ? index : emit(m, "OpUConvert %s %s", type_id(m, SIZE), index);
}

static const char *kernel_base(struct module *m, const struct term *place, struct spv_shape type)
{
    const char *words = pointer_id(m, "CrossWorkgroup", type_id(m, WORD)),
               *wanted = pointer_id(m, "CrossWorkgroup", type_id(m, type)), *base = m->buffer;
    if (place->number)
        base = emit(m, "OpInBoundsPtrAccessChain %s %s %s", words, base,
                    constant_id(m, SIZE, &(uint64_t){place->number / 4}));
    return strcmp(words, wanted) == 0 ? base : emit(m, "OpBitcast %s %s", wanted, base);
}

/* The index of the place's first word. */
static const char *shader_index(struct module *m, const struct term *place)
{
    const char *word = type_id(m, WORD);
    if (!place->count)
        return word_id(m, place->number / 4);
    const char *index = emit_index(m, place);
    uint32_t stride = element_stride(DIALECT_SHADER, place->type, false) / 4;
    if (stride > 1)
        index = emit(m, "OpIMul %s %s %s", word, index, word_id(m, stride));
    return place->number ? emit(m, "OpIAdd %s %s %s", word, index, word_id(m, place->number / 4)) : index;
}

static const char *shader_word(struct module *m, const char *index, uint32_t further)
{
    const char *word = type_id(m, WORD);
    if (further)
        index = emit(m, "OpIAdd %s %s %s", word, index, word_id(m, further));
    return emit(m, "OpAccessChain %s %%buffer %s %s", pointer_id(m, "Uniform", word), word_id(m, 0), index);
}

const char *emit_pointer(struct module *m, const struct term *place)
{
    if (place->kind == TERM_VARIABLE)
        return make_text(&m->arena, "%%%s%s", m->prefix, VARIABLE_NAMES[place->number]);
    if (place->space == SPACE_GLOBAL && m->is_shader)
        return shader_word(m, shader_index(m, place), 0);
    const char *type = type_id(m, place->type);
    if (place->space == SPACE_GLOBAL) {
        const char *base = kernel_base(m, place, place->type);
        if (!place->count)
            return base;
        const char *index = emit_index(m, place);
        return emit(m, "OpInBoundsPtrAccessChain %s %s %s", pointer_id(m, "CrossWorkgroup", type), base,
                    index);
    }
    const char *index = emit_index(m, place);
    if (place->space == SPACE_PRIVATE)
        return emit(m, "OpAccessChain %s %%%sp %s", pointer_id(m, "Function", type), m->prefix, index);
    declare(m, "%l", "OpVariable %s Workgroup", pointer_id(m, "Workgroup", array_id(m, ITEM_LIMIT)));
    const char *pointer = emit(m, "OpAccessChain %s %%l %s", pointer_id(m, "Workgroup", type), index);
    if (place->space == SPACE_LOCAL)
        return pointer;
    need_capability(m, "GenericPointer");
    return emit(m, "OpPtrCastToGeneric %s %s", pointer_id(m, "Generic", type), pointer);
}

const char *emit_address(struct module *m, const struct term *place)
{
    const char *index = emit_index(m, place);
    struct spv_shape component = {place->type.kind, place->type.bits, 1, false};
    return make_text(&m->arena, "%s %s", index, kernel_base(m, place, component));
}

static bool is_in_words(const struct module *m, const struct term *place)
{
    return m->is_shader && place->kind == TERM_MEMORY && place->space == SPACE_GLOBAL;
}

static const char *pair_of(struct module *m, struct spv_shape type)
{
    type.lanes = 2;
    return type_id(m, type);
}

static const char *load_component(struct module *m, struct spv_shape type, const char *index, uint32_t lane)
{
    const char *word = type_id(m, WORD), *id = type_id(m, type);
    const char *value =
        emit(m, "OpLoad %s %s", word, shader_word(m, index, type.bits == 64 ? 2 * lane : lane));
    if (type.bits == 64) {
        const char *high = emit(m, "OpLoad %s %s", word, shader_word(m, index, 2 * lane + 1));
        value = emit(m, "OpCompositeConstruct %s %s %s", pair_of(m, WORD), value, high);
    }
    if (type.kind == SPV_INT && type.bits <= 32)
        return type.bits == 32 ? value : emit(m, "OpUConvert %s %s", id, value);
    if (type.bits == 16)
        return emit(m, "OpCompositeExtract %s %s 0", id, emit(m, "OpBitcast %s %s", pair_of(m, type), value));
    return emit(m, "OpBitcast %s %s", id, value);
}

static const char *load_wild(struct module *m, const struct term *place)
{
    const char *word = type_id(m, WORD), *address = emit_term(m, place->args[0]);
    address = emit(m, "OpUConvert %s %s", type_id(m, SIZE), address);
    const char *pointer =
        emit(m, "OpConvertUToPtr %s %s",
             pointer_id(m, m->is_shader ? "PhysicalStorageBuffer" : "CrossWorkgroup", word), address);
    return emit(m, "OpLoad %s %s Aligned 4", word, pointer);
}

const char *emit_load(struct module *m, const struct term *place)
{
    const char *type = type_id(m, place->type);
    if (place->kind == TERM_MEMORY && place->space == SPACE_WILD)
        return load_wild(m, place);
    if (!is_in_words(m, place))
        return emit(m, "OpLoad %s %s", type, emit_pointer(m, place));
    struct spv_shape component = {place->type.kind, place->type.bits, 1, false};
    const char *index = shader_index(m, place), *parts = load_component(m, component, index, 0);
    for (uint32_t lane = 1; lane < place->type.lanes; lane++)
        parts = make_text(&m->arena, "%s %s", parts, load_component(m, component, index, lane));
    return place->type.lanes == 1 ? parts : emit(m, "OpCompositeConstruct %s %s", type, parts);
}

static void store_component(struct module *m, struct spv_shape type, const char *index, uint32_t lane,
                            const char *value)
{
    const char *word = type_id(m, WORD);
    if (type.bits == 64) {
        const char *halves = emit(m, "OpBitcast %s %s", pair_of(m, WORD), value);
        for (uint32_t i = 0; i < 2; i++) {
            const char *half = emit(m, "OpCompositeExtract %s %s %u", word, halves, i);
            emit_effect(m, "OpStore %s %s", shader_word(m, index, 2 * lane + i), half);
        }
        return;
    }
    if (type.kind == SPV_FLOAT && type.bits == 16)
        value = emit(m, "OpCompositeConstruct %s %s %s", pair_of(m, type), value, value);
    if (type.kind == SPV_FLOAT || type.bits < 32)
        value = emit(m, "%s %s %s", type.kind == SPV_FLOAT ? "OpBitcast" : "OpUConvert", word, value);
    emit_effect(m, "OpStore %s %s", shader_word(m, index, lane), value);
}

void emit_store(struct module *m, const struct term *place, const char *value)
{
    if (!is_in_words(m, place)) {
        emit_effect(m, "OpStore %s %s", emit_pointer(m, place), value);
        return;
    }
    struct spv_shape component = {place->type.kind, place->type.bits, 1, false};
    const char *index = shader_index(m, place);
    for (uint32_t lane = 0; lane < place->type.lanes; lane++)
        store_component(m, component, index, lane,
                        place->type.lanes == 1
                            ? value
                            : emit(m, "OpCompositeExtract %s %s %u", type_id(m, component), value, lane));
}
