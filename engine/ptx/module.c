#include "engine/ptx/module.h"

#include "engine/base/datafile.h"

#include <string.h>

static const char CUT_SHORT[] = "it is cut short";
static const char OUT_OF_MEMORY[] = "memory ran out";

static int nesting_step(const struct ptx_lexer *lexer)
{
    if (lexer->kind != PTX_SIGN)
        return 0;
    char sign = *lexer->token.start;
    return (sign == '(' || sign == '[' || sign == '{') - (sign == ')' || sign == ']' || sign == '}');
}

/* Skips a token, or all that is between a pair of brackets. */
static void skip_group(struct ptx_lexer *lexer)
{
    long depth = 0;
    do {
        depth += nesting_step(lexer);
        lexer->is_cut |= depth > 0 && lexer->kind == PTX_END;
        ptx_advance(lexer);
    } while (depth > 0 && !lexer->is_cut);
}

static bool at_instruction(const struct ptx_lexer *lexer)
{
    return ptx_at_sign(lexer, '@') ||
           (lexer->kind == PTX_NAME && memchr(lexer->token.start, '.', lexer->token.length));
}

/* Some directives have no semicolon. One that we do not know must not swallow the next instruction. */
static void skip_directive(struct ptx_lexer *lexer)
{
    bool ends_with_line = ptx_at(lexer, ".loc") || ptx_at(lexer, ".file");
    for (bool is_initialiser = false;; is_initialiser |= ptx_at_sign(lexer, '=')) {
        skip_group(lexer);
        if (lexer->kind == PTX_END || ptx_at_sign(lexer, ';') || ptx_at_sign(lexer, '}') ||
            (ptx_at_sign(lexer, '{') && !is_initialiser) || (lexer->starts_line && ends_with_line) ||
            at_instruction(lexer))
            return;
    }
}

static uint32_t offset_of_token(const struct ptx_module *module, const struct ptx_lexer *lexer)
{
    return (uint32_t)(lexer->token.start - module->text.start);
}

static const char *read_label_or_instruction(struct ptx_module *module, struct ptx_lexer *lexer)
{
    struct ptx_instruction instruction = {.start = offset_of_token(module, lexer),
                                          .function = (uint32_t)module->functions.count - 1};
    if (ptx_at_sign(lexer, '@')) {
        ptx_advance(lexer);
        if (ptx_at_sign(lexer, '!'))
            ptx_advance(lexer);
        if (lexer->kind != PTX_NAME)
            return "an '@' has no predicate";
        ptx_advance(lexer);
    }
    if (lexer->kind != PTX_NAME)
        return "a statement is neither a directive, a label nor an instruction";
    instruction.opcode = offset_of_token(module, lexer);
    ptx_advance(lexer);
    if (ptx_at_sign(lexer, ':')) {
        ptx_advance(lexer);
        return NULL;
    }
    while (lexer->kind == PTX_DIRECTIVE)
        ptx_advance(lexer);
    instruction.operands = offset_of_token(module, lexer);
    for (; !ptx_at_sign(lexer, ';'); skip_group(lexer))
        if (lexer->kind == PTX_END || nesting_step(lexer) < 0)
            return "an instruction has no ';'";
    instruction.semicolon = offset_of_token(module, lexer);
    return list_push(module->instructions, instruction) ? NULL : OUT_OF_MEMORY;
}

static const char *read_body(struct ptx_module *module, struct ptx_lexer *lexer)
{
    const char *problem = NULL;
    long depth = 0;
    do {
        if (ptx_at_sign(lexer, '{') || ptx_at_sign(lexer, '}') || ptx_at_sign(lexer, ';')) {
            depth += nesting_step(lexer);
            ptx_advance(lexer);
        } else if (lexer->kind == PTX_DIRECTIVE) {
            skip_directive(lexer);
        } else {
            problem = read_label_or_instruction(module, lexer);
        }
    } while (depth && !problem);
    return problem && lexer->kind == PTX_END ? CUT_SHORT : problem;
}

static const char *read_function(struct ptx_module *module, struct ptx_lexer *lexer)
{
    struct ptx_function function = {.header.start = lexer->at, .is_kernel = ptx_at(lexer, ".entry")};
    /* A .pragma may come before the body, and its semicolon ends nothing else. */
    for (bool in_pragma = false; !ptx_at_sign(lexer, '{'); skip_group(lexer)) {
        if (lexer->kind == PTX_END)
            return CUT_SHORT;
        if (ptx_at_sign(lexer, ';') && !in_pragma)
            return NULL;
        in_pragma = ptx_at(lexer, ".pragma") || (in_pragma && !ptx_at_sign(lexer, ';'));
        if (lexer->kind == PTX_NAME && !function.name.length)
            function.name = lexer->token;
    }
    function.header.length = (size_t)(lexer->token.start - function.header.start);
    return list_push(module->functions, function) ? read_body(module, lexer) : OUT_OF_MEMORY;
}

bool ptx_is_text(const void *code, size_t size)
{
    if (!code)
        return false;
    struct ptx_lexer lexer = ptx_lex((struct span){code, size});
    return ptx_at(&lexer, ".version");
}

const char *ptx_module_open(struct ptx_module *module, struct span code)
{
    *module = (struct ptx_module){0};
    if (code.length > PTX_SIZE_LIMIT)
        return "it is larger than the limit of 256 MiB";
    module->text = (struct span){code.start, code.start ? strnlen(code.start, code.length) : 0};
    if (skip_byte_order_mark(module->text.start, module->text.length) != module->text.start)
        return "it starts with a byte-order mark, and PTX must be plain ASCII";
    if (!ptx_is_text(module->text.start, module->text.length))
        return "it does not start with .version";

    struct ptx_lexer lexer = ptx_lex(module->text);
    ptx_advance(&lexer);
    if (lexer.kind != PTX_NUMBER)
        return ".version has no number";
    ptx_advance(&lexer);
    module->after_version = offset_of_token(module, &lexer);

    const char *problem = NULL;
    while (lexer.kind != PTX_END && !problem) {
        if (ptx_at(&lexer, ".entry") || ptx_at(&lexer, ".func"))
            problem = read_function(module, &lexer);
        else if (nesting_step(&lexer) < 0)
            problem = "it closes a bracket that is not open";
        else
            skip_group(&lexer);
    }
    return lexer.is_cut ? CUT_SHORT : problem;
}

void ptx_module_close(struct ptx_module *module)
{
    list_free(module->functions);
    list_free(module->instructions);
}

void ptx_add_kernels(struct span code, struct text *kernels)
{
    struct ptx_module module;
    kernels->failed |= ptx_module_open(&module, code) == OUT_OF_MEMORY;
    list_for_each (function, module.functions)
        if (function->is_kernel && function->name.length)
            text_printf(kernels, "%s%.*s", kernels->length ? " " : "", SPAN_ARGS(function->name));
    ptx_module_close(&module);
}

static struct ptx_lexer lex_between(const struct ptx_module *module, uint32_t start, uint32_t end)
{
    return ptx_lex((struct span){module->text.start + start, end - start});
}

const char *ptx_opcode(const struct ptx_module *module, const struct ptx_instruction *instruction,
                       char buffer[PTX_OPCODE_LIMIT])
{
    size_t length = 0;
    for (struct ptx_lexer lexer = lex_between(module, instruction->opcode, instruction->operands);
         lexer.kind != PTX_END; ptx_advance(&lexer)) {
        if (length + lexer.token.length >= PTX_OPCODE_LIMIT)
            return "";
        memcpy(buffer + length, lexer.token.start, lexer.token.length);
        length += lexer.token.length;
    }
    buffer[length] = '\0';
    return buffer;
}

bool ptx_opcode_matches(const struct ptx_module *module, const struct ptx_instruction *instruction,
                        const char *patterns)
{
    const char *opcode = module->text.start + instruction->opcode;
    char buffer[PTX_OPCODE_LIMIT];
    for_each_word (pattern, patterns, WORD_SEPARATORS)
        if ((*pattern.start == *opcode || *pattern.start == '*') &&
            glob_matches(pattern, ptx_opcode(module, instruction, buffer)))
            return true;
    return false;
}

struct ptx_lexer ptx_lex_operands(const struct ptx_module *module, const struct ptx_instruction *instruction)
{
    return lex_between(module, instruction->operands, instruction->semicolon);
}

struct span ptx_take_operand(struct ptx_lexer *lexer)
{
    struct span operand = {lexer->token.start, 0};
    for (long depth = 0; lexer->kind != PTX_END && (depth > 0 || !ptx_at_sign(lexer, ','));
         ptx_advance(lexer)) {
        depth += nesting_step(lexer);
        operand.length = (size_t)(lexer->at - operand.start);
    }
    ptx_advance(lexer);
    return operand;
}
