/* Statements, functions and the whole module in SPIR-V. */
#include "cli/hunt/code/module.h"
#include "cli/hunt/code/print.h"

#include <string.h>

/* Where break and continue go. */
struct exits {
    const char *merge, *next;
};

static bool emit_actions(struct module *m, const struct action *actions, struct exits exits);

static void emit_block(struct module *m, const char *label, const struct action *actions, struct exits exits,
                       const char *after)
{
    emit_effect(m, "%s = OpLabel", label);
    if (emit_actions(m, actions, exits))
        emit_effect(m, "OpBranch %s", after);
}

static void emit_if(struct module *m, const struct action *action, struct exits exits)
{
    const char *condition = emit_term(m, action->value), *body = new_id(m), *merge = new_id(m),
               *otherwise = action->otherwise ? new_id(m) : merge;
    if (m->is_shader)
        emit_effect(m, "OpSelectionMerge %s None", merge);
    emit_effect(m, "OpBranchConditional %s %s %s", condition, body, otherwise);
    emit_block(m, body, action->body, exits, merge);
    if (action->otherwise)
        emit_block(m, otherwise, action->otherwise, exits, merge);
    emit_effect(m, "%s = OpLabel", merge);
}

static void emit_loop(struct module *m, const struct action *action)
{
    const struct term *counter = term_variable(&m->arena, VARIABLE_COUNTER + action->number);
    const char *header = new_id(m), *body = new_id(m),
               *truth = type_id(m, (struct spv_shape){SPV_BOOL, 32, 1, false});
    struct exits exits = {.merge = new_id(m)};
    exits.next = new_id(m);
    emit_store(m, counter, word_id(m, 0));
    const char *limit = emit_term(m, action->value);
    emit_effect(m, "OpBranch %s\n%s = OpLabel", header, header);
    const char *goes_on = emit(m, "OpULessThan %s %s %s", truth, emit_load(m, counter), limit);
    if (m->is_shader)
        emit_effect(m, "OpLoopMerge %s %s None", exits.merge, exits.next);
    emit_effect(m, "OpBranchConditional %s %s %s", goes_on, body, exits.merge);
    emit_block(m, body, action->body, exits, exits.next);
    emit_effect(m, "%s = OpLabel", exits.next);
    const char *one = word_id(m, 1);
    emit_store(m, counter, emit(m, "OpIAdd %%uint %s %s", emit_load(m, counter), one));
    emit_effect(m, "OpBranch %s\n%s = OpLabel", header, exits.merge);
}

static void emit_barrier(struct module *m, uint32_t fences)
{
    uint32_t semantics =
        m->is_shader ? SpvMemorySemanticsAcquireReleaseMask : SpvMemorySemanticsSequentiallyConsistentMask;
    if (fences & FENCE_LOCAL)
        semantics |= SpvMemorySemanticsWorkgroupMemoryMask;
    if (fences & FENCE_GLOBAL)
        semantics |=
            m->is_shader ? SpvMemorySemanticsUniformMemoryMask : SpvMemorySemanticsCrossWorkgroupMemoryMask;
    const char *scope = word_id(m, SpvScopeWorkgroup);
    emit_effect(m, "OpControlBarrier %s %s %s", scope, scope, word_id(m, semantics));
}

static void emit_return(struct module *m)
{
    if (*m->prefix)
        emit_effect(m, "OpReturnValue %s", emit_load(m, term_variable(&m->arena, VARIABLE_VARYING)));
    else
        emit_effect(m, "OpReturn");
}

/* False if they end in a jump. */
static bool emit_actions(struct module *m, const struct action *actions, struct exits exits)
{
    for (const struct action *action = actions; action; action = action->next) {
        const struct term *value = action->value;
        switch (action->kind) {
        case DO_ASSIGN:
            if (value->kind == TERM_CALL && value->call.instruction->flags & STORES)
                emit_call(m, value, action->target);
            else if (action->target)
                emit_store(m, action->target, emit_term(m, value));
            else
                emit_term(m, value);
            break;
        case DO_IF:
            emit_if(m, action, exits);
            break;
        case DO_LOOP:
            emit_loop(m, action);
            break;
        case DO_BARRIER:
            emit_barrier(m, action->number);
            break;
        case DO_RETURN:
            emit_return(m);
            return false;
        default:
            emit_effect(m, "OpBranch %s", action->kind == DO_BREAK ? exits.merge : exits.next);
            return false;
        }
    }
    return true;
}

static void add_variable(struct module *m, const char *name, const char *type)
{
    const char *zero = declare(m, make_text(&m->arena, "%s_null", type), "OpConstantNull %s", type);
    text_printf(&m->variables, "%%%s%s = OpVariable %s Function\n", m->prefix, name,
                pointer_id(m, "Function", type));
    emit_effect(m, "OpStore %%%s%s %s", m->prefix, name, zero);
}

static void emit_function(struct module *m, const struct action *actions, bool is_entry, struct text *out)
{
    struct usage usage = {.variables = is_entry ? 0 : 1u << VARIABLE_VARYING | 1u << VARIABLE_UNIFORM};
    add_usage(&usage, actions, m->kernel->dialect);
    m->prefix = is_entry ? "" : "f_";
    m->buffer = m->is_shader ? "" : is_entry ? "%w" : "%f_w";
    const char *buffer_type = m->is_shader ? "" : pointer_id(m, "CrossWorkgroup", type_id(m, WORD));
    if (is_entry)
        text_printf(out, "%%k = OpFunction %%void None %s\n",
                    declare(m, "%k_type", "OpTypeFunction %%void %s", buffer_type));
    else
        text_printf(out, "%%f = OpFunction %%uint None %s\n",
                    declare(m, "%f_type", "OpTypeFunction %%uint %s %%uint %%uint", buffer_type));
    if (!m->is_shader)
        text_printf(out, "%s = OpFunctionParameter %s\n", m->buffer, buffer_type);
    text_add(out, is_entry ? "" : "%f_a = OpFunctionParameter %uint\n%f_b = OpFunctionParameter %uint\n");

    for (unsigned i = 0; i < VARIABLE_COUNT; i++)
        if (usage.variables >> i & 1)
            add_variable(m, VARIABLE_NAMES[i], type_id(m, term_variable(&m->arena, i)->type));
    if (usage.spaces >> SPACE_PRIVATE & 1)
        add_variable(m, "p", array_id(m, PRIVATE_WORDS));
    text_add(&m->code, is_entry ? "" : "OpStore %f_v0 %f_a\nOpStore %f_u0 %f_b\n");
    for (enum id id = 0; id < ID_LANE; id++)
        m->ids[id] = usage.ids >> id & 1 ? emit_id(m, id) : NULL;
    if (emit_actions(m, actions, (struct exits){0}))
        emit_return(m);
    text_printf(out, "%s = OpLabel\n%s%sOpFunctionEnd\n", new_id(m), text_string(&m->variables),
                text_string(&m->code));
    out->failed |= m->variables.failed || m->code.failed;
    text_free(&m->variables);
    text_free(&m->code);
}

static void declare_shader_buffer(struct module *m, bool is_shared)
{
    text_add(&m->decorations, "OpDecorate %words ArrayStride 4\nOpMemberDecorate %block 0 Offset 0\n"
                              "OpDecorate %block BufferBlock\nOpDecorate %buffer DescriptorSet 0\n"
                              "OpDecorate %buffer Binding 0\n");
    text_add(&m->decorations, is_shared ? "OpMemberDecorate %block 0 Coherent\n" : "");
    declare(m, "%words", "OpTypeRuntimeArray %%uint");
    declare(m, "%block", "OpTypeStruct %%words");
    declare(m, "%buffer", "OpVariable %s Uniform", pointer_id(m, "Uniform", "%block"));
}

static void add_preamble(struct module *m, struct text *text)
{
    const struct kernel *kernel = m->kernel;
    for_each_word (name, m->capabilities.data, WORD_SEPARATORS)
        text_printf(text, "OpCapability %.*s\n", SPAN_ARGS(name));
    bool has_pointers = kernel_usage(kernel).features & SPV_FEATURE_DEVICE_POINTERS;
    if (has_pointers)
        text_add(
            text,
            "OpCapability PhysicalStorageBufferAddresses\nOpExtension \"SPV_KHR_physical_storage_buffer\"\n");
    if (m->imports)
        text_printf(text, "%%std = OpExtInstImport \"%s\"\n", m->is_shader ? "GLSL.std.450" : "OpenCL.std");
    if (m->is_shader)
        text_printf(text, "OpMemoryModel %s GLSL450\nOpEntryPoint GLCompute %%k \"main\"",
                    has_pointers ? "PhysicalStorageBuffer64" : "Logical");
    else
        text_add(text, "OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %k \"k\"");
    for_each_word (name, m->interface.data, WORD_SEPARATORS)
        text_printf(text, " %.*s", SPAN_ARGS(name));
    text_add(text, "\n");
    if (m->is_shader)
        text_printf(text, "OpExecutionMode %%k LocalSize %u 1 1\n", kernel->items);
    else if (kernel->is_strict)
        text_add(text, "OpExecutionMode %k ContractionOff\n");
    if (kernel->subgroup_size)
        text_printf(text, "OpExecutionMode %%k SubgroupSize %u\n", kernel->subgroup_size);
    text_printf(text, "%s%s", text_string(&m->decorations), text_string(&m->globals));
}

uint32_t print_spirv(struct text *text, const struct kernel *kernel)
{
    struct module m = {.kernel = kernel, .is_shader = kernel->dialect == DIALECT_SHADER};
    struct usage usage = kernel_usage(kernel);
    need_capability(&m, m.is_shader ? "Shader" : "Kernel");
    declare(&m, "%void", "OpTypeVoid");
    type_id(&m, WORD);
    if (m.is_shader)
        declare_shader_buffer(&m, usage.fences & FENCE_GLOBAL);
    else
        need_capability(&m, "Addresses");
    if (usage.features & SPV_FEATURE_FLOAT16)
        need_capability(&m, "Float16");
    if (kernel->subgroup_size) {
        need_capability(&m, "SubgroupDispatch");
        m.minor = 1;
    }

    AUTO_TEXT struct text functions = {0};
    if (kernel->function)
        emit_function(&m, kernel->function, false, &functions);
    emit_function(&m, kernel->body, true, &functions);
    add_preamble(&m, text);
    text_add(text, text_string(&functions));
    struct text *parts[] = {&m.capabilities, &m.interface, &m.decorations, &m.globals, &functions};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text->failed |= parts[i]->failed;
        text_free(parts[i]);
    }
    arena_free(&m.arena);
    return m.minor;
}
