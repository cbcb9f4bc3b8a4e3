/* What a hunt leaves in its folder, and the bug report that is made from that. */
#include "cli/common/cli.h"
#include "cli/common/listing.h"
#include "cli/fixes/entries.h"
#include "cli/hunt/state.h"
#include "cli/report/folder.h"
#include "cli/report/markdown.h"
#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/record.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    LABEL_LIMIT = 1000,
    LABELS_REPORTED = 8,
    NAME_LIMIT = 48,
    RECORDS_LIMIT = 256 * 1024 * 1024,
};

static const char RECORDS[] = "report.dat";

static void save(const struct hunt *hunt, const char *name, struct span content)
{
    const char *path = format("%s/%s", hunt->folder, name);
    int error = put_file(path, content.start, content.length);
    if (error)
        die("cannot write %s: %s", path, strerror(error));
}

static void remove_files(const char *folder, const char *pattern)
{
    struct strings files = list_files(folder, pattern);
    list_for_each (file, files)
        unlink(*file);
    list_free(files);
}

void prepare_folder(const struct hunt *hunt)
{
    const char *folder = hunt->folder;
    bool is_ours = access(format("%s/findings.json", folder), F_OK) == 0;
    if (!is_ours && access(format("%s/fix.db", folder), F_OK) == 0)
        die_of_usage("%s has a fix.db that no hunt wrote; choose another folder", folder);
    int error = make_folders(format("%s/probes", folder));
    if (error || (access(folder, W_OK) != 0 && (error = errno)))
        die_of_usage("cannot write into %s: %s", folder, strerror(error));
}

static const char *probe_name(size_t number, const char *family)
{
    char *name = format("hunt-%02zu-%.*s", number, NAME_LIMIT, family);
    for (char *c = name; *c; c++)
        *c = (char)(is_identifier_char(*c) ? ascii_lower(*c) : '-');
    return name;
}

static const char *probe_path(const struct hunt_finding *finding)
{
    return format("probes/%s.%s", finding->name,
                  route_of(finding->first->stream->target) == ROUTE_SOURCE ? "cl" : "spvasm");
}

/* A line for each test, but for repeats. Returns how many tests there are. */
static size_t add_labels(const struct hunt *hunt, const struct hunt_finding *finding, struct text *labels)
{
    size_t count = 0, shown = 0;
    text_add(labels, "\n");
    list_for_each (suspect, hunt->suspects) {
        count += (*suspect)->finding == finding;
        if ((*suspect)->finding == finding && shown < LABEL_LIMIT &&
            !strstr(text_string(labels), format("\n%s\n", (*suspect)->label))) {
            text_printf(labels, "%s\n", (*suspect)->label);
            shown++;
        }
    }
    return count;
}

static void add_device(struct text *json, const struct target *target)
{
    json_open(json, "device", "{");
    device_to_json(&target->found->device, json);
    text_add(json, "}");
    json_string(json, "route", route_word(target));
}

static void add_finding(struct hunt *hunt, const struct hunt_finding *finding, struct text *json,
                        struct text *records)
{
    const struct stream *stream = finding->first->stream;
    const char *summary = summary_of(&hunt->arena, finding->label, finding->symptom);
    AUTO_TEXT struct text labels = {0};
    size_t count = add_labels(hunt, finding, &labels);
    json_open(json, NULL, "{");
    json_string(json, "id", finding->name);
    add_device(json, stream->target);
    json_string(json, "kind", KIND_NAMES[stream->deck.kind]);
    json_string(json, "symptom", symptom_word(finding->symptom));
    json_string(json, "summary", summary);
    json_string(json, "example", finding->example);
    json_string(json, "probe", probe_path(finding));
    json_bool(json, "reduced", finding->state == FINDING_REDUCED);
    finding->cure ? json_string(json, "cure", finding->cure) : json_literal(json, "cure", "null");
    json_words(json, "known", text_string(&finding->known), WORD_SEPARATORS);
    json_number(json, "wrong", (int64_t)count);
    json_words(json, "tests", text_string(&labels), "\n");
    text_add(json, "}");

    device_to_record(&stream->target->found->device, records);
    record_add(records, "summary", summary);
    record_add(records, "example", finding->example);
    record_add(records, "probe", probe_path(finding));
    record_add(records, "text", finding->probe);
    record_add(records, "cure", finding->cure ? finding->cure : "");
    record_add(records, "rule", finding->rule ? finding->rule : "");
    record_add(records, "tests", text_string(&labels));
    record_end(records);
}

/* One entry for each cure and device, with the probes of all that it cures. */
static void add_entry(struct hunt *hunt, const struct hunt_finding *finding, struct text *database)
{
    AUTO_TEXT struct text probes = {0};
    list_for_each (other, hunt->findings) {
        if ((*other)->state == FINDING_GONE || !(*other)->cure ||
            strcmp((*other)->entry.id, finding->entry.id) != 0)
            continue;
        if (!probes.length && *other != finding)
            return;
        text_join(&probes, " ", (*other)->name);
    }
    struct quirk entry = finding->entry;
    entry.values[KEY_SUMMARY] = summary_of(&hunt->arena, finding->label, finding->symptom);
    entry.values[KEY_PROBE] = text_string(&probes);
    text_add(database, "\n");
    quirk_add_text(&entry, database);
    if (finding->rule)
        save(hunt, format("%s.rule", finding->patch), span_of(finding->rule));
}

static void save_coverage(const struct hunt *hunt)
{
    AUTO_TEXT struct text json = {0};
    json_open(&json, NULL, "[");
    list_for_each (stream, hunt->streams) {
        json_open(&json, NULL, "{");
        add_device(&json, stream->target);
        json_string(&json, "kind", KIND_NAMES[stream->deck.kind]);
        json_number(&json, "tests", (int64_t)stream->tried);
        json_number(&json, "values", (int64_t)stream->values);
        json_number(&json, "wrong", (int64_t)stream->wrong);
        json_number(&json, "unsteady", (int64_t)stream->unsteady);
        json_number(&json, "left_out", (int64_t)stream->untried);
        json_number(&json, "cpu_ms", (int64_t)(1000 * stream->cpu_seconds));
        if (deck_size(&stream->deck)) {
            json_number(&json, "overloads", (int64_t)stream->deck.overloads.count);
            json_number(&json, "overloads_reached", (int64_t)overloads_reached(stream));
            json_words(&json, "not_reached", families_not_reached(stream), WORD_SEPARATORS);
        }
        text_add(&json, "}");
    }
    text_add(&json, "]\n");
    save(hunt, "coverage.json", keep(&json));
}

void save_findings(struct hunt *hunt)
{
    AUTO_TEXT struct text json = {0}, records = {0}, database = {0};
    remove_files(hunt->folder, "{probes/hunt-[0-9][0-9]*,hide-????????.rule}");
    size_t number = 0;
    list_for_each (finding, hunt->findings)
        if ((*finding)->state != FINDING_GONE)
            (*finding)->name = probe_name(++number, (*finding)->family);

    json_open(&json, NULL, "[");
    record_add_number(&records, "format", DATA_FORMAT);
    record_add_number(&records, "seed", hunt->seed);
    record_end(&records);
    add_database_header(&database);
    list_for_each (finding, hunt->findings) {
        if ((*finding)->state == FINDING_GONE)
            continue;
        save(hunt, probe_path(*finding), span_of((*finding)->probe));
        add_finding(hunt, *finding, &json, &records);
        if ((*finding)->cure)
            add_entry(hunt, *finding, &database);
    }
    text_add(&json, "]\n");
    save(hunt, "findings.json", keep(&json));
    save(hunt, "fix.db", keep(&database));
    save(hunt, RECORDS, keep(&records));
    save_coverage(hunt);
}

static void report_finding(const char *record)
{
    const char *probe = record_get(record, "probe"), *cure = record_get(record, "cure"),
               *rule = record_get(record, "rule");
    printf("\n### %s\n\nSeen: %s.\n\n", markdown_plain(record_get(record, "summary")),
           markdown_plain(record_get(record, "example")));
    markdown_code(has_suffix(probe, ".cl") ? "c" : "", record_get(record, "text"));
    printf("\nThat is %s. %s\n", markdown_plain(probe),
           *cure ? format("It is right with the %s.", markdown_plain(cure)) : "No workaround is known.");
    if (*rule) {
        puts("");
        markdown_code("", rule);
    }
    size_t count = 0;
    for_each_word (label, record_get(record, "tests"), "\n")
        if (++count <= LABELS_REPORTED)
            printf("%s- %s\n", count == 1 ? "\nTests that went wrong in the same way:\n\n" : "",
                   markdown_plain(format("%.*s", SPAN_ARGS(label))));
    if (count > LABELS_REPORTED)
        printf("- and %zu more\n", count - LABELS_REPORTED);
}

void report_findings(const char *folder)
{
    AUTO_TEXT struct text records = {0};
    const char *path = format("%s/%s", folder, RECORDS);
    int error = read_file(path, RECORDS_LIMIT, &records);
    size_t offset = 0;
    const char *record = record_next(&records, &offset);
    if (error || !record || record_get_number(record, "format") > DATA_FORMAT)
        die("cannot read %s: %s", path,
            error    ? strerror(error)
            : record ? "a later spvmend wrote it"
                     : "it is damaged");
    if (offset == records.length)
        die("the hunt in %s found nothing, so there is nothing to report", folder);
    printf("# Wrong results in generated kernels\n\n"
           "`spvmend hunt --seed %s` wrote these programs; they hold none of the user's code or data. Each "
           "has one buffer, "
           "which starts as `input` and must end as `right`, and runs as `groups` work-groups of `items` (1 "
           "unless stated). "
           "In `right`, `?` is any value and `LOW..HIGH` is the range that the specification allows. "
           "`spvmend probe FILE` runs one.\n",
           markdown_plain(record_get(record, "seed")));
    for (struct device shown = {0}; (record = record_next(&records, &offset));) {
        struct device device = device_from_record(record);
        if (!device_equal(&device, &shown)) {
            puts("");
            markdown_device(&device);
        }
        shown = device;
        report_finding(record);
    }
}
