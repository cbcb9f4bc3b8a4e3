/* Reads the typedefs and structs at a program's file scope. A type that it cannot follow is unknown. */
#include "cli/verify/analysis/layout.h"

// NOLINTBEGIN(misc-no-recursion): types and expressions nest, up to a limit
enum {
    DEPTH_LIMIT = 32
};

struct named_type {
    struct span name;
    bool is_tag;
    struct type type;
};

struct parser {
    struct arena *arena;
    const struct token *at, *end;
    LIST(struct named_type) names;
    unsigned depth;
};

struct attributes {
    bool is_packed;
    size_t alignment, lanes;
};

static const struct type UNKNOWN = {NULL, 1};

static bool sees(const struct parser *p, const char *text)
{
    return p->at < p->end && token_is(p->at, text);
}

static bool takes(struct parser *p, const char *text)
{
    return sees(p, text) && p->at++;
}

static bool sees_one_of(const struct parser *p, const char *words)
{
    for_each_word (word, words, " ")
        if (p->at < p->end && span_equal(p->at->text, word))
            return true;
    return false;
}

/* Sums and products of numbers, from `at` to `end`. 0 for anything else. */
static uint64_t evaluate(const struct token *at, const struct token *end, unsigned depth)
{
    uint64_t sum = 0, product = 1;
    for (char sign = '*'; at < end && depth < DEPTH_LIMIT; sign = *at++->text.start) {
        const struct token *after = token_is(at, "(") ? tokens_after_group(at, end) : at + 1;
        uint64_t value = at->kind == TOKEN_NUMBER ? strtoull(at->text.start, NULL, 0)
                                                  : evaluate(at + 1, after - 1, depth + 1);
        if (!value || !strchr("+-*/", sign))
            return 0;
        sum += sign == '+' || sign == '-' ? product : 0;
        product = sign == '*'   ? product * value
                  : sign == '/' ? product / value
                  : sign == '+' ? value
                                : -value;
        if ((at = after) == end)
            return sum + product;
    }
    return 0;
}

static void skip_qualifiers(struct parser *p, struct attributes *attributes)
{
    while (sees_one_of(
        p, "const volatile restrict __restrict global __global constant __constant __attribute__")) {
        if (!token_is(p->at++, "__attribute__") || !sees(p, "("))
            continue;
        for (const struct token *end = tokens_after_group(p->at, p->end); p->at < end; p->at++) {
            attributes->is_packed |= sees_one_of(p, "packed __packed__");
            size_t *number = sees_one_of(p, "aligned __aligned__") ? &attributes->alignment
                             : sees(p, "ext_vector_type")          ? &attributes->lanes
                                                                   : NULL;
            if (number && p->at + 1 < end)
                *number = evaluate(p->at + 1, tokens_after_group(p->at + 1, end), 0);
        }
    }
}

static struct type look_up(const struct parser *p, struct span name, bool is_tag)
{
    for (size_t i = p->names.count; i-- > 0;)
        if (p->names.items[i].is_tag == is_tag && span_equal(p->names.items[i].name, name))
            return p->names.items[i].type;
    return UNKNOWN;
}

static struct type built_in_type(struct parser *p, struct span name, bool is_unsigned)
{
    static const struct {
        const char *name;
        char kind;
        size_t size;
    } SCALARS[] = {
        {"char", LAYOUT_SIGNED, 1},     {"uchar", LAYOUT_UNSIGNED, 1}, {"short", LAYOUT_SIGNED, 2},
        {"ushort", LAYOUT_UNSIGNED, 2}, {"int", LAYOUT_SIGNED, 4},     {"uint", LAYOUT_UNSIGNED, 4},
        {"long", LAYOUT_SIGNED, 8},     {"ulong", LAYOUT_UNSIGNED, 8}, {"half", LAYOUT_FLOAT, 2},
        {"float", LAYOUT_FLOAT, 4},     {"double", LAYOUT_FLOAT, 8},   {"size_t", LAYOUT_UNSIGNED, 8},
        {"bool", LAYOUT_UNSIGNED, 1},
    };
    span_take_prefix(&name, "atomic_");
    for (size_t i = 0; i < COUNT_OF(SCALARS); i++) {
        struct span rest = name;
        uint32_t lanes = 1;
        if (span_take_prefix(&rest, SCALARS[i].name) && (!rest.length || span_to_number(rest, &lanes)))
            return scalar_type(p->arena, (char)(is_unsigned ? LAYOUT_UNSIGNED : SCALARS[i].kind),
                               SCALARS[i].size, lanes);
    }
    return UNKNOWN;
}

static struct type take_declarator(struct parser *p, struct type type, struct span *name)
{
    struct attributes attributes = {0};
    for (skip_qualifiers(p, &attributes); takes(p, "*"); skip_qualifiers(p, &attributes))
        type = scalar_type(p->arena, LAYOUT_UNSIGNED, sizeof(uint64_t), 1);
    *name = p->at < p->end && p->at->kind == TOKEN_NAME ? p->at++->text : span_of("");
    while (sees(p, "[")) {
        const struct token *first = p->at + 1;
        p->at = tokens_after_group(p->at, p->end);
        uint64_t count = evaluate(first, p->at - 1, 0);
        type = count ? array_type(p->arena, type, count) : UNKNOWN;
    }
    skip_qualifiers(p, &attributes);
    if (attributes.lanes && type.layout)
        type = scalar_type(p->arena, *type.layout, strlen(type.layout), attributes.lanes);
    if (attributes.is_packed || attributes.alignment > type.alignment)
        type.alignment = attributes.alignment ? attributes.alignment : 1;
    return type;
}

static struct type take_type(struct parser *p);

static struct type take_members(struct parser *p, bool is_packed)
{
    struct type whole = {"", 1};
    while (whole.layout && p->at < p->end && !sees(p, "}")) {
        struct type base = take_type(p);
        do {
            struct type member = take_declarator(p, base, &(struct span){0});
            member.alignment = is_packed ? 1 : member.alignment;
            whole = with_member(p->arena, whole, member);
        } while (takes(p, ","));
        whole = takes(p, ";") ? whole : UNKNOWN;
    }
    return whole;
}

static struct type take_tagged_type(struct parser *p)
{
    bool is_struct = sees(p, "struct"), is_enum = sees(p, "enum");
    struct attributes attributes = {0};
    p->at++;
    skip_qualifiers(p, &attributes);
    struct span tag = p->at < p->end && p->at->kind == TOKEN_NAME ? p->at++->text : span_of("");
    struct type type = is_enum ? scalar_type(p->arena, LAYOUT_SIGNED, 4, 1) : look_up(p, tag, true);
    if (!sees(p, "{"))
        return type;
    const struct token *members = p->at + 1;
    p->at = tokens_after_group(p->at, p->end);
    skip_qualifiers(p, &attributes);
    const struct token *after = p->at;
    type = is_enum ? type : UNKNOWN;
    if (is_struct && p->depth < DEPTH_LIMIT) {
        p->at = members;
        p->depth++;
        type = take_members(p, attributes.is_packed);
        p->depth--;
        type = padded_type(p->arena, type,
                           attributes.alignment > type.alignment ? attributes.alignment : type.alignment);
        p->at = after;
    }
    /* A typedef of the tag may have come first. */
    for (size_t i = 0; i < p->names.count; i++)
        if (!p->names.items[i].type.layout && span_equal(p->names.items[i].name, tag))
            p->names.items[i].type = type;
    p->arena->failed |= tag.length && !list_push(p->names, (struct named_type){tag, true, type});
    return type;
}

static struct type take_type(struct parser *p)
{
    skip_qualifiers(p, &(struct attributes){0});
    if (sees_one_of(p, "struct union enum"))
        return take_tagged_type(p);
    bool is_unsigned = takes(p, "unsigned");
    if ((is_unsigned || takes(p, "signed")) && !sees_one_of(p, "char short int long"))
        return built_in_type(p, span_of("int"), is_unsigned);
    if (p->at == p->end || p->at->kind != TOKEN_NAME)
        return UNKNOWN;
    struct span name = p->at++->text;
    takes(p, "int");
    struct type type = look_up(p, name, false);
    return type.layout ? type : built_in_type(p, name, is_unsigned);
}
// NOLINTEND(misc-no-recursion)

static void read_declarations(struct parser *p)
{
    while (p->at < p->end) {
        if (takes(p, "typedef")) {
            struct type base = take_type(p);
            do {
                struct named_type named = {0};
                named.type = take_declarator(p, base, &named.name);
                p->arena->failed |= !list_push(p->names, named);
            } while (takes(p, ","));
        } else if (sees(p, "struct")) {
            take_type(p);
        } else {
            p->at = token_nesting(p->at) > 0 ? tokens_after_group(p->at, p->end) : p->at + 1;
        }
    }
}

const char *layout_of_source_type(struct arena *arena, const struct survey *survey, struct span type)
{
    struct tokens code = {0}, spelled = {0};
    list_for_each (token, survey->code)
        arena->failed |= !token->is_unlikely && !list_push(code, *token);
    struct parser p = {arena, code.items, .end = code.items + code.count};
    read_declarations(&p);

    arena->failed |= !tokens_read(&spelled, arena, type, 0);
    p.at = spelled.items;
    p.end = spelled.items + spelled.count - (spelled.count > 0);
    struct type pointee = take_declarator(&p, take_type(&p), &(struct span){0});
    list_free(p.names);
    list_free(code);
    list_free(spelled);
    return layout_of_pointee(pointee);
}
