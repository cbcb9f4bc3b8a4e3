/* Names for tests and their parts, by which faults are grouped. */
#include "cli/hunt/code/print.h"
#include "cli/hunt/kinds/dealers.h"

#include <string.h>

const char *const TRAIT_NAMES[TRAIT_COUNT] = {"barrier", "loop",   "branch",  "break",      "return",
                                              "call",    "local",  "generic", "private",    "wild",
                                              "chain",   "floats", "atomic",  "work-group", "subgroup"};

static const char *short_name(const char *spirv)
{
    return strchr(spirv, '.') ? strchr(spirv, '.') + 1 : spirv;
}

void add_family(struct text *text, const struct term *term, enum dialect dialect)
{
    const struct instruction *instruction = term->call.instruction;
    if (term->kind == TERM_ID) {
        text_add(text, term->number == ID_SUBGROUP_SIZE ? "get_sub_group_size" : "get_num_sub_groups");
    } else if (term->kind != TERM_CALL) {
        add_term_name(text, term, dialect);
    } else if (dialect == DIALECT_SOURCE && !(instruction->flags & CONVERTS) &&
               !strchr(instruction->source, '%')) {
        text_add(text, instruction->source);
    } else if (instruction->spirv) {
        bool saturates = instruction->flags & CONVERTS && instruction->flags & SATURATES;
        text_printf(text, "%s%s%s", short_name(instruction->spirv), saturates ? "_sat" : "",
                    term->call.rounding && instruction->meaning != RESIZE ? "_rounded" : "");
    } else {
        text_add(text, instruction->meaning == BOTH     ? "LogicalAnd"
                       : instruction->meaning == EITHER ? "LogicalOr"
                                                        : "LogicalNot");
    }
}

/* A part is a family and a width. */
static void add_parts(struct text *parts, const struct term *term, enum dialect dialect)
{
    bool is_scaffolding = term->kind == TERM_CALL && term->call.instruction->meaning == TRUTH;
    if ((term->kind == TERM_CALL && !is_scaffolding) || term->kind == TERM_GROUP ||
        term->kind == TERM_ATOMIC || (term->kind == TERM_ID && term->number >= ID_SUBGROUP_SIZE)) {
        AUTO_TEXT struct text part = {0};
        add_family(&part, term, dialect);
        text_printf(&part, ".%u", term->kind == TERM_CALL ? term->main.bits : term->type.bits);
        words_add_once(parts, text_string(&part));
    }
    for (unsigned i = 0; i < term->count; i++)
        add_parts(parts, term->args[i], dialect);
}

static uint32_t term_traits(const struct term *term)
{
    uint32_t traits = term->type.kind == SPV_FLOAT ? 1u << TRAIT_FLOATS : 0;
    if (term->kind == TERM_MEMORY && term->space != SPACE_GLOBAL)
        traits |= 1u << (TRAIT_LOCAL + term->space - SPACE_LOCAL);
    if (term->kind == TERM_GROUP || (term->kind == TERM_ID && term->number >= ID_LANE))
        traits |= 1u << (term->kind == TERM_ID || term->is_in_subgroup ? TRAIT_SUBGROUP : TRAIT_WORK_GROUP);
    if (term->kind >= TERM_ATOMIC)
        traits |= 1u << (term->kind == TERM_ATOMIC ? TRAIT_ATOMIC : TRAIT_CALL);
    for (unsigned i = 0; i < term->count; i++)
        traits |= term_traits(term->args[i]);
    return traits;
}

bool is_chain(const struct action *action)
{
    unsigned length = 0;
    for (; action && action->kind == DO_IF; action = action->otherwise)
        length++;
    return length >= SHORTEST_CHAIN;
}

/* Returns their traits, and adds their parts. */
static uint32_t survey(const struct action *actions, enum dialect dialect, struct text *parts)
{
    static const enum trait TRAITS[] = {
        [DO_IF] = TRAIT_BRANCH,      [DO_LOOP] = TRAIT_LOOP,     [DO_BREAK] = TRAIT_BREAK,
        [DO_CONTINUE] = TRAIT_BREAK, [DO_RETURN] = TRAIT_RETURN, [DO_BARRIER] = TRAIT_BARRIER};
    uint32_t traits = 0;
    for (const struct action *action = actions; action; action = action->next) {
        traits |= action->kind == DO_ASSIGN ? 0 : 1u << TRAITS[action->kind];
        traits |= (uint32_t)is_chain(action) << TRAIT_CHAIN;
        traits |= action->target ? term_traits(action->target) : 0;
        if (action->value) {
            traits |= term_traits(action->value);
            add_parts(parts, action->value, dialect);
        }
        traits |= survey(action->body, dialect, parts);
        traits |= survey(action->otherwise, dialect, parts);
    }
    return traits;
}

static uint32_t survey_kernel(const struct kernel *kernel, struct text *parts)
{
    uint32_t traits = survey(kernel->body, kernel->dialect, parts);
    return traits | survey(kernel->function, kernel->dialect, parts);
}

const char *trait_words(const struct kernel *kernel, struct arena *arena)
{
    AUTO_TEXT struct text parts = {0}, names = {0};
    uint32_t traits = survey_kernel(kernel, &parts);
    for (unsigned i = 0; i < TRAIT_COUNT; i++)
        if (traits >> i & 1)
            text_join(&names, " ", TRAIT_NAMES[i]);
    return make_text(arena, "%s", text_string(&names));
}

static void add_operand_types(struct text *label, const struct term *term, unsigned *seen)
{
    if (term->kind == TERM_OPERAND && !(*seen >> term->number & 1)) {
        text_printf(label, "%s %s %c", *seen ? "," : " with", type_text(term->type), 'a' + term->number);
        *seen |= 1u << term->number;
    }
    for (unsigned i = 0; i < term->count; i++)
        add_operand_types(label, term->args[i], seen);
}

void describe_test(struct test *test, struct arena *arena)
{
    AUTO_TEXT struct text parts = {0}, label = {0};
    enum dialect dialect = test->kernel.dialect;
    if (!test->formula) {
        const char *traits = trait_words(&test->kernel, arena);
        survey_kernel(&test->kernel, &parts);
        test->family = make_text(arena, "program %s", traits);
        test->label = make_text(arena, "a program%s%s", *traits ? " with: " : "", traits);
        test->parts = make_text(arena, "%s %s", traits, text_string(&parts));
        return;
    }
    add_parts(&parts, test->formula, dialect);
    print_formula(&label, test->formula, dialect);
    add_operand_types(&label, test->formula, &(unsigned){0});
    if (dialect != DIALECT_SOURCE)
        text_printf(&label, ", giving %s", type_text(test->formula->type));
    test->label = make_text(arena, "%s", text_string(&label));
    test->parts = make_text(arena, "%s", text_string(&parts));
    text_truncate(&label, 0);
    for_each_word (part, parts.data, WORD_SEPARATORS)
        text_printf(&label, "%s%.*s", label.length ? "-" : "", (int)strcspn(part.start, "."), part.start);
    test->family = make_text(arena, "%s", text_string(&label));
}
