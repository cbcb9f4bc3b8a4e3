#include "engine/core/events.h"

#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/words.h"
#include "engine/core/settings.h"
#include "engine/core/tally.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    WARNING_LIMIT = 256,
};

static bool is_first_time(const char *message)
{
    static _Atomic uint64_t said[WARNING_LIMIT];
    uint64_t hash = hash_string(0, message) | 1;
    for (size_t i = 0; i < WARNING_LIMIT; i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&said[i], &found, hash))
            return true;
        if (found == hash)
            return false;
    }
    return false;
}

static void print_warning(char *message)
{
    char line[2200];
    if (!is_first_time(message))
        return;
    make_one_line(message);
    snprintf(line, sizeof(line), "spvmend: %s\n", message);
    struct write_guard guard;
    write_guard_begin(&guard);
    write_descriptor(STDERR_FILENO, line, strlen(line));
    write_guard_end(&guard);
}

void warn(const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    print_warning(message);

    AUTO_TEXT struct text event = {0};
    if (event_start(&event, "warning")) {
        record_add(&event, "message", message);
        event_send(&event);
    }
}

void warn_out_of_memory(void)
{
    warn("out of memory: code goes to the driver unmended, so its results may be wrong");
}

bool has_journal(void)
{
    const char *path = process_settings()->journal;
    return path && access(path, W_OK) == 0;
}

bool event_start(struct text *event, const char *kind)
{
    const struct settings *settings = process_settings();
    if (!settings->log && !settings->journal)
        return false;
    record_add(event, "event", kind);
    record_add_number(event, "time", (uint64_t)time(NULL));
    record_add_number(event, "pid", (uint64_t)getpid());
    char host[256] = "";
    gethostname(host, sizeof(host) - 1);
    record_add(event, "host", host);
    record_add(event, "program", settings->program_names[0] ? settings->program_names[0] : "");
    return true;
}

bool event_start_counted(struct text *event, const char *kind, uint64_t key)
{
    const struct settings *settings = process_settings();
    uint32_t slot = 0;
    if (settings->journal && !settings_watch_code(settings) && tally_repeats(key, &slot))
        return false;
    if (slot)
        record_add_number(event, TALLY_FIELD, slot);
    return event_start(event, kind);
}

void event_send(struct text *event)
{
    const struct settings *settings = process_settings();
    record_end(event);
    /* The journal is gone when a program outlives `spvmend run`, or runs on another host. That is no error.
     */
    if (settings->journal)
        append_line(settings->journal, 0, event);
    if (!settings->log)
        return;

    AUTO_TEXT struct text line = {.failed = event->failed};
    json_open(&line, NULL, "{");
    if (!event->failed)
        record_to_json(event->data, &line);
    text_add(&line, "}\n");
    int error = append_line(settings->log, O_CREAT, &line);
    if (error) {
        char message[2048];
        snprintf(message, sizeof(message), "cannot write the log %s: %s", settings->log, strerror(error));
        print_warning(message);
    }
}

void event_loaded(const char *entrance, const void *loader_code)
{
    AUTO_TEXT struct text event = {0};
    Dl_info loader;
    if (!event_start(&event, "loaded"))
        return;
    record_add(&event, "entrance", entrance);
    record_add(&event, "loader", dladdr(loader_code, &loader) && loader.dli_fname ? loader.dli_fname : "");
    event_send(&event);
}

void record_add_hash(struct text *record, const char *name, uint64_t hash)
{
    char digits[17];
    snprintf(digits, sizeof(digits), "%016" PRIx64, hash);
    record_add(record, name, digits);
}
