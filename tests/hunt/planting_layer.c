/* An OpenCL layer that plants a fault in OpenCL C, as PLANTED_FAULT says:
 *
 *     NAME TYPE    the built-in is wrong in its first component, when its first argument has this type
 *     NAME crash   a program that calls it crashes the driver; or hangs it, with `hang`, or fails to build,
 * with `refuse`
 */
#include "engine/base/words.h"
#include "tests/support/test_layer/layer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One line, so that the program's own line numbers move little. */
static const char WRAPPER[] =
    "#define PLANTED(f, a, ...) ({ __typeof__(f(a, ##__VA_ARGS__)) r_ = f(a, ##__VA_ARGS__); "
    "if (__builtin_types_compatible_p(__typeof__(a), PLANTED_TYPE)) "
    "((private uchar *)&r_)[sizeof(r_) / vec_step(r_) - 1] ^= 0x20; r_; })\n";

static void plant(struct text *changed, const char *source, struct span name, struct span how)
{
    for (const char *c = source; *c; c++) {
        bool is_call = (c == source || !is_identifier_char(c[-1])) &&
                       strncmp(c, name.start, name.length) == 0 && c[name.length] == '(';
        if (is_call && span_is(how, "crash"))
            abort();
        while (is_call && span_is(how, "hang"))
            pause();
        if (is_call)
            text_printf(changed, "PLANTED(%.*s, ", SPAN_ARGS(name));
        else
            text_add_bytes(changed, c, 1);
        c += is_call ? name.length : 0;
    }
}

static cl_program create_with_source(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status)
{
    const char *fault = getenv("PLANTED_FAULT");
    struct span name = next_word(&fault, " "), how = next_word(&fault, " ");
    AUTO_TEXT struct text source = {0}, changed = {0};
    for (cl_uint i = 0; i < count; i++)
        text_add_bytes(&source, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    text_printf(&changed, "#define PLANTED_TYPE %.*s\n%s", SPAN_ARGS(how), WRAPPER);
    plant(&changed, text_string(&source), name, how);
    return next->clCreateProgramWithSource(context, 1, &(const char *){text_string(&changed)}, NULL, status);
}

const cl_icd_dispatch TEST_LAYER = {.clCreateProgramWithSource = create_with_source};
