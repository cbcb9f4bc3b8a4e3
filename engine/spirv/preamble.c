#include "engine/spirv/preamble.h"

#include <string.h>

static const char *const SET_NAMES[SPV_SET_COUNT] = {
    [SPV_SET_GLSL] = "GLSL.std.450", [SPV_SET_OPENCL] = "OpenCL.std"};

/* The capabilities that an instruction may bring with it, and the feature that allows each. */
static const struct {
    uint32_t capability, feature;
} GRANTS[] = {
    {SpvCapabilityGroupNonUniform, SPV_FEATURE_SUBGROUPS},
    {SpvCapabilityGroupNonUniformShuffle, SPV_FEATURE_SUBGROUP_SHUFFLE},
    {SpvCapabilityGroupNonUniformBallot, SPV_FEATURE_SUBGROUP_BALLOT},
    {SpvCapabilityGroupNonUniformArithmetic, SPV_FEATURE_SUBGROUP_ARITHMETIC},
};

bool spv_declares(const struct spv_builder *b, uint32_t capability)
{
    list_for_each (added, b->added_capabilities)
        if (*added == capability)
            return true;
    /* Shader implies Matrix, and what is not a kernel is a shader, whichever capability implies that. */
    if (capability == SpvCapabilityShader || capability == SpvCapabilityMatrix)
        return !b->module->is_kernel;
    return spv_has_capability(b->module, capability);
}

void spv_add_capability(struct spv_builder *b, uint32_t capability)
{
    if (spv_declares(b, capability))
        return;
    if (!list_push(b->added_capabilities, capability))
        spv_fail_memory(b);
    spv_insert(b, spv_section(b, SPV_SECTION_CAPABILITIES), SpvOpCapability, 0, 0, &capability, 1);
}

/* The capability under which the module can hold `op`; SpvCapabilityMax if there is none. */
static uint32_t enabling_capability(const struct spv_builder *b, const struct spv_op_info *op)
{
    for (unsigned i = 0; i < op->capability_count; i++)
        if (spv_declares(b, op->capabilities[i]))
            return op->capabilities[i];
    for (unsigned i = 0; i < op->capability_count; i++)
        for (size_t j = 0; j < COUNT_OF(GRANTS); j++)
            if (GRANTS[j].capability == op->capabilities[i] && (b->features & GRANTS[j].feature))
                return op->capabilities[i];
    return SpvCapabilityMax;
}

bool spv_can_use(const struct spv_builder *b, const struct spv_op_info *op)
{
    if (op->set != SPV_SET_CORE && (op->set == SPV_SET_OPENCL) != b->module->is_kernel)
        return false;
    return op->version <= b->version &&
           (!op->capability_count || enabling_capability(b, op) != SpvCapabilityMax);
}

void spv_use(struct spv_builder *b, const struct spv_op_info *op)
{
    uint32_t capability = enabling_capability(b, op);
    if (capability != SpvCapabilityMax)
        spv_add_capability(b, capability);
}

static void find_imports(struct spv_builder *b)
{
    /* The core needs no import, so its entry says that we have looked. */
    if (b->imports[SPV_SET_CORE])
        return;
    b->imports[SPV_SET_CORE] = UINT32_MAX;
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module)) {
        for (size_t set = SPV_SET_GLSL; set < SPV_SET_COUNT; set++)
            if (spv_opcode(inst) == SpvOpExtInstImport &&
                strcmp(spv_string_arg(inst, 0), SET_NAMES[set]) == 0)
                b->imports[set] = spv_result(inst);
    }
}

enum spv_set spv_set_of(struct spv_builder *b, struct spv_inst inst)
{
    find_imports(b);
    spv_id import = spv_arg(inst, 0);
    for (enum spv_set set = SPV_SET_GLSL; set < SPV_SET_COUNT; set++)
        if (import && import == b->imports[set])
            return set;

    /* A linked module may import a set twice. */
    const char *name = spv_string_arg(spv_def(b, import), 0);
    for (enum spv_set set = SPV_SET_GLSL; set < SPV_SET_COUNT; set++)
        if (strcmp(name, SET_NAMES[set]) == 0)
            return set;
    return SPV_SET_COUNT;
}

spv_id spv_import(struct spv_builder *b, enum spv_set set)
{
    find_imports(b);
    if (!b->imports[set])
        b->imports[set] =
            spv_insert_string(b, spv_section(b, SPV_SECTION_IMPORTS), SpvOpExtInstImport, SET_NAMES[set]);
    return b->imports[set];
}

/* In place of a decoration's kind: the target belongs to a group. */
#define IN_GROUP UINT32_MAX

static int compare_decorations(const void *left, const void *right)
{
    const struct spv_decoration_entry *a = left, *b = right;
    if (a->target != b->target)
        return a->target < b->target ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->source < b->source ? -1 : a->source > b->source;
}

static void index_decoration(struct spv_builder *b, spv_id target, uint32_t kind, uint32_t source)
{
    if (!list_push(b->decorations, (struct spv_decoration_entry){target, kind, source}))
        spv_fail_memory(b);
}

static void index_decorations(struct spv_builder *b)
{
    b->decorations_indexed = true;
    spv_for_each_in (inst, spv_begin(b->module), spv_functions(b->module)) {
        if (spv_opcode(inst) == SpvOpDecorate && spv_arg(inst, 1) != IN_GROUP)
            index_decoration(b, spv_arg(inst, 0), spv_arg(inst, 1),
                             (uint32_t)(inst.words - b->module->words));
        for (uint32_t i = 1; spv_opcode(inst) == SpvOpGroupDecorate && i < spv_arg_count(inst); i++)
            index_decoration(b, spv_arg(inst, i), IN_GROUP, spv_arg(inst, 0));
    }
    if (b->decorations.count)
        qsort(b->decorations.items, b->decorations.count, sizeof(*b->decorations.items), compare_decorations);
}

static uint64_t kind_bit(uint32_t kind)
{
    return UINT64_C(1) << kind % 64;
}

/* Mostly the answer is no, and then nothing needs sorting. */
static bool may_have_kind(struct spv_builder *b, uint32_t kind)
{
    if (!b->decoration_kinds) {
        uint64_t kinds = kind_bit(IN_GROUP);
        const uint32_t *starts = spv_starts(b);
        for (uint32_t i = 0; i < b->global_count; i++) {
            struct spv_inst inst = spv_at(b->module, starts[i]);
            kinds |= spv_opcode(inst) == SpvOpDecorate ? kind_bit(spv_word(inst, 2)) : 0;
        }
        b->decoration_kinds = kinds;
    }
    return b->decoration_kinds & kind_bit(kind);
}

/* The first entry for this target and kind after `previous`, or NULL. */
static const struct spv_decoration_entry *next_entry(struct spv_builder *b, spv_id target, uint32_t kind,
                                                     const struct spv_decoration_entry *previous)
{
    if (!b->decorations_indexed)
        index_decorations(b);
    const struct spv_decoration_entry *entries = b->decorations.items, key = {target, kind, 0};
    size_t low = previous ? (size_t)(previous - entries) + 1 : 0;
    for (size_t high = b->decorations.count; !previous && low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_decorations(&entries[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < b->decorations.count && entries[low].target == target && entries[low].kind == kind;
    return found ? &entries[low] : NULL;
}

static const struct spv_decoration_entry *group_entry(struct spv_builder *b, spv_id id, uint32_t kind)
{
    if (!spv_has_opcode(b->module, SpvOpGroupDecorate))
        return NULL;
    const struct spv_decoration_entry *group = NULL, *entry = NULL;
    while (!entry && (group = next_entry(b, id, IN_GROUP, group)))
        entry = next_entry(b, group->source, kind, NULL);
    return entry;
}

struct spv_inst spv_decoration(struct spv_builder *b, spv_id id, uint32_t kind)
{
    if (!may_have_kind(b, kind))
        return SPV_NO_INST;
    const struct spv_decoration_entry *entry = next_entry(b, id, kind, NULL);
    if (!entry)
        entry = group_entry(b, id, kind);
    return entry ? spv_at(b->module, entry->source) : SPV_NO_INST;
}

bool spv_is_decorated(struct spv_builder *b, spv_id id, uint32_t kind)
{
    return spv_exists(spv_decoration(b, id, kind));
}

void spv_undecorate(struct spv_builder *b, spv_id id, uint32_t kind)
{
    if (!may_have_kind(b, kind))
        return;
    for (const struct spv_decoration_entry *entry = NULL; (entry = next_entry(b, id, kind, entry));)
        spv_remove(b, spv_at(b->module, entry->source));
    if (group_entry(b, id, kind))
        spv_fail(b, "%%%u shares a decoration through a group, and cannot give it up alone", id);
}

spv_id spv_find_builtin(struct spv_builder *b, uint32_t builtin)
{
    spv_for_each_in (inst, spv_begin(b->module), spv_functions(b->module)) {
        if (spv_opcode(inst) != SpvOpVariable)
            continue;
        struct spv_inst decoration = spv_decoration(b, spv_result(inst), SpvDecorationBuiltIn);
        if (spv_exists(decoration) && spv_arg(decoration, 2) == builtin)
            return spv_result(inst);
    }
    return 0;
}

static bool in_interface(struct spv_inst entry_point, spv_id variable)
{
    for (uint32_t i = 2 + spv_string_words(spv_string_arg(entry_point, 2)); i < spv_arg_count(entry_point);
         i++)
        if (spv_arg(entry_point, i) == variable)
            return true;
    return false;
}

bool spv_entry_point_may_use(const struct spv_builder *b, struct spv_inst entry_point, spv_id variable)
{
    return b->module->version < SPV_VERSION_WORD(1, 4) || in_interface(entry_point, variable);
}

void spv_add_to_interfaces(struct spv_builder *b, const spv_id *variables, uint32_t count)
{
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module)) {
        if (spv_opcode(inst) != SpvOpEntryPoint)
            continue;
        uint32_t missing = 0, length = spv_arg_count(inst);
        for (uint32_t i = 0; i < count; i++)
            missing += !in_interface(inst, variables[i]);
        uint32_t *args = missing ? spv_modify(b, inst, missing) : NULL;
        for (uint32_t i = 0; args && i < count; i++)
            if (!in_interface(inst, variables[i]))
                args[length++] = variables[i];
    }
}
