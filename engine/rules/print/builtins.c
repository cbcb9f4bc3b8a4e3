#include "engine/rules/print/builtins.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* A bit for each of C_SCALARS, and for each of C_SIZES. */
enum {
    SIGNED_INT8 = 0x1,
    UNSIGNED_INT8 = 0x2,
    NARROW = 0xf,
    INT32 = 0x30,
    INTS = 0xff,
    SIGNED_INT32 = 0x10,
    FLOAT32 = 0x200,
    FLOAT64 = 0x400,
    FLOATS = 0x700,
    NUMBERS = INTS | FLOATS,

    SCALAR = 0x1,
    VECTORS = 0x3e,
    SIZES = SCALAR | VECTORS,
    SIZE_3 = 0x4,
    SIZE_4 = 0x8,
    UP_TO_4 = 0xf,
    EVEN_VECTORS = 0x3a,
};

/* A name is "function" or "function=instruction". Several instructions, with '/' between them, are for
 * signed, unsigned and float types. Without one, it is the instruction of the same name, or with s_ or u_
 * before it. In the function's name, '#' is the vector size and '$' a rounding mode.
 *
 * A form is the result, a colon and the instruction's operands, in letters:
 *   g  the type            c  its component         s  the same, widened to a vector    o  another size of it
 *   u  unsigned, as wide   m  signed, as wide       w  twice as wide                    r  a comparison's
 * result i  ints                I  one int, widened      b  an int that is a bool            k  a uint z
 * size_t              v  void P  pointer to g        Q  pointer to i          L, S  to c, to load or store H,
 * K  the same, to half and those that the function does not take: W, G  work-group or subgroup scope 0, 1, 2
 * a group operation          #, $  as in the name */
static const struct family {
    const char *names, *forms;
    uint16_t types;
    uint8_t sizes;
    const char *guard;
} FAMILIES[] = {
#define WORK_GROUPS                                                                           \
    "__OPENCL_C_VERSION__ >= 200 && (defined(__opencl_c_work_group_collective_functions) || " \
    "defined(__NV_CL_C_VERSION))"
#define SUBGROUPS \
    "(defined(cl_khr_subgroups) || defined(cl_intel_subgroups) || defined(__opencl_c_subgroups))"
#define MORE_SUBGROUPS "defined(cl_khr_subgroup_extended_types)"
#define FOLDS(prefix)                                                                                \
    prefix "_add=GroupIAdd/GroupIAdd/GroupFAdd " prefix "_min=GroupSMin/GroupUMin/GroupFMin " prefix \
           "_max=GroupSMax/GroupUMax/GroupFMax"
    {"acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 exp10 "
     "expm1 "
     "fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma "
     "trunc "
     "degrees radians sign",
     "g:g", FLOATS, SIZES, NULL},
    {"atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder", "g:gg", FLOATS,
     SIZES, NULL},
    {"fma mad", "g:ggg", FLOATS, SIZES, NULL},
    {"fmax fmin", "g:gg g:gs", FLOATS, SIZES, NULL},
    {"fract modf sincos", "g:gP", FLOATS, SIZES, NULL},
    {"frexp lgamma_r", "g:gQ", FLOATS, SIZES, NULL},
    {"remquo", "g:ggQ", FLOATS, SIZES, NULL},
    {"ldexp", "g:gi g:gI", FLOATS, SIZES, NULL},
    {"pown rootn", "g:gi", FLOATS, SIZES, NULL},
    {"ilogb", "i:g", FLOATS, SIZES, NULL},
    {"nan", "g:u", FLOATS, SIZES, NULL},
    {"half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin "
     "half_sqrt "
     "half_tan native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 "
     "native_recip "
     "native_rsqrt native_sin native_sqrt native_tan",
     "g:g", FLOAT32, SIZES, NULL},
    {"half_divide half_powr native_divide native_powr", "g:gg", FLOAT32, SIZES, NULL},

    {"max=s_max/u_max/fmax_common min=s_min/u_min/fmin_common", "g:gg g:gs", NUMBERS, SIZES, NULL},
    {"clamp=s_clamp/u_clamp/fclamp", "g:ggg g:gss", NUMBERS, SIZES, NULL},
    {"mix", "g:ggg g:ggs", FLOATS, SIZES, NULL},
    {"step", "g:gg g:sg", FLOATS, SIZES, NULL},
    {"smoothstep", "g:ggg g:ssg", FLOATS, SIZES, NULL},

    {"abs", "u:g", INTS, SIZES, NULL},
    {"abs_diff", "u:gg", INTS, SIZES, NULL},
    {"clz", "g:g", INTS, SIZES, NULL},
    {"popcount", "g:g", INTS, SIZES, "__OPENCL_C_VERSION__ >= 120"},
    {"ctz", "g:g", INTS, SIZES, "__OPENCL_C_VERSION__ >= 200"},
    {"add_sat hadd mul_hi rhadd rotate sub_sat", "g:gg", INTS, SIZES, NULL},
    {"mad_hi mad_sat", "g:ggg", INTS, SIZES, NULL},
    {"mul24", "g:gg", INT32, SIZES, NULL},
    {"mad24", "g:ggg", INT32, SIZES, NULL},
    {"upsample", "w:gu", NARROW | INT32, SIZES, NULL},

    {"cross", "g:gg", FLOATS, SIZE_3 | SIZE_4, NULL},
    {"dot=", "c:gg", FLOATS, SCALAR, NULL},
    {"dot", "c:gg", FLOATS, UP_TO_4 &VECTORS, NULL},
    {"dot=", "I:gg I:gu", SIGNED_INT8, SIZE_4, "defined(__opencl_c_integer_dot_product_input_4x8bit)"},
    {"dot=", "k:gg I:gm", UNSIGNED_INT8, SIZE_4, "defined(__opencl_c_integer_dot_product_input_4x8bit)"},
    {"distance", "c:gg", FLOATS, UP_TO_4, NULL},
    {"length", "c:g", FLOATS, UP_TO_4, NULL},
    {"normalize", "g:g", FLOATS, UP_TO_4, NULL},
    {"fast_distance", "c:gg", FLOAT32, UP_TO_4, NULL},
    {"fast_length", "c:g", FLOAT32, UP_TO_4, NULL},
    {"fast_normalize", "g:g", FLOAT32, UP_TO_4, NULL},

    {"isfinite isinf isnan isnormal signbit=SignBitSet", "r:g", FLOATS, SIZES, NULL},
    {"isequal=FOrdEqual isnotequal=FUnordNotEqual isgreater=FOrdGreaterThan "
     "isgreaterequal=FOrdGreaterThanEqual "
     "isless=FOrdLessThan islessequal=FOrdLessThanEqual islessgreater=FOrdNotEqual isordered=Ordered "
     "isunordered=Unordered",
     "r:gg", FLOATS, SIZES, NULL},
    {"bitselect", "g:ggg", NUMBERS, SIZES, NULL},
    {"select", "g:ggm g:ggu", NUMBERS, SIZES, NULL},
    {"shuffle", "g:ou", NUMBERS, EVEN_VECTORS, NULL},
    {"shuffle2", "g:oou", NUMBERS, EVEN_VECTORS, NULL},

    {"vload#=vloadn", "g:zL#", NUMBERS, VECTORS, NULL},
    {"vstore#=vstoren", "v:gzS", NUMBERS, VECTORS, NULL},
    {"vload_half", "g:zH", FLOAT32, SCALAR, NULL},
    {"vload_half#=vload_halfn vloada_half#=vloada_halfn", "g:zH#", FLOAT32, VECTORS, NULL},
    {"vstore_half", "v:gzK", FLOAT32 | FLOAT64, SCALAR, NULL},
    {"vstore_half$=vstore_half_r", "v:gzK$", FLOAT32 | FLOAT64, SCALAR, NULL},
    {"vstore_half#=vstore_halfn vstorea_half#=vstorea_halfn", "v:gzK", FLOAT32 | FLOAT64, VECTORS, NULL},
    {"vstore_half#$=vstore_halfn_r vstorea_half#$=vstorea_halfn_r", "v:gzK$", FLOAT32 | FLOAT64, VECTORS,
     NULL},

    {"work_group_all=GroupAll work_group_any=GroupAny", "b:Wb", SIGNED_INT32, SCALAR, WORK_GROUPS},
    {FOLDS("work_group_reduce"), "g:W0g", NUMBERS & ~NARROW, SCALAR, WORK_GROUPS},
    {FOLDS("work_group_scan_inclusive"), "g:W1g", NUMBERS & ~NARROW, SCALAR, WORK_GROUPS},
    {FOLDS("work_group_scan_exclusive"), "g:W2g", NUMBERS & ~NARROW, SCALAR, WORK_GROUPS},
    {"work_group_broadcast=GroupBroadcast", "g:Wgz", NUMBERS & ~NARROW, SCALAR, WORK_GROUPS},
    {"work_group_broadcast=", "g:gzz g:gzzz", NUMBERS & ~NARROW, SCALAR, WORK_GROUPS},
    {"sub_group_all=GroupAll sub_group_any=GroupAny", "b:Gb", SIGNED_INT32, SCALAR, SUBGROUPS},
    {FOLDS("sub_group_reduce"), "g:G0g", NUMBERS & ~NARROW, SCALAR, SUBGROUPS},
    {FOLDS("sub_group_reduce"), "g:G0g", NARROW, SCALAR, MORE_SUBGROUPS},
    {FOLDS("sub_group_scan_inclusive"), "g:G1g", NUMBERS & ~NARROW, SCALAR, SUBGROUPS},
    {FOLDS("sub_group_scan_inclusive"), "g:G1g", NARROW, SCALAR, MORE_SUBGROUPS},
    {FOLDS("sub_group_scan_exclusive"), "g:G2g", NUMBERS & ~NARROW, SCALAR, SUBGROUPS},
    {FOLDS("sub_group_scan_exclusive"), "g:G2g", NARROW, SCALAR, MORE_SUBGROUPS},
    {"sub_group_broadcast=GroupBroadcast", "g:Ggk", NUMBERS & ~NARROW, SCALAR, SUBGROUPS},
    {"sub_group_broadcast=GroupBroadcast", "g:Ggk", NARROW, SCALAR, MORE_SUBGROUPS},
    {"sub_group_broadcast=GroupBroadcast", "g:Ggk", NUMBERS, VECTORS, MORE_SUBGROUPS},

    /* The stand-ins. */
    {"fmod=FRem", "g:gg", FLOATS, SIZES, NULL},
    {"popcount=BitCount", "g:g", INTS, SIZES, "__OPENCL_C_VERSION__ >= 120"},
};

enum {
    STAND_IN_FAMILIES = 2,
    FUNCTION_LIMIT = 256,
};

static struct function {
    const struct family *family;
    struct span name;
    const struct spv_op_info *ops[3]; /* for signed, unsigned and float types */
} functions[FUNCTION_LIMIT];
static size_t function_count;

static const struct spv_op_info *find_op(struct span name, const char *prefix)
{
    char prefixed[48];
    snprintf(prefixed, sizeof(prefixed), "%s%.*s", prefix, SPAN_ARGS(name));
    const struct spv_op_info *op = spv_op_by_name(SPV_SET_OPENCL, name);
    op = op ? op : spv_op_by_name(SPV_SET_OPENCL, span_of(prefixed));
    return op ? op : spv_op_by_name(SPV_SET_CORE, name);
}

static void list_functions(void)
{
    for (const struct family *family = FAMILIES; family < FAMILIES + COUNT_OF(FAMILIES); family++) {
        for_each_word (word, function_count < FUNCTION_LIMIT ? family->names : NULL, " ") {
            struct function *function = &functions[function_count++];
            *function = (struct function){family, {word.start, strcspn(word.start, "= ")}, {NULL}};
            struct span op = function->name;
            for (size_t i = 0; i < COUNT_OF(function->ops); i++) {
                const char *next = op.start + op.length;
                if (*next == '=' || *next == '/')
                    op = (struct span){next + 1, strcspn(next + 1, "/ ")};
                function->ops[i] = op.length ? find_op(op, i ? "u_" : "s_") : NULL;
            }
        }
    }
}

/* What picks one overload of a function. */
struct choice {
    struct spv_shape type;
    uint8_t other_lanes;
    int rounding;
    uint32_t storage_class;
};

static struct spv_shape integers(unsigned bits, unsigned lanes, bool is_signed)
{
    return (struct spv_shape){SPV_INT, (uint8_t)bits, (uint8_t)lanes, is_signed};
}

static struct spv_shape shape_for(char letter, const struct choice *choice)
{
    struct spv_shape type = choice->type;
    if (strchr("um", letter))
        return integers(type.bits, type.lanes, letter == 'm');
    if (strchr("iQIb", letter))
        return integers(32, strchr("iQ", letter) ? type.lanes : 1, true);
    if (strchr("kWGz", letter))
        return integers(letter == 'z' ? 64 : 32, 1, false);
    if (letter == 'r')
        return integers(type.lanes > 1 ? type.bits : 32, type.lanes, true);
    if (strchr("HK", letter))
        return (struct spv_shape){SPV_FLOAT, 16, 1, false};
    type.bits = (uint8_t)(letter == 'w' ? 2 * type.bits : type.bits);
    type.lanes = strchr("csLS", letter) ? 1 : letter == 'o' ? choice->other_lanes : type.lanes;
    return letter == 'v' ? (struct spv_shape){0} : type;
}

static struct overload_operand operand_for(char letter, const struct choice *choice)
{
    struct spv_shape shape = shape_for(letter, choice);
    struct overload_operand operand = {
        .type = {shape, strchr("PQLSHK", letter), strchr("LH", letter), letter == 'z', choice->storage_class},
        .shape = shape,
        .is_output = strchr("PQ", letter),
    };
    if (strchr("sI", letter))
        operand.shape.lanes = choice->type.lanes;
    if (strchr("rb", letter))
        operand.shape = (struct spv_shape){SPV_BOOL, 1, shape.lanes, false};
    if (strchr("WG", letter)) {
        operand.kind = GIVEN_AS_CONSTANT;
        operand.value = letter == 'W' ? SpvScopeWorkgroup : SpvScopeSubgroup;
    } else if (strchr("012#$", letter)) {
        operand.kind = GIVEN_AS_LITERAL;
        operand.value = (uint32_t)(letter == '#'   ? shape.lanes
                                   : letter == '$' ? choice->rounding
                                                   : letter - '0');
    }
    return operand;
}

static bool has_any(struct span form, const char *letters)
{
    return strcspn(form.start, letters) < form.length;
}

static void visit_form(const struct overload_search *search, struct overload *overload, struct span form,
                       struct choice choice)
{
    static const uint32_t SPACES[] = {SpvStorageClassCrossWorkgroup, SpvStorageClassWorkgroup,
                                      SpvStorageClassFunction, SpvStorageClassGeneric,
                                      SpvStorageClassUniformConstant};
    size_t spaces = has_any(form, "LH") ? 5 : has_any(form, "PQSK") ? 4 : 1;
    for (size_t space = 0; space < spaces; space++) {
        choice.storage_class = SPACES[space];
        for (choice.other_lanes = has_any(form, "o") ? 2 : 16; choice.other_lanes <= 16;
             choice.other_lanes *= 2) {
            overload->result = operand_for(form.start[0], &choice);
            overload->operand_count = (unsigned)form.length - 2;
            for (unsigned i = 0; i < overload->operand_count; i++)
                overload->operands[i] = operand_for(form.start[i + 2], &choice);
            search->visit(search->context, overload);
        }
    }
}

static void visit_size(const struct overload_search *search, const struct function *function, uint8_t lanes,
                       int rounding)
{
    struct overload overload = {.guard = function->family->guard, .rounding = NO_ROUNDING};
    size_t stem = strcspn(function->name.start, "#$= ");
    snprintf(overload.name, sizeof(overload.name), "%.*s%.0u%s", (int)stem, function->name.start,
             has_any(function->name, "#") ? lanes : 0u,
             rounding == NO_ROUNDING ? "" : ROUNDING_SUFFIXES[rounding]);
    if (search->wants_name && !search->wants_name(search->context, overload.name))
        return;
    for (size_t i = 0; i < C_SCALAR_COUNT; i++) {
        struct choice choice = {.type = C_SCALARS[i], .rounding = rounding};
        choice.type.lanes = lanes;
        overload.op = function->ops[choice.type.kind == SPV_FLOAT ? 2 : !choice.type.is_signed];
        for_each_word (form, function->family->types >> i & 1 ? function->family->forms : NULL, " ")
            if (lanes > 1 || !has_any(form, "sI"))
                visit_form(search, &overload, form, choice);
    }
}

static bool is_wanted(const struct overload_search *search, const struct function *function)
{
    if (!search->has_stand_ins && function->family >= FAMILIES + COUNT_OF(FAMILIES) - STAND_IN_FAMILIES)
        return false;
    for (size_t i = 0; search->wants_op && i < COUNT_OF(function->ops); i++)
        if (function->ops[i] && search->wants_op(search->context, function->ops[i]))
            return true;
    return !search->wants_op;
}

void functions_for_each(const struct overload_search *search)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_functions);
    for (const struct function *function = functions; function < functions + function_count; function++) {
        bool rounds = has_any(function->name, "$");
        for (size_t size = is_wanted(search, function) ? 0 : C_SIZE_COUNT; size < C_SIZE_COUNT; size++)
            for (int mode = 0; function->family->sizes >> size & 1 && mode < (rounds ? 4 : 1); mode++)
                visit_size(search, function, C_SIZES[size], rounds ? mode : NO_ROUNDING);
    }
}
