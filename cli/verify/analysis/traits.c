#include "cli/verify/analysis/traits.h"

#include "cli/common/cli.h"
#include "cli/verify/analysis/inexact.h"
#include "cli/verify/analysis/layout.h"
#include "engine/mend/source_route.h"
#include "engine/spirv/preamble.h"

bool is_spirv(struct span code)
{
    return spv_has_magic(code.start, code.length);
}

const char *first_kernel(const struct build *build)
{
    AUTO_TEXT struct text names = {0};
    for (const struct unit *unit = build->units; unit < build->units + build->unit_count; unit++) {
        struct spv_module module;
        if (!is_spirv(unit->code)) {
            AUTO_SURVEY struct survey survey;
            need_memory(survey_make(
                &survey,
                &(struct source_input){.text = unit->code,
                                       .options = build->is_linked ? unit->options : build->options}));
            survey_add_kernels(&survey, &names);
        } else if (!spv_module_open(&module, (const void *)unit->code.start, unit->code.length)) {
            spv_for_each_in (inst, spv_begin(&module), spv_after_modes(&module))
                if (spv_opcode(inst) == SpvOpEntryPoint)
                    words_add_once(&names, spv_string_arg(inst, 2));
        }
    }
    return format("%.*s", (int)strcspn(text_string(&names), WORD_SEPARATORS), text_string(&names));
}

struct traits traits_of(struct arena *arena, const struct launch *launch, const char *types)
{
    struct traits traits = {.is_source = true,
                            .layouts = arena_new(arena, const char *, launch->argument_count + 1)};
    need_memory(traits.layouts);
    for (size_t i = 0; i < launch->argument_count; i++)
        traits.layouts[i] = UNKNOWN_LAYOUT;
    const struct build *build = launch->build;
    for (const struct unit *unit = build->units; unit < build->units + build->unit_count; unit++) {
        traits.is_source &= !is_spirv(unit->code);
        if (is_spirv(unit->code))
            add_module_traits(&traits, arena, launch, unit);
        else
            add_source_traits(&traits, arena, launch, unit, types);
    }
    need_memory(!arena->failed);
    return traits;
}

static bool is_used(struct spv_inst inst, struct spv_inst end)
{
    for (struct spv_inst user = spv_next(inst);
         user.words < end.words && spv_opcode(user) != SpvOpFunctionEnd; user = spv_next(user))
        for (uint32_t i = 0; i < spv_arg_count(user); i++)
            if (spv_arg(user, i) == spv_result(inst))
                return true;
    return false;
}

static void add_built_in(struct traits *traits, struct spv_builder *b, spv_id variable)
{
    struct spv_inst decoration = spv_decoration(b, variable, SpvDecorationBuiltIn);
    uint32_t built_in = spv_exists(decoration) ? spv_arg(decoration, 2) : 0;
    traits->has_subgroups |=
        built_in >= SpvBuiltInSubgroupSize && built_in <= SpvBuiltInSubgroupLocalInvocationId;
    traits->knows_its_group |= built_in >= SpvBuiltInNumWorkgroups && built_in <= SpvBuiltInLocalInvocationId;
}

static void add_instruction(struct traits *traits, struct spv_builder *b, struct spv_inst inst)
{
    const char *name = spv_opcode_name(spv_opcode(inst));
    uint64_t scope = 0;
    if (strstr(name, "Atomic")) {
        traits->has_atomics = true;
        traits->uses_atomic_result |= spv_result(inst) && is_used(inst, spv_end(b->module));
    } else if (strstr(name, "Group") && !strstr(name, "Async") && !strstr(name, "Wait")) {
        traits->has_group_functions = traits->knows_its_group = true;
        traits->has_subgroups |= !spv_is_splat(b, spv_arg(inst, 0), &scope) || scope == SpvScopeSubgroup;
    } else if (spv_opcode(inst) == SpvOpExtInst && spv_set_of(b, inst) == SPV_SET_OPENCL) {
        const struct spv_op_info *op = spv_op_by_code(SPV_SET_OPENCL, spv_arg(inst, 1));
        traits->has_inexact |= op && inexact_named(span_of(op->name), &(bool){0});
    } else if (spv_opcode(inst) == SpvOpFunctionCall) {
        /* LLVM's back end leaves some built-ins as calls, of _Z, the name's length, the name and the types.
         */
        const char *linked =
            spv_string_arg(spv_decoration(b, spv_arg(inst, 0), SpvDecorationLinkageAttributes), 2);
        char *plain = NULL;
        size_t length = has_prefix(linked, "_Z") ? strtoul(linked + 2, &plain, 10) : 0;
        if (length && length <= strlen(plain))
            add_built_in_call(traits, (struct span){plain, length}, is_used(inst, spv_end(b->module)));
    } else if (spv_is(inst, SPV_OP_HAS_TYPE)) {
        add_built_in(traits, b, spv_arg(inst, 0));
    }
    traits->has_subgroups |= strstr(name, "Subgroup") != NULL;
    traits->has_inexact |= spv_opcode(inst) == SpvOpDot;
}

/* In a unit without the kernel, any function may be called. */
static void add_functions(struct traits *traits, struct spv_builder *b, spv_id kernel)
{
    LIST(spv_id) reached = {0};
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
        if (spv_opcode(inst) == SpvOpFunction && (!kernel || spv_result(inst) == kernel))
            need_memory(list_push(reached, spv_result(inst)));
    for (size_t i = 0; i < reached.count; i++) {
        struct spv_inst first = spv_def(b, reached.items[i]);
        if (spv_opcode(first) != SpvOpFunction)
            continue;
        for (struct spv_inst inst = first;
             inst.words < spv_end(b->module).words && spv_opcode(inst) != SpvOpFunctionEnd;
             inst = spv_next(inst)) {
            add_instruction(traits, b, inst);
            bool is_new = spv_opcode(inst) == SpvOpFunctionCall;
            for (size_t j = 0; is_new && j < reached.count; j++)
                is_new = reached.items[j] != spv_arg(inst, 0);
            need_memory(!is_new || list_push(reached, spv_arg(inst, 0)));
        }
    }
    list_free(reached);
}

void add_module_traits(struct traits *traits, struct arena *arena, const struct launch *launch,
                       const struct unit *unit)
{
    struct spv_module module;
    if (spv_module_open(&module, (const void *)unit->code.start, unit->code.length))
        return;
    struct spv_builder b;
    spv_builder_init(&b, &module, SPV_ALL_FEATURES);
    spv_id kernel = 0;
    spv_for_each_in (inst, spv_begin(&module), spv_functions(&module)) {
        if (spv_opcode(inst) == SpvOpEntryPoint && strcmp(spv_string_arg(inst, 2), launch->kernel) == 0)
            kernel = spv_arg(inst, 1);
        traits->states_subgroup_size |=
            spv_opcode(inst) == SpvOpExecutionMode && spv_arg(inst, 1) == SpvExecutionModeSubgroupSize;
        uint32_t float_bits = spv_opcode(inst) == SpvOpTypeFloat ? spv_arg(inst, 0) : 0;
        traits->has_floats |= float_bits > 0;
        traits->has_doubles |= float_bits == 64;
        traits->has_halves |= float_bits == 16;
    }
    add_functions(traits, &b, kernel);

    for (uint32_t i = 0; kernel && i < launch->argument_count; i++)
        traits->layouts[i] = layout_of_parameter(arena, &b, kernel, i);
    spv_builder_free(&b);
}
