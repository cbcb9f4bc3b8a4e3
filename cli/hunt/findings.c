/* Groups the tests that went wrong by their likely cause, so that only one of each group is reduced. */
#include "cli/common/cli.h"
#include "cli/hunt/state.h"

#include <string.h>

enum {
    PROGRAMS_REDUCED_ANYWAY = 6 /* on each target: programs with the same traits may still differ in cause */
};

static const struct {
    const char *word, *phrase;
} SYMPTOMS[SYMPTOM_COUNT] = {
    [SYMPTOM_REFUSED] = {"refused", "fails to build"},
    [SYMPTOM_CRASH] = {"crash", "crashes the driver"},
    [SYMPTOM_HANG] = {"hang", "hangs the driver"},
    [SYMPTOM_NO_RESULT] = {"no-result", "stores no result"},
    [SYMPTOM_MOSTLY_WRONG] = {"wrong", "is wrong"},
    [SYMPTOM_WRONG] = {"wrong", "is wrong"},
    [SYMPTOM_INEXACT] = {"inexact", "is less exact than it must be"},
    [SYMPTOM_EXTREME] = {"extreme", "is wrong for very large or small operands"},
    [SYMPTOM_ZERO_SIGN] = {"zero-sign", "gives a zero of the wrong sign"},
    [SYMPTOM_INFINITE] = {"infinity", "is wrong for an infinity"},
    [SYMPTOM_NAN] = {"nan", "is wrong for NaN"},
};

const char *symptom_word(enum symptom symptom)
{
    return SYMPTOMS[symptom].word;
}

const char *summary_of(struct arena *arena, const char *label, enum symptom symptom)
{
    return make_text(arena, "%s %s", label, SYMPTOMS[symptom].phrase);
}

void add_suspect(struct hunt *hunt, struct suspect suspect)
{
    struct suspect *kept = allocate(1, sizeof(*kept));
    *kept = suspect;
    need_memory(list_push(hunt->suspects, kept));
    /* By kind and number, whatever the order in which they came. */
    struct suspect **place = &hunt->suspects.items[hunt->suspects.count - 1];
    for (; place > hunt->suspects.items &&
           (place[-1]->stream > kept->stream ||
            (place[-1]->stream == kept->stream && place[-1]->number > kept->number));
         place--)
        *place = place[-1];
    *place = kept;
}

static enum kind kind_of(const struct hunt_finding *finding)
{
    return finding->first->stream->deck.kind;
}

static bool is_live_on(const struct hunt_finding *finding, const struct suspect *suspect)
{
    return finding->state != FINDING_GONE && finding->first->stream->target == suspect->stream->target;
}

static bool has_word(const char *words, struct span wanted)
{
    for_each_word (word, words, WORD_SEPARATORS)
        if (word.length == wanted.length && memcmp(word.start, wanted.start, word.length) == 0)
            return true;
    return false;
}

static bool has_all(const char *words, const char *wanted)
{
    for_each_word (word, wanted, WORD_SEPARATORS)
        if (!has_word(words, word))
            return false;
    return true;
}

/* Only loaded operands meet enough values to tell one symptom of a built-in from another. */
static bool is_same_fault(const struct hunt_finding *finding, enum kind kind, const char *family,
                          const char *parts, enum symptom symptom)
{
    if (strcmp(finding->family, family) != 0 || !are_alike(finding->symptom, symptom))
        return false;
    if (kind == KIND_BUILT_INS && kind_of(finding) == KIND_BUILT_INS)
        return finding->symptom == symptom;
    return kind >= KIND_GROUPS || strcmp(symptom_word(finding->symptom), symptom_word(symptom)) == 0 ||
           has_all(parts, finding->parts);
}

/* Whether the suspect holds all that is left of the finding, or a built-in that is wrong at that width. */
static bool explains(const struct hunt_finding *finding, const struct suspect *suspect)
{
    if (!are_alike(finding->symptom, suspect->judgement.symptom) || finding->state == FINDING_GONE)
        return false;
    if (kind_of(finding) >= KIND_EXPRESSIONS)
        return finding->state == FINDING_REDUCED && has_all(suspect->parts, finding->parts) &&
               (kind_of(finding) == KIND_EXPRESSIONS || suspect->stream->deck.kind == KIND_PROGRAMS);
    /* A program's operations are plain, and it has no constant that a built-in could fold. */
    if (suspect->stream->deck.kind == KIND_PROGRAMS && kind_of(finding) != KIND_GROUPS &&
        finding->symptom > SYMPTOM_MOSTLY_WRONG)
        return false;
    for_each_word (part, finding->overloads.data, WORD_SEPARATORS)
        if (has_word(suspect->parts, part))
            return true;
    return false;
}

static void start_finding(struct hunt *hunt, struct suspect *suspect)
{
    suspect->finding = allocate(1, sizeof(*suspect->finding));
    *suspect->finding = (struct hunt_finding){suspect,
                                              FINDING_WAITS,
                                              suspect->judgement.symptom,
                                              suspect->family,
                                              suspect->label,
                                              suspect->parts,
                                              .example = suspect->judgement.example,
                                              .rules = ""};
    need_memory(list_push(hunt->findings, suspect->finding));
}

/* An expression's or a program's cause is known only after a reduction, so those go one at a time. */
static void sort_suspect(struct hunt *hunt, struct suspect *suspect, bool is_last_chance)
{
    enum kind kind = suspect->stream->deck.kind;
    size_t fellows = 0;
    struct hunt_finding *unreduced = NULL;
    list_for_each (finding, hunt->findings) {
        bool is_fellow = (*finding)->first->stream == suspect->stream && kind >= KIND_EXPRESSIONS;
        fellows += is_fellow;
        if (is_fellow && (*finding)->state <= FINDING_IN_HAND && !is_last_chance)
            return;
        if (is_fellow && (*finding)->state != FINDING_REDUCED && (*finding)->state != FINDING_GONE &&
            are_alike((*finding)->symptom, suspect->judgement.symptom))
            unreduced = *finding;
    }
    bool wants_own = kind == KIND_PROGRAMS && fellows < PROGRAMS_REDUCED_ANYWAY && !is_last_chance;
    list_for_each (finding, hunt->findings) {
        if (!is_live_on(*finding, suspect) || (wants_own && kind_of(*finding) == KIND_PROGRAMS))
            continue;
        if (kind >= KIND_EXPRESSIONS ? explains(*finding, suspect)
                                     : is_same_fault(*finding, kind, suspect->family, suspect->parts,
                                                     suspect->judgement.symptom)) {
            suspect->finding = *finding;
            return;
        }
    }
    if (unreduced && is_last_chance)
        suspect->finding = unreduced;
    else
        start_finding(hunt, suspect);
}

static void sort_all(struct hunt *hunt, bool is_last_chance)
{
    list_for_each (each, hunt->suspects) {
        struct suspect *suspect = *each;
        if (suspect->finding || suspect->is_unsteady)
            continue;
        sort_suspect(hunt, suspect, is_last_chance);
        if (suspect->finding && suspect->stream->deck.kind < KIND_EXPRESSIONS)
            words_add_once(&suspect->finding->overloads, suspect->parts);
    }
}

struct hunt_finding *sort_suspects(struct hunt *hunt)
{
    sort_all(hunt, false);
    list_for_each (finding, hunt->findings)
        if ((*finding)->state == FINDING_WAITS)
            return *finding;
    return NULL;
}

void merge_findings(struct hunt *hunt, struct hunt_finding *kept, struct hunt_finding *other)
{
    other->state = FINDING_GONE;
    list_for_each (suspect, hunt->suspects)
        if ((*suspect)->finding == other)
            (*suspect)->finding = kept;
}

void settle_finding(struct hunt *hunt, struct hunt_finding *finding, bool went_wrong_again)
{
    if (!went_wrong_again) {
        finding->first->is_unsteady = true;
        finding->first->stream->unsteady++;
        merge_findings(hunt, NULL, finding);
        return;
    }
    if (strcmp(finding->family, finding->first->family) == 0 && kind_of(finding) < KIND_EXPRESSIONS)
        return;
    list_for_each (other, hunt->findings) {
        if (*other != finding && is_live_on(*other, finding->first) &&
            strcmp((*other)->family, finding->family) == 0 &&
            are_alike((*other)->symptom, finding->symptom)) {
            merge_findings(hunt, *other, finding);
            return;
        }
    }
}

size_t count_findings(const struct hunt *hunt)
{
    size_t count = 0;
    list_for_each (finding, hunt->findings)
        count += (*finding)->state != FINDING_GONE;
    return count;
}

static void give_whole_test_as_probe(struct hunt_finding *finding)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_TEXT struct text text = {0};
    AUTO_TRIAL struct trial trial;
    const struct deck *deck = &finding->first->stream->deck;
    struct test test = deck_deal(deck, &arena, finding->first->number);
    const struct test *tests[] = {&test};
    trial_make(&trial, deck->abilities, tests, 1, (struct window){0});
    add_probe_text(&text, &trial, summary_of(&arena, finding->label, finding->symptom));
    finding->probe = keep(&text).start;
    finding->state = FINDING_UNREDUCED;
}

static int compare_findings(const void *a, const void *b)
{
    const struct hunt_finding *first = *(struct hunt_finding *const *)a,
                              *second = *(struct hunt_finding *const *)b;
    const struct suspect *x = first->first, *y = second->first;
    if (x->stream->target != y->stream->target)
        return x->stream->target < y->stream->target ? -1 : 1;
    if (first->symptom != second->symptom)
        return first->symptom < second->symptom ? -1 : 1;
    return x->stream != y->stream ? (x->stream < y->stream ? -1 : 1)
                                  : (x->number > y->number) - (x->number < y->number);
}

void close_findings(struct hunt *hunt)
{
    sort_all(hunt, true);
    if (hunt->findings.count)
        qsort(hunt->findings.items, hunt->findings.count, sizeof(struct hunt_finding *), compare_findings);
    list_for_each (finding, hunt->findings)
        if ((*finding)->state != FINDING_GONE && !(*finding)->probe)
            give_whole_test_as_probe(*finding);
}
