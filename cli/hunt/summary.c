/* What a hunt tells at its end: what it covered, and what it found. */
#include "cli/common/cli.h"
#include "cli/hunt/state.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    NAMES_SHOWN = 6
};

static uint64_t tests_of_an_overload(const struct stream *stream)
{
    return deck_size(&stream->deck) / stream->deck.overloads.count;
}

uint64_t overloads_reached(const struct stream *stream)
{
    uint64_t tests = stream->dealt < stream->first_untried ? stream->dealt : stream->first_untried;
    uint64_t reached = tests / tests_of_an_overload(stream);
    return reached < stream->deck.overloads.count ? reached : stream->deck.overloads.count;
}

const char *families_not_reached(const struct stream *stream)
{
    AUTO_TEXT struct text reached = {0}, others = {0};
    uint64_t count = overloads_reached(stream);
    for (uint64_t i = 0; i < stream->deck.family_count && count < stream->deck.family_count; i++) {
        AUTO_ARENA struct arena arena = {0};
        const char *family = deck_deal(&stream->deck, &arena, i * tests_of_an_overload(stream)).family;
        if (!words_contain(text_string(&reached), family))
            words_add_once(i < count ? &reached : &others, family);
    }
    return keep(&others).start;
}

static void print_stream(const struct stream *stream)
{
    printf("    %-12s %8" PRIu64 " tests, %5" PRIu64 " wrong", KIND_NAMES[stream->deck.kind], stream->tried,
           stream->wrong);
    if (stream->unsteady)
        printf(" (%" PRIu64 " only once)", stream->unsteady);
    if (stream->untried)
        printf(", %" PRIu64 " left out", stream->untried);
    size_t count = 0;
    if (deck_size(&stream->deck)) {
        printf("; %" PRIu64 " of %zu overloads", overloads_reached(stream), stream->deck.overloads.count);
        for_each_word (name, families_not_reached(stream), WORD_SEPARATORS)
            if (++count <= NAMES_SHOWN)
                printf("%s%.*s", count == 1 ? "; not reached: " : ", ", SPAN_ARGS(name));
    }
    puts(count > NAMES_SHOWN ? format(" and %zu more", count - NAMES_SHOWN) : "");
}

static void print_finding(const struct hunt *hunt, const struct hunt_finding *finding)
{
    AUTO_ARENA struct arena arena = {0};
    printf("  %s: %s\n      %s\n", finding->name, summary_of(&arena, finding->label, finding->symptom),
           finding->example);
    if (finding->cure)
        printf("      cure: %s%s%s\n", finding->cure,
               finding->known.length ? "; quirks that are off and cure it: " : "",
               text_string(&finding->known));
    else if (!hunt->only_counts)
        printf("      %s\n", finding->state != FINDING_REDUCED ? "no time was left to reduce it"
                             : finding->has_untried_cures      ? "no time was left to try every cure"
                                                               : "no cure is known");
}

void print_hunt_summary(const struct hunt *hunt)
{
    uint64_t tests = 0;
    size_t cured = 0, count = count_findings(hunt);
    list_for_each (target, hunt->targets) {
        printf("%s, %s:\n", device_title(&target->found->device),
               route_of(target) == ROUTE_SOURCE ? "OpenCL C" : "SPIR-V");
        list_for_each (stream, hunt->streams) {
            if (stream->target == target)
                print_stream(stream);
            tests += stream->target == target ? stream->tried : 0;
        }
        list_for_each (finding, hunt->findings) {
            if ((*finding)->state == FINDING_GONE || (*finding)->first->stream->target != target)
                continue;
            print_finding(hunt, *finding);
            cured += (*finding)->cure != NULL;
        }
        puts("");
    }
    printf("%" PRIu64 " tests in %.0f s (%.0f a second), with --seed %" PRIu64 ": ", tests,
           seconds_now() - hunt->start, hunt->search_seconds > 0 ? (double)tests / hunt->search_seconds : 0,
           hunt->seed);
    if (!count) {
        puts("no finding.");
        return;
    }
    printf("%zu finding%s, %zu with a cure.\nThe probes are in %s/probes, and `spvmend report %s` writes the "
           "bug report.\n",
           count, plural(count), cured, hunt->folder, hunt->folder);
    if (cured)
        printf("To use the cures: spvmend run --db %s/fix.db -- PROGRAM\n", hunt->folder);
}
