/* The tests that hunt deals. A seed, a route and a number make the same test on every machine. */
#pragma once

#include "cli/hunt/code/term.h"
#include "engine/base/list.h"

enum kind {
    KIND_BUILT_INS, /* every overload, with loaded operands */
    KIND_CONSTANTS, /* the same, with constant ones */
    KIND_GROUPS,    /* atomics, and work-group and subgroup functions */
    KIND_EXPRESSIONS,
    KIND_PROGRAMS,
    KIND_COUNT,
};
extern const char *const KIND_NAMES[KIND_COUNT];

/* What one device takes by one route. */
struct abilities {
    enum dialect dialect;
    uint32_t features;
    const char *cl_2;       /* the option that asks for OpenCL C 2.0 or later, or NULL */
    uint32_t subgroup_size; /* that a kernel can ask for, or 0 */
    bool has_loose_floats;  /* the embedded profile's */
};

/* The words of --only, sorted. Empty ones leave nothing out. */
struct selection {
    uint32_t kinds, types, traits;
    const char *names;
};

/* Either a formula, which gets a row of operands for each work-item, or a program. */
struct test {
    const char *family; /* what its fellows at other types and sizes share */
    const char *label;
    const char *parts;    /* words for all that it uses */
    struct kernel kernel; /* a formula's has no body */
    const struct term *formula;
    struct random random; /* for its rows */
    bool is_first_pass;   /* its rows start with the most telling edge values */
    struct span input;    /* a program's buffer */
};

/* A call whose arguments are still to come, or the like for a group function or an atomic. */
struct overload {
    const struct term *term;
    double order;
};

struct deck {
    enum kind kind;
    const struct abilities *abilities;
    const struct selection *selection;
    struct random random;
    LIST(struct overload) overloads; /* for expressions, those that one of their operations must be */
    size_t family_count;             /* the first so many overloads have one of each family */
};

/* False if nothing of this kind suits the route and the selection. */
bool deck_open(struct deck *deck, struct arena *arena);
/* Whether some device could have a built-in or an instruction that this pattern names. */
bool is_built_in_name(const char *pattern);
/* How many tests it takes to try each overload once; 0 for the kinds that have no end. */
uint64_t deck_size(const struct deck *deck);
struct test deck_deal(const struct deck *deck, struct arena *arena, uint64_t number);
/* Fills in the family, the label and the parts. */
void describe_test(struct test *test, struct arena *arena);
/* Only the words for a program's shape, such as "barrier loop". */
const char *trait_words(const struct kernel *kernel, struct arena *arena);

/* What a random program may have. */
enum trait {
    TRAIT_BARRIER,
    TRAIT_LOOP,
    TRAIT_BRANCH,
    TRAIT_BREAK,
    TRAIT_RETURN,
    TRAIT_CALL,
    TRAIT_LOCAL,
    TRAIT_GENERIC,
    TRAIT_PRIVATE,
    TRAIT_WILD,
    TRAIT_CHAIN, /* of else-ifs, which compilers nest */
    TRAIT_FLOATS,
    TRAIT_ATOMIC,
    TRAIT_WORK_GROUP,
    TRAIT_SUBGROUP,
    TRAIT_COUNT,
};
enum {
    SHORTEST_CHAIN = 8,
    LONGEST_CHAIN = 120, /* C promises 127 levels */
};
bool is_chain(const struct action *action);
extern const char *const TRAIT_NAMES[TRAIT_COUNT];
