#include "cli/verify/variants/variant.h"

#include "cli/common/cli.h"
#include "cli/probe_file/numbers.h"
#include "cli/verify/analysis/compare.h"
#include "cli/verify/analysis/layout.h"

#include <math.h>

static const char RELAXED[] = "-cl-fast-relaxed-math -cl-unsafe-math-optimizations -cl-finite-math-only "
                              "-cl-no-signed-zeros -cl-no-signed-zeroes -cl-denorms-are-zero";
static const char OTHER_STANDARD[] = "-cl-mad-enable -cl-single-precision-constant -cl-opt-disable "
                                     "-cl-fp32-correctly-rounded-divide-sqrt -cl-uniform-work-group-size";

static const char REVERSED_IDS[] =
    "SPVMEND_OWN size_t spvmend_local(uint d) { return get_local_size(d) - 1 - get_local_id(d); }\n"
    "SPVMEND_OWN size_t spvmend_group(uint d) { return get_num_groups(d) - 1 - get_group_id(d); }\n"
    "SPVMEND_OWN size_t spvmend_global(uint d) { return 2 * get_global_offset(d) + get_global_size(d) - 1 - "
    "get_global_id(d); }\n"
    "#undef get_local_id\n#undef get_group_id\n#undef get_global_id\n"
    "#undef get_local_linear_id\n#undef get_global_linear_id\n"
    "#define get_local_id spvmend_local\n#define get_group_id spvmend_group\n#define get_global_id "
    "spvmend_global\n"
    "#define SPVMEND_LINEAR(id, size) (id(0) + size(0) * (id(1) + size(1) * id(2)))\n"
    "#define SPVMEND_FROM_0(d) (get_global_id(d) - get_global_offset(d))\n"
    "#define get_local_linear_id() SPVMEND_LINEAR(get_local_id, get_local_size)\n"
    "#define get_global_linear_id() SPVMEND_LINEAR(SPVMEND_FROM_0, get_global_size)\n";

static const char FULL_FENCES[] =
    "SPVMEND_OWN void spvmend_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }\n"
    "#undef barrier\n#define barrier(fences) spvmend_barrier()\n";

/* Oclgrind's own stops its search for uninitialised values. */
static const char PLAIN_SINCOS[] =
    "#define sincos(a, out) ({ __typeof__(a) spvmend_a = (a); *(out) = cos(spvmend_a); sin(spvmend_a); })\n";

static bool changes_source(const struct variant *variant)
{
    return variant->strict_bits || variant->is_reversed || variant->subgroup_size || variant->has_full_fences;
}

static struct span take_option(const char **cursor)
{
    const char *start = *cursor + strspn(*cursor, " \t\r\n"), *end = start;
    for (bool is_quoted = false; *end && (is_quoted || !strchr(" \t\r\n", *end)); end++)
        is_quoted ^= *end == '"';
    *cursor = end;
    return (struct span){start, (size_t)(end - start)};
}

static bool is_among(struct span option, const char *list)
{
    for_each_word (word, list, " ")
        if (span_equal(word, option))
            return true;
    return false;
}

static bool has_relaxed_option(const char *options)
{
    for (struct span option; options && (option = take_option(&options)).length;)
        if (is_among(option, RELAXED))
            return true;
    return false;
}

bool has_relaxed_math(const struct build *build)
{
    bool has_one = has_relaxed_option(build->options);
    for (size_t i = 0; i < build->unit_count; i++)
        has_one |= has_relaxed_option(build->units[i].options);
    return has_one;
}

static bool keeps_option(struct span option, const struct variant *variant, enum audience audience)
{
    if (is_among(option, RELAXED) || is_among(option, "-cl-mad-enable"))
        return !variant->strict_bits && audience != FOR_OCLGRIND;
    if (is_among(option, "-Werror"))
        return false;
    return audience == FOR_ITS_DRIVER || *option.start != '-' || is_among(option, OTHER_STANDARD) ||
           (option.length > 1 && strchr("DIU", option.start[1])) || has_prefix(option.start, "-cl-std=") ||
           is_among(option, "-include");
}

static const char *vary_options(struct arena *arena, const char *options, const struct variant *variant,
                                enum audience audience, bool is_for_link, bool is_source)
{
    AUTO_TEXT struct text kept = {0};
    if (audience == FOR_ITS_DRIVER && !changes_source(variant))
        return options;
    for (struct span option; options && (option = take_option(&options)).length;) {
        if (audience >= FOR_OTHER_STANDARD && is_among(option, "-cl-std=CL3.0"))
            option = span_of("-cl-std=CL2.0");
        else if (audience == FOR_OTHER_STANDARD && is_among(option, "-cl-std=CL2.0"))
            option = span_of("-cl-std=CL3.0");
        if (keeps_option(option, variant, audience))
            text_printf(&kept, "%.*s ", SPAN_ARGS(option));
    }
    if (!is_for_link && variant->strict_bits && !variant->loose_division)
        text_add(&kept, "-cl-fp32-correctly-rounded-divide-sqrt ");
    if (!is_for_link && is_source && audience != FOR_ITS_DRIVER)
        text_add(&kept, audience == FOR_OCLGRIND ? "-cl-opt-disable -cl-kernel-arg-info -Werror=return-type"
                                                 : "-cl-kernel-arg-info");
    need_memory(!kept.failed);
    return arena_strdup(arena, text_string(&kept));
}

static struct span vary_code(struct arena *arena, struct span code, const char *options,
                             const struct variant *variant, enum audience audience)
{
    AUTO_TEXT struct text text = {0};
    if (is_spirv(code) && variant->strict_bits)
        add_strict_module(&text, code, variant);
    if (!is_spirv(code) && (changes_source(variant) || audience == FOR_OCLGRIND)) {
        text_add(&text, "#if __OPENCL_C_VERSION__ >= 120\n#define SPVMEND_OWN static\n#else\n#define "
                        "SPVMEND_OWN\n#endif\n");
        text_add(&text, variant->is_reversed ? REVERSED_IDS : "");
        text_add(&text, variant->has_full_fences ? FULL_FENCES : "");
        text_add(&text, audience == FOR_OCLGRIND && !variant->strict_bits ? PLAIN_SINCOS : "");
        if (variant->subgroup_size)
            text_printf(&text,
                        "#define __kernel __attribute__((intel_reqd_sub_group_size(%u))) __kernel\n#define "
                        "kernel __kernel\n",
                        variant->subgroup_size);
        const char *start = skip_byte_order_mark(code.start, code.length);
        code = (struct span){start, code.length - (size_t)(start - code.start)};
        if (variant->strict_bits)
            add_strict_source(&text, code, options, variant);
        else
            text_printf(&text, "#line 1\n%.*s", SPAN_ARGS(code));
    }
    need_memory(!text.failed);
    return text.length ? (struct span){arena_copy(arena, text.data, text.length + 1), text.length} : code;
}

static const struct build *vary_build(struct arena *arena, const struct build *build,
                                      const struct variant *variant, enum audience audience)
{
    struct build *varied = arena_copy(arena, build, sizeof(*build));
    struct unit *units = arena_new(arena, struct unit, build->unit_count);
    need_memory(!arena->failed);
    for (size_t i = 0; i < build->unit_count; i++) {
        const struct unit *unit = &build->units[i];
        units[i].code = vary_code(arena, unit->code, build->is_linked ? unit->options : build->options,
                                  variant, audience);
        if (build->is_linked)
            units[i].options =
                vary_options(arena, unit->options, variant, audience, false, !is_spirv(unit->code));
    }
    varied->units = units;
    varied->options = vary_options(arena, build->options, variant, audience, build->is_linked,
                                   !is_spirv(build->units[0].code));
    return varied;
}

static void choose_local_size(struct launch *launch, uint64_t limit)
{
    for (uint32_t i = 0; i < launch->dimensions; i++) {
        for (launch->local[i] = limit; launch->global[i] % launch->local[i];)
            launch->local[i]--;
        limit /= launch->local[i];
    }
}

static const struct buffer *shaken_buffers(struct arena *arena, const struct launch *launch,
                                           const struct traits *traits)
{
    struct buffer *buffers = arena_copy(arena, launch->buffers, launch->buffer_count * sizeof(*buffers));
    for (size_t i = 0; buffers && i < launch->buffer_count; i++)
        buffers[i].bytes.start = arena_copy(arena, buffers[i].bytes.start, buffers[i].bytes.length + 1);
    need_memory(!arena->failed);
    for (struct stretch stretch = {0}; buffers && next_stretch(launch, traits, &stretch);) {
        char *bytes = (char *)buffers[stretch.buffer].bytes.start;
        for (size_t at = stretch.start, size; at < stretch.end; at += size) {
            double value = value_at(&stretch, at, &size) == LAYOUT_FLOAT ? float_at(bytes + at, size) : 0;
            /* Whole numbers may be counts or indices. */
            if (isfinite(value) && value != trunc(value))
                put_float(bytes + at, size,
                          value + float_spacing(value, size) * (hash_bytes(0, &at, sizeof(at)) & 1 ? 2 : -2));
        }
    }
    return buffers;
}

struct launch vary_launch(struct arena *arena, const struct launch *launch, const struct traits *traits,
                          const struct variant *variant, enum audience audience)
{
    struct launch varied = *launch;
    varied.build = vary_build(arena, launch->build, variant, audience);
    if (variant->local_size && !launch->local[0])
        choose_local_size(&varied, variant->local_size);
    if (variant->is_shaken)
        varied.buffers = shaken_buffers(arena, launch, traits);
    need_memory(!arena->failed);
    return varied;
}
