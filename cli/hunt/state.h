/* All that one hunt knows. */
#pragma once

#include "cli/hunt/trial/trial.h"
#include "cli/launch/client.h"
#include "engine/quirks/quirk.h"

/* A device, by one route. */
struct target {
    const struct found_device *found;
    struct abilities abilities;
    double least_seconds; /* of CPU time, for the simplest kernel */
};

/* The endless row of one kind's tests for one target. */
struct stream {
    const struct target *target;
    struct deck deck;
    uint64_t dealt, batch;
    uint64_t tried, wrong, untried, unsteady, values;
    uint64_t first_untried; /* all before it were tried; UINT64_MAX if none was left out */
    double cpu_seconds, share_used;
};

/* A test that went wrong. */
struct suspect {
    struct stream *stream;
    uint64_t number, batch_first, batch_count;
    struct judgement judgement;
    const char *family, *label, *parts;
    struct hunt_finding *finding; /* NULL until it is explained */
    bool is_unsteady;             /* it would not go wrong again */
};

/* Suspects that seem to have one cause. */
struct hunt_finding {
    struct suspect *first;
    enum {
        FINDING_WAITS,
        FINDING_IN_HAND,
        FINDING_REDUCED,
        FINDING_UNREDUCED,
        FINDING_GONE, /* into another, or for good */
    } state;
    enum symptom symptom;
    const char *family, *label, *parts, *example;
    struct text overloads; /* the parts of its suspects that are single built-ins */
    const char *probe;     /* the file's text */
    const char *rules;     /* see add_hiding_rules */

    const char *name;   /* of the probe */
    const char *cure;   /* NULL if none is known */
    struct quirk entry; /* for fix.db */
    const char *rule;   /* the text of the new rule that the cure is, or NULL */
    const char *patch;  /* the cure's, or NULL */
    struct text known;  /* ids of quirks whose fix cures it */
    bool has_untried_cures;
};

struct hunt {
    const char *folder, *device;
    uint64_t seed;
    uint32_t seconds;
    bool counts_cpu; /* the seconds are CPU seconds */
    uint32_t tests;  /* for each stream; if not 0, time does not count */
    bool skips_source, skips_spirv;
    bool only_counts; /* neither reduces nor cures */
    struct selection selection;
    size_t jobs;

    struct arena arena;
    LIST(struct target) targets;
    LIST(struct stream) streams;
    LIST(struct suspect *) suspects;
    LIST(struct hunt_finding *) findings;
    double start, cpu_seconds, reducing_seconds, search_seconds;
};

/* survey.c: finds the targets, and opens their streams. */
void open_streams(struct hunt *hunt);
/* A runner that has the user's own choice of fixes, and fills no cache of the user's. */
struct runner_setup hunt_runner_setup(const struct found_device *found);
enum route route_of(const struct target *target);
const char *route_word(const struct target *target);

/* schedule.c: searches and reduces, until the time or the tests are spent. */
void search(struct hunt *hunt);
/* On the hunt's own clock. */
double seconds_spent(const struct hunt *hunt);
/* After that, what is unfinished stays so. */
double last_second(const struct hunt *hunt);
/* The signal that asked us to stop, or 0. */
int hunt_interruption(void);

/* findings.c */
void add_suspect(struct hunt *hunt, struct suspect suspect);
/* Gives the suspects to findings. Returns one that waits to be reduced, if there is one. */
struct hunt_finding *sort_suspects(struct hunt *hunt);
/* After a reduction has renamed it, or has failed. */
void settle_finding(struct hunt *hunt, struct hunt_finding *finding, bool went_wrong_again);
/* Every finding gets a probe, reduced or not. */
void close_findings(struct hunt *hunt);
void merge_findings(struct hunt *hunt, struct hunt_finding *kept, struct hunt_finding *other);
size_t count_findings(const struct hunt *hunt);
const char *symptom_word(enum symptom symptom);
const char *summary_of(struct arena *arena, const char *label, enum symptom symptom);

/* remedies.c */
void try_cures(struct hunt *hunt);

/* save.c: exits if the folder cannot be used. */
void prepare_folder(const struct hunt *hunt);
void save_findings(struct hunt *hunt);
/* summary.c */
void print_hunt_summary(const struct hunt *hunt);
/* The families that a stream has not tried at all, as words. */
const char *families_not_reached(const struct stream *stream);
uint64_t overloads_reached(const struct stream *stream);
