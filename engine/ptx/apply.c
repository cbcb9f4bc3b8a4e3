/* Each replacement is a block of its own, on the line of the instruction that it replaces. */
#include "engine/ptx/flow.h"
#include "engine/ptx/rules.h"

#include <inttypes.h>
#include <string.h>

struct application {
    const struct ptx_module *module;
    struct ptx_flow flow;           /* made when first needed */
    const struct ptx_rule **chosen; /* for each instruction */
    bool failed;
};

static bool bind_operands(const struct ptx_module *module, const struct ptx_instruction *instruction,
                          const struct ptx_rule *rule, struct span operands[PTX_RULE_NAME_LIMIT])
{
    struct ptx_lexer lexer = ptx_lex_operands(module, instruction);
    for (size_t i = 0; i < rule->operand_count; i++) {
        uint64_t wanted, found;
        operands[i] = ptx_take_operand(&lexer);
        if (!operands[i].length || (ptx_read_integer(rule->names[i].name, &wanted) &&
                                    !(ptx_read_integer(operands[i], &found) && found == wanted)))
            return false;
    }
    return lexer.kind == PTX_END;
}

static bool *share_function(const struct ptx_module *module, const char *opcodes)
{
    const struct ptx_instruction *all = module->instructions.items;
    size_t count = module->instructions.count;
    bool *shares = calloc(count + 1, sizeof(bool));
    for (size_t first = 0, end = 0; shares && first < count; first = end) {
        bool has_one = false;
        for (; end < count && all[end].function == all[first].function; end++)
            has_one = has_one || ptx_opcode_matches(module, &all[end], opcodes);
        memset(shares + first, has_one, end - first);
    }
    return shares;
}

static bool *test_condition(struct application *a, const struct ptx_condition *condition)
{
    if (condition->relation == PTX_WITH)
        return share_function(a->module, condition->opcodes);
    if (!a->flow.module && !ptx_flow_make(&a->flow, a->module))
        return NULL;
    enum ptx_access access = condition->relation == PTX_FROM ? PTX_READS : PTX_WRITES;
    bool *among = condition->then ? ptx_flow_links(&a->flow, access, condition->then, NULL) : NULL;
    bool *holds =
        among || !condition->then ? ptx_flow_links(&a->flow, access, condition->opcodes, among) : NULL;
    free(among);
    return holds;
}

/* Returns for how many instructions. */
static size_t choose_rule(struct application *a, const struct ptx_rule *rule)
{
    const struct ptx_module *module = a->module;
    size_t count = module->instructions.count, chosen = 0;
    struct span operands[PTX_RULE_NAME_LIMIT];
    for (size_t i = 0; i < count; i++) {
        const struct ptx_instruction *instruction = &module->instructions.items[i];
        if (!a->chosen[i] && ptx_opcode_matches(module, instruction, rule->opcode) &&
            bind_operands(module, instruction, rule, operands)) {
            a->chosen[i] = rule;
            chosen++;
        }
    }
    for (size_t c = 0; c < rule->condition_count && chosen && !a->failed; c++) {
        bool *holds = test_condition(a, &rule->conditions[c]);
        a->failed = !holds;
        for (size_t i = 0; holds && i < count; i++) {
            if (a->chosen[i] == rule && !holds[i]) {
                a->chosen[i] = NULL;
                chosen--;
            }
        }
        free(holds);
    }
    return chosen;
}

/* What our names start with. No name in the module does, be it the program's or an earlier patch's. */
static void add_fresh_prefix(struct text *prefix, struct span code)
{
    static const char STEM[] = "%spvmend";
    const char *at = code.start, *end = code.start + code.length;
    uint64_t highest = 0;
    while ((at = memmem(at, (size_t)(end - at), STEM, strlen(STEM)))) {
        uint32_t number = 0;
        for (at += strlen(STEM); at < end && *at >= '0' && *at <= '9'; at++)
            number = number * 10 + (uint32_t)(*at - '0');
        highest = number > highest ? number : highest;
    }
    text_printf(prefix, "%s%" PRIu64 "_", STEM, highest + 1);
}

static void add_replacement(struct text *mended, const struct ptx_module *module,
                            const struct ptx_instruction *instruction, const struct ptx_rule *rule,
                            const char *prefix)
{
    struct span operands[PTX_RULE_NAME_LIMIT];
    bind_operands(module, instruction, rule, operands);
    text_add(mended, "{");
    for (size_t i = rule->operand_count; i < rule->name_count; i++)
        text_printf(mended, " .reg %.*s %s%.*s;", SPAN_ARGS(rule->names[i].type), prefix,
                    SPAN_ARGS(rule->names[i].name));

    /* A guard on each instruction would go wrong where one of them sets the predicate, or has a guard. */
    struct ptx_lexer guard = ptx_lex(
        (struct span){module->text.start + instruction->start, instruction->opcode - instruction->start});
    bool has_guard = guard.kind != PTX_END;
    if (has_guard) {
        ptx_advance(&guard);
        bool is_inverted = ptx_at_sign(&guard, '!');
        if (is_inverted)
            ptx_advance(&guard);
        text_printf(mended, " @%s%.*s bra %s$skip;", is_inverted ? "" : "!", SPAN_ARGS(guard.token), prefix);
    }

    const char *cursor = rule->replacement;
    for (struct span name; (name = ptx_take_placeholder(&cursor, mended)).start;) {
        size_t i = ptx_rule_find_name(rule, name);
        if (i < rule->operand_count)
            text_add_bytes(mended, operands[i].start, operands[i].length);
        else
            text_printf(mended, "%s%.*s", prefix, SPAN_ARGS(name));
    }
    if (has_guard)
        text_printf(mended, " %s$skip:", prefix);
    text_add(mended, " }");
}

static void add_module(struct text *mended, const struct application *a)
{
    const struct ptx_module *module = a->module;
    AUTO_TEXT struct text prefix = {0};
    add_fresh_prefix(&prefix, module->text);
    mended->failed |= prefix.failed;
    size_t copied = 0;
    for (size_t i = 0; i < module->instructions.count && mended->length <= PTX_SIZE_LIMIT; i++) {
        const struct ptx_instruction *instruction = &module->instructions.items[i];
        if (!a->chosen[i])
            continue;
        text_add_bytes(mended, module->text.start + copied, instruction->start - copied);
        add_replacement(mended, module, instruction, a->chosen[i], text_string(&prefix));
        copied = instruction->semicolon + 1;
    }
    text_add_bytes(mended, module->text.start + copied, module->text.length - copied);
}

bool ptx_rules_apply(const struct ptx_rules *rules, const struct ptx_module *module, struct text *mended)
{
    struct application a = {module,
                            .chosen = calloc(module->instructions.count + 1, sizeof(struct ptx_rule *))};
    a.failed = !a.chosen;
    size_t chosen = 0;
    for (const struct ptx_rule *rule = rules->first; rule && !a.failed; rule = rule->next)
        chosen += choose_rule(&a, rule);
    ptx_flow_free(&a.flow);
    mended->failed |= a.failed;
    if (chosen && !a.failed)
        add_module(mended, &a);
    free(a.chosen);
    return chosen > 0;
}
