#include "cli/verify/rows.h"

#include "cli/common/cli.h"
#include "cli/run/tellings.h"
#include "engine/base/json.h"
#include "engine/base/record.h"

#include <inttypes.h>
#include <string.h>

enum {
    NAME_WIDTH_LIMIT = 44,
    /* Past this many rows, the table leaves the harmless ones to verdicts.json. */
    SHORT_TABLE = 12,
};

struct kernel_row *row_of(struct kernel_rows *rows, const char *kernel, uint64_t name_hash)
{
    list_for_each (row, *rows)
        if (row->name_hash == name_hash)
            return row;
    struct kernel_row row = {format("%s", kernel), name_hash, .obstacle = "", .ruling = RULING_COUNT};
    row.reason = row.example = row.device = row.reference = row.cure = "";
    need_memory(list_push(*rows, row));
    return &rows->items[rows->count - 1];
}

const char *describe_example(struct trial *trial, const struct judgement *judgement)
{
    const struct example *example = judgement->comparison.examples;
    const struct launch_result *found = replay(trial, trial->suspect, judgement->symptom.variant);
    if (!judgement->comparison.example_count)
        return found->ending >= LAUNCH_CRASHED   ? format("it %s", found->message)
               : found->ending == LAUNCH_REFUSED ? "it does not build"
                                                 : "";
    const char *place = example->argument < trial->saved.launch.argument_count
                            ? format("argument %zu[%" PRId64 "]", example->argument, example->index)
                            : format("byte %zu behind a pointer", example->offset);
    return format("%s is %s, not %s", place, example_value(example, found),
                  example_value(example, replay(trial, judgement->reference, judgement->symptom.variant)));
}

void row_add_judgement(struct kernel_row *row, struct trial *trial, const struct judgement *judgement)
{
    bool is_launch = !is_only_a_build(&trial->saved.launch);
    row->saved += is_launch;
    row->compared += is_launch && judgement->ruling != RULING_SKIPPED;
    row->differing += is_launch && judgement->ruling < RULING_SKIPPED;
    if (judgement->ruling >= row->ruling)
        return;
    row->ruling = judgement->ruling;
    row->reason = judgement->reason;
    row->example = describe_example(trial, judgement);
    row->device = device_title(trial->suspect->device);
    row->reference = judgement->reference ? device_title(judgement->reference->device) : "";
    row->cure = judgement->cure ? cure_names(judgement->cure) : "";
    row->number = trial->saved.number;
    row->values = judgement->comparison.values;
    row->differing_values = judgement->comparison.likeness == LIKE_FAR ? judgement->comparison.far
                                                                       : judgement->comparison.differing;
}

void row_add_skipped(struct kernel_row *row, const char *reason)
{
    if (row->ruling <= RULING_SKIPPED)
        return;
    row->ruling = RULING_SKIPPED;
    row->reason = reason;
    row->example = "";
    row->values = row->differing_values = 0;
}

static int compare_rows(const void *a, const void *b)
{
    const struct kernel_row *first = a, *second = b;
    return first->ruling != second->ruling ? (int)first->ruling - (int)second->ruling
                                           : strcmp(first->kernel, second->kernel);
}

void rows_add_index(struct kernel_rows *rows, const struct folder *folder)
{
    size_t offset = 0;
    record_next(&folder->index, &offset);
    for (const char *record; (record = record_next(&folder->index, &offset));) {
        struct kernel_row *row =
            row_of(rows, record_get(record, "kernel"), record_get_number(record, "name_hash"));
        const char *obstacle = record_get(record, "obstacle");
        row->launches += record_get_number(record, "launches");
        row->obstacle = *obstacle ? obstacle : row->obstacle;
        if (!record_get_number(record, "saved") || row->ruling == RULING_COUNT)
            row_add_skipped(row, *obstacle ? obstacle : "its saved launches are missing or damaged");
    }
    list_for_each (row, *rows)
        row->launches = row->launches < row->saved ? row->saved : row->launches;
    if (rows->count)
        qsort(rows->items, rows->count, sizeof(*rows->items), compare_rows);
}

/* SYCL names a kernel after a type, whose own name comes last. */
static const char *short_name(const struct kernel_row *row)
{
    struct span name = span_of(kernel_list(row->kernel));
    span_take_prefix(&name, "typeinfo name for ");
    size_t cut = name.length > NAME_WIDTH_LIMIT ? name.length - NAME_WIDTH_LIMIT + strlen("...") : 0;
    char *shown = format("%s%s", cut ? "..." : "", name.start + cut);
    make_one_line(shown);
    return shown;
}

static void print_row(const struct kernel_row *row, int width, FILE *stream)
{
    const char *launches = format("%" PRIu64 " of %" PRIu64, row->compared, row->launches);
    const char *values =
        row->differing_values ? format("%" PRIu64 " of %" PRIu64, row->differing_values, row->values) : "";
    const char *line = format("%-*s  %-13s  %-12s  %-16s  %s", width, short_name(row),
                              ruling_name(row->ruling), launches, values, row->example);
    fprintf(stream, "%.*s\n", SPAN_ARGS(span_trim(span_of(line))));
    if (row->ruling <= RULING_SKIPPED)
        fprintf(stream, "    %s\n", row->reason);
    if (*row->obstacle && strcmp(row->obstacle, row->reason) != 0)
        fprintf(stream, "    a launch was skipped: %s\n", row->obstacle);
}

void rows_print(const struct kernel_rows *rows, FILE *stream)
{
    size_t counts[RULING_COUNT] = {0}, shown = 0;
    uint64_t launches = 0, compared = 0;
    int width = (int)strlen("kernel");
    list_for_each (row, *rows) {
        counts[row->ruling]++;
        launches += row->launches;
        compared += row->compared;
        if (rows->count > SHORT_TABLE && row->ruling > RULING_SKIPPED)
            continue;
        shown++;
        width = (int)strlen(short_name(row)) > width ? (int)strlen(short_name(row)) : width;
    }
    if (shown)
        fprintf(stream, "%-*s  %-13s  %-12s  %-16s  example\n", width, "kernel", "verdict", "launches",
                "values differ");
    for (size_t i = 0; i < shown; i++)
        print_row(&rows->items[i], width, stream);

    AUTO_TEXT struct text totals = {0};
    for (enum ruling ruling = 0; ruling < RULING_COUNT; ruling++)
        if (counts[ruling])
            text_join(&totals, ", ", format("%zu %s", counts[ruling], ruling_name(ruling)));
    fprintf(stream, "%s%zu kernel%s: %s.\nCompared %" PRIu64 " of %" PRIu64 " launch%s.%s\n",
            shown ? "\n" : "", rows->count, plural(rows->count), text_string(&totals), compared, launches,
            launches == 1 ? "" : "es", compared < launches ? " That proves nothing of the rest." : "");
}

void rows_add_json(const struct kernel_rows *rows, struct text *json)
{
    json_open(json, NULL, "[");
    list_for_each (row, *rows) {
        json_open(json, NULL, "{");
        json_string(json, "kernel", row->kernel);
        json_string(json, "verdict", ruling_name(row->ruling));
        json_string(json, "reason", row->reason);
        json_number(json, "launches", (int64_t)row->launches);
        json_number(json, "saved", (int64_t)row->saved);
        json_number(json, "compared", (int64_t)row->compared);
        json_number(json, "differing", (int64_t)row->differing);
        json_string(json, "not_saved", row->obstacle);
        json_number(json, "launch", (int64_t)row->number);
        json_number(json, "values", (int64_t)row->values);
        json_number(json, "differing_values", (int64_t)row->differing_values);
        json_string(json, "example", row->example);
        json_string(json, "device", row->device);
        json_string(json, "reference", row->reference);
        json_string(json, "cure", row->cure);
        text_add(json, "}");
    }
    text_add(json, "]\n");
}
