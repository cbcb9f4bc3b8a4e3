#include "engine/ptx/rules.h"

#include <string.h>

enum {
    RULE_LIMIT = 1024, /* after `each` has multiplied them */
    RULE_TEXT_LIMIT = 8192,
    VARIABLE_LIMIT = 4,
    LINE_LIMIT = 64,
};

/* A line of a rule. */
struct setting {
    struct span key;
    const char *name; /* after `each` and `reg` */
    const char *value;
    const char *chosen; /* which of an `each`'s values the rule is now being made for */
    unsigned line;
};

struct parser {
    struct arena *arena;
    const char *path;
    struct reporter *reporter;
    struct ptx_rules *rules;
    const struct ptx_rule **next_rule;
    size_t rule_count;
    LIST(struct setting) settings; /* of the rule that is open; the first is its `match` */
    unsigned line;
};

PRINTF_LIKE(2) static bool fail(struct parser *p, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vreport(p->reporter, p->path, p->line, format, args);
    va_end(args);
    return false;
}

static bool same_span(struct span a, struct span b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static bool is_word(struct span word)
{
    for (size_t i = 0; i < word.length; i++)
        if (!is_identifier_char(word.start[i]))
            return false;
    return word.length > 0;
}

struct span ptx_take_placeholder(const char **cursor, struct text *text)
{
    size_t plain = strcspn(*cursor, "$");
    text_add_bytes(text, *cursor, plain);
    *cursor += plain;
    struct span name = {**cursor ? ++*cursor : NULL, 0};
    for (; name.start && is_identifier_char(**cursor); ++*cursor)
        name.length++;
    return name;
}

size_t ptx_rule_find_name(const struct ptx_rule *rule, struct span name)
{
    size_t i = 0;
    while (i < rule->name_count && !same_span(rule->names[i].name, name))
        i++;
    return i;
}

static const struct setting *find_variable(const struct parser *p, struct span name)
{
    list_for_each (setting, p->settings)
        if (span_is(setting->key, "each") && same_span(span_of(setting->name), name))
            return setting;
    return NULL;
}

/* Puts in the values of `each`. The names of `rule`, if there is one, stay for later. NULL after an error. */
static const char *expand(struct parser *p, const char *value, const struct ptx_rule *rule)
{
    AUTO_TEXT struct text text = {0};
    for (struct span name; (name = ptx_take_placeholder(&value, &text)).start;) {
        const struct setting *variable = find_variable(p, name);
        if (variable) {
            text_add_bytes(&text, variable->chosen, strcspn(variable->chosen, WORD_SEPARATORS));
        } else if (rule && ptx_rule_find_name(rule, name) < rule->name_count) {
            text_printf(&text, "$%.*s", SPAN_ARGS(name));
        } else {
            fail(p, "'$%.*s' is not named by %s", SPAN_ARGS(name), rule ? "match, reg or each" : "each");
            return NULL;
        }
    }
    const char *expanded = text.failed ? NULL : arena_strdup(p->arena, text_string(&text));
    if (!expanded)
        fail(p, "out of memory");
    else if (text.length > RULE_TEXT_LIMIT)
        fail(p, "the line grows past the limit of %d bytes", RULE_TEXT_LIMIT);
    return text.length > RULE_TEXT_LIMIT ? NULL : expanded;
}

static bool add_name(struct parser *p, struct ptx_rule *rule, struct span name, struct span type)
{
    if (rule->name_count == PTX_RULE_NAME_LIMIT)
        return fail(p, "there are more than the limit of %d operands and registers", PTX_RULE_NAME_LIMIT);
    bool is_number = !type.length && ptx_read_integer(name, &(uint64_t){0});
    if (!is_number && (!is_word(name) || ptx_lex(name).kind != PTX_NAME))
        return fail(p, "'%.*s' is not a name%s", SPAN_ARGS(name), type.length ? "" : " or an integer");
    if (!is_number && (ptx_rule_find_name(rule, name) < rule->name_count || find_variable(p, name)))
        return fail(p, "'%.*s' is named twice", SPAN_ARGS(name));
    rule->names[rule->name_count++] = (struct ptx_rule_name){name, type};
    return true;
}

static bool check_opcodes(struct parser *p, const char *opcodes)
{
    if (!opcodes[strspn(opcodes, WORD_SEPARATORS)])
        return fail(p, "an opcode is missing");
    for_each_word (opcode, opcodes, WORD_SEPARATORS) {
        bool is_right = *opcode.start == '*' || (*opcode.start >= 'a' && *opcode.start <= 'z');
        for (size_t i = 0; i < opcode.length; i++)
            is_right &= is_identifier_char(opcode.start[i]) || strchr(".:*", opcode.start[i]);
        if (!is_right)
            return fail(p, "'%.*s' is not an opcode, such as neg.s32 or sub.*; PTX is in lower case",
                        SPAN_ARGS(opcode));
    }
    return true;
}

static bool read_match(struct parser *p, struct ptx_rule *rule, const char *value)
{
    struct span opcode = next_word(&value, " \t");
    if (!(rule->opcode = arena_strndup(p->arena, opcode.start, opcode.length)))
        return fail(p, "out of memory");
    for_each_word (operand, value, " \t,;")
        if (!add_name(p, rule, operand, (struct span){0}))
            return false;
    rule->operand_count = rule->name_count;
    return check_opcodes(p, rule->opcode);
}

static bool read_register(struct parser *p, struct ptx_rule *rule, const char *name, const char *type)
{
    struct ptx_lexer lexer = ptx_lex(span_of(type));
    if (lexer.kind != PTX_DIRECTIVE || *lexer.at)
        return fail(p, "'%s' is not a type, such as .b32", type);
    return add_name(p, rule, span_of(name), lexer.token);
}

static bool read_condition(struct parser *p, struct ptx_rule *rule, struct span key, const char *value)
{
    if (rule->condition_count == PTX_RULE_CONDITION_LIMIT)
        return fail(p, "there are more than the limit of %d conditions", PTX_RULE_CONDITION_LIMIT);
    enum ptx_relation relation = span_is(key, "from")    ? PTX_FROM
                                 : span_is(key, "feeds") ? PTX_FEEDS
                                                         : PTX_WITH;
    size_t length = relation == PTX_WITH ? strlen(value) : strcspn(value, ">");
    const char *opcodes = arena_strndup(p->arena, value, length),
               *then = value[length] ? value + length + 1 : NULL;
    if (!opcodes)
        return fail(p, "out of memory");
    rule->conditions[rule->condition_count++] = (struct ptx_condition){relation, opcodes, then};
    return check_opcodes(p, opcodes) && (!then || check_opcodes(p, then));
}

/* Reads the instructions as a function's body, so that they cannot upset the code around them. */
static bool read_replacement(struct parser *p, struct text *replacement, const char *value)
{
    size_t start = replacement->length;
    text_printf(replacement, " %s%s", value, has_suffix(value, ";") ? "" : ";");
    if (replacement->length > RULE_TEXT_LIMIT)
        return fail(p, "the replacement grows past the limit of %d bytes", RULE_TEXT_LIMIT);
    AUTO_TEXT struct text code = {0};
    if (!replacement->failed)
        text_printf(&code, ".version 1.0 .func f {%s }", replacement->data + start);
    if (!code.length || code.failed)
        return fail(p, "out of memory");
    if (strpbrk(value, "/\""))
        return fail(p, "a replacement cannot hold '/' or '\"'; a comment starts with '#'");

    struct ptx_module module;
    const char *problem = ptx_module_open(&module, (struct span){code.data, code.length});
    if (!problem && (module.functions.count != 1 || !module.instructions.count))
        problem = "it holds no instruction";
    ptx_module_close(&module);
    return !problem || fail(p, "the replacement is not PTX: %s", problem);
}

static bool make_rule(struct parser *p)
{
    p->line = p->settings.items[0].line;
    if (++p->rule_count > RULE_LIMIT)
        return fail(p, "there are more than the limit of %d rules", RULE_LIMIT);
    struct ptx_rule *rule = arena_new(p->arena, struct ptx_rule, 1);
    if (!rule)
        return fail(p, "out of memory");

    AUTO_TEXT struct text replacement = {0};
    list_for_each (setting, p->settings) {
        struct span key = setting->key;
        if (span_is(key, "each"))
            continue;
        p->line = setting->line;
        const char *value = expand(p, setting->value, span_is(key, "replace") ? rule : NULL);
        if (!value || !(span_is(key, "match")     ? read_match(p, rule, value)
                        : span_is(key, "reg")     ? read_register(p, rule, setting->name, value)
                        : span_is(key, "replace") ? read_replacement(p, &replacement, value)
                                                  : read_condition(p, rule, key, value)))
            return false;
    }
    p->line = p->settings.items[0].line;
    if (!replacement.length)
        return fail(p, "the rule has no 'replace'");
    if (!(rule->replacement = arena_strdup(p->arena, replacement.data)))
        return fail(p, "out of memory");
    *p->next_rule = rule;
    p->next_rule = &rule->next;
    return true;
}

/* One rule for every choice of values, among the `each` lines from `first` on. */
static bool make_rules(struct parser *p, size_t first, unsigned depth)
{
    while (first < p->settings.count && !span_is(p->settings.items[first].key, "each"))
        first++;
    if (first == p->settings.count)
        return make_rule(p);

    struct setting *variable = &p->settings.items[first];
    p->line = variable->line;
    if (depth == VARIABLE_LIMIT)
        return fail(p, "a rule has more than the limit of %d 'each' lines", VARIABLE_LIMIT);
    if (find_variable(p, span_of(variable->name)) != variable)
        return fail(p, "'%s' is named twice", variable->name);
    if (strpbrk(variable->value, "$;") || !variable->value[strspn(variable->value, WORD_SEPARATORS)])
        return fail(p, "the values of 'each' must be plain words");
    for_each_word (value, variable->value, WORD_SEPARATORS) {
        variable->chosen = value.start;
        if (!make_rules(p, first + 1, depth + 1))
            return false;
    }
    return true;
}

static bool close_rule(struct parser *p)
{
    unsigned line = p->line;
    bool is_right = !p->settings.count || make_rules(p, 0, 0);
    p->settings.count = 0;
    p->line = line;
    return is_right;
}

static bool read_rule_line(struct parser *p, struct span key, struct span name, struct span value)
{
    static const char *const KEYS[] = {"match", "each", "reg", "from", "feeds", "with", "replace"};
    bool is_known = false, takes_name = span_is(key, "each") || span_is(key, "reg");
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        is_known |= span_is(key, KEYS[i]);
    if (!is_known)
        return fail(p, "unknown key '%.*s'", SPAN_ARGS(key));
    if (takes_name ? !is_word(name) : name.length > 0)
        return fail(p, "expected '%.*s%s = ...'", SPAN_ARGS(key), takes_name ? " NAME" : "");
    if (!value.length)
        return fail(p, "'%.*s' has no value", SPAN_ARGS(key));
    if (!span_is(key, "match") && !p->settings.count)
        return fail(p, "a rule must start with 'match'");
    if (span_is(key, "match") && !close_rule(p))
        return false;
    if (p->settings.count == LINE_LIMIT)
        return fail(p, "a rule has more than the limit of %d lines", LINE_LIMIT);

    struct setting setting = {key, arena_strndup(p->arena, name.start, name.length),
                              arena_strndup(p->arena, value.start, value.length), NULL, p->line};
    return (setting.name && setting.value && list_push(p->settings, setting)) || fail(p, "out of memory");
}

static bool read_line(struct parser *p, struct span line)
{
    struct span key, value;
    if (!line.length || *line.start == '#')
        return true;
    if (!split_setting(line, &key, &value))
        return fail(p, "expected 'key = value'");
    if (span_is(key, "summary"))
        return (p->rules->summary = arena_strndup(p->arena, value.start, value.length)) ||
               fail(p, "out of memory");

    const char *comment = memchr(value.start, '#', value.length);
    if (comment)
        value = span_trim((struct span){value.start, (size_t)(comment - value.start)});
    if (span_is(key, "format"))
        return check_format(value, p->reporter, p->path, p->line);
    if (span_is(key, "changes-results"))
        return span_to_bool(value, &p->rules->changes_results) ||
               fail(p, "changes-results must be yes or no");

    struct span first = {key.start, strcspn(key.start, " \t=")};
    return read_rule_line(
        p, first, span_trim((struct span){key.start + first.length, key.length - first.length}), value);
}

const struct ptx_rules *ptx_rules_parse(struct arena *arena, const char *path, const char *text,
                                        struct reporter *reporter)
{
    struct parser p = {arena, path, reporter, .rules = arena_new(arena, struct ptx_rules, 1)};
    if (!p.rules) {
        report(reporter, path, 1, "out of memory");
        return NULL;
    }
    p.next_rule = &p.rules->first;
    bool is_right = true;
    do {
        p.line++;
        is_right = read_line(&p, next_line(&text));
    } while (is_right && *text);
    is_right = is_right && close_rule(&p) && (p.rules->first || fail(&p, "the file holds no rule"));
    list_free(p.settings);
    return is_right ? p.rules : NULL;
}
