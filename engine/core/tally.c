#include "engine/core/tally.h"

#include "engine/base/file.h"
#include "engine/core/append.h"
#include "engine/core/settings.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEY_LIMIT = 512,
    SLOT_MASK = 0xffff,
};

static struct tally *shared;

void add_tally_path(struct text *path, const char *journal)
{
    char host[256] = "";
    gethostname(host, sizeof(host) - 1);
    text_printf(path, "%s.%s.tally", journal, host);
}

static void map_tally(void)
{
    AUTO_TEXT struct text path = {0};
    add_tally_path(&path, process_settings()->journal);
    struct write_guard guard;
    write_guard_begin(&guard);
    int descriptor = path.failed ? -1 : open(path.data, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && status.st_size == sizeof(*shared)) {
        void *memory = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        shared = memory == MAP_FAILED ? NULL : memory;
    }
    if (descriptor >= 0)
        close(descriptor);
    write_guard_end(&guard);
}

static bool has_tally(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (process_settings()->journal)
        pthread_once(&once, map_tally);
    return shared;
}

bool tally_repeats(uint64_t key, uint32_t *slot)
{
    /* Each is a key's upper bits and its slot. Two threads that race for a key just write it twice. */
    static _Atomic uint64_t known[KEY_LIMIT];
    for (size_t i = 0; i < KEY_LIMIT / 8 && has_tally(); i++) {
        _Atomic uint64_t *place = &known[(key + i) % KEY_LIMIT];
        uint64_t found = *place;
        if (found && (found | SLOT_MASK) == (key | SLOT_MASK)) {
            atomic_fetch_add_explicit(&shared->repeats[found & SLOT_MASK], 1, memory_order_relaxed);
            return true;
        }
        if (found)
            continue;
        uint32_t next = shared->last_slot < TALLY_SLOTS ? ++shared->last_slot : TALLY_SLOTS;
        if (next < TALLY_SLOTS &&
            atomic_compare_exchange_strong(place, &found, (key & ~(uint64_t)SLOT_MASK) | next))
            *slot = next;
        break;
    }
    return false;
}

void tally_save_sample(struct span code, struct text *path)
{
    if (!has_tally() || shared->samples >= SAMPLE_LIMIT || code.length > SAMPLE_SIZE_LIMIT)
        return;
    text_printf(path, "%s.%u.sample", process_settings()->journal, shared->samples++);
    struct write_guard guard;
    write_guard_begin(&guard);
    if (path->failed || put_file(path->data, code.start, code.length) != 0)
        text_free(path);
    write_guard_end(&guard);
}
