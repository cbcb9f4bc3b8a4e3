/* Statements and functions in OpenCL C. */
#include "cli/hunt/code/print.h"
#include "cli/hunt/code/source_terms.h"

static void print_actions(struct printer *p, const struct action *actions, int depth);

static void print_action(struct printer *p, const struct action *action, int depth)
{
    static const char *const FENCES[] = {"0", "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE",
                                         "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"};
    if (action->kind == DO_ASSIGN) {
        print_assignment(p, action);
    } else if (action->kind == DO_BARRIER) {
        text_printf(p->out, "barrier(%s);", FENCES[action->number]);
    } else if (action->kind >= DO_BREAK) {
        text_add(p->out, action->kind == DO_BREAK      ? "break;"
                         : action->kind == DO_CONTINUE ? "continue;"
                         : p->is_in_function           ? "return v0;"
                                                       : "return;");
    } else {
        unsigned n = action->number;
        text_printf(p->out, action->kind == DO_IF ? "if (" : "for (i%u = 0, n%u = ", n, n);
        print_source_term(p, action->value, false);
        text_printf(p->out, action->kind == DO_IF ? ") " : "; i%u < n%u; i%u++) ", n, n, n);
        const struct action *body = action->body;
        if (body && !body->next && !action->otherwise && body->kind != DO_IF && body->kind != DO_LOOP) {
            print_action(p, body, depth);
            return;
        }
        text_add(p->out, "{\n");
        print_actions(p, body, depth + 1);
        if (action->otherwise && action->otherwise->kind == DO_IF && !action->otherwise->next) {
            text_printf(p->out, "%*s} else ", 4 * depth, "");
            print_action(p, action->otherwise, depth);
            return;
        }
        if (action->otherwise)
            text_printf(p->out, "%*s} else {\n", 4 * depth, "");
        print_actions(p, action->otherwise, depth + 1);
        text_printf(p->out, "%*s}", 4 * depth, "");
    }
}

static void print_actions(struct printer *p, const struct action *actions, int depth)
{
    for (const struct action *action = actions; action; action = action->next) {
        text_printf(p->out, "%*s", 4 * depth, "");
        print_action(p, action, depth);
        text_add(p->out, "\n");
    }
}

static void print_declarations(struct text *out, const struct usage *usage, bool has_local)
{
    AUTO_TEXT struct text words = {0}, line = {0};
    if (usage->ids >> ID_GLOBAL & 1)
        text_join(&words, ", ", "gid = get_global_id(0)");
    if (usage->ids >> ID_LOCAL & 1)
        text_join(&words, ", ", "id = get_local_id(0)");
    if (usage->spaces >> SPACE_PRIVATE & 1)
        text_join(&words, ", ", "p[4] = {0}");
    if (usage->spaces >> SPACE_GENERIC & 1)
        text_join(&words, ", ", "*g = l");
    if (has_local)
        text_printf(&line, " local uint l[%d];", ITEM_LIMIT);
    for (unsigned i = 0; i < VARIABLE_COUNT; i++) {
        if (usage->variables >> i & 1 && VARIABLE_NAMES[i][0] == 'f')
            text_printf(&line, " float %s = 0;", VARIABLE_NAMES[i]);
        else if (usage->variables >> i & 1)
            text_printf(&words, "%s%s = 0", words.length ? ", " : "", VARIABLE_NAMES[i]);
    }
    if (words.length)
        text_printf(&line, " uint %s;", words.data);
    if (line.length)
        text_printf(out, "   %s\n", line.data);
}

void print_source(struct text *text, const struct kernel *kernel)
{
    struct usage all = kernel_usage(kernel), body = {0}, function = {0};
    add_usage(&body, kernel->body, DIALECT_SOURCE);
    add_usage(&function, kernel->function, DIALECT_SOURCE);
    static const struct {
        uint32_t feature;
        const char *name;
    } EXTENSIONS[] = {{SPV_FEATURE_FLOAT16, "fp16"},
                      {SPV_FEATURE_FLOAT64, "fp64"},
                      {SPV_FEATURE_INT64_ATOMICS, "int64_base_atomics"}};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (all.features & EXTENSIONS[i].feature)
            text_printf(text, "#pragma OPENCL EXTENSION cl_khr_%s : enable\n", EXTENSIONS[i].name);
    if (kernel->is_strict)
        text_add(text, "#pragma OPENCL FP_CONTRACT OFF\n");

    struct printer p = {.out = text, .is_in_function = true};
    if (kernel->function) {
        text_add(text, "uint f(global uint *w, local uint *l, uint v0, uint u0) {\n");
        function.variables &= ~(1u << VARIABLE_VARYING | 1u << VARIABLE_UNIFORM);
        print_declarations(text, &function, false);
        print_actions(&p, kernel->function, 1);
        text_add(text, "    return v0;\n}\n");
    }
    if (kernel->subgroup_size)
        text_printf(text,
                    "#ifdef cl_intel_required_subgroup_size\n"
                    "__attribute__((intel_reqd_sub_group_size(%u)))\n#endif\n",
                    kernel->subgroup_size);
    text_add(text, "kernel void k(global uint *w) {\n");
    print_declarations(text, &body, kernel->function || body.spaces >> SPACE_LOCAL & 1);
    p = (struct printer){.out = text, .is_alone = kernel->body && !kernel->body->next};
    print_actions(&p, kernel->body, 1);
    text_add(text, "}\n");
}
