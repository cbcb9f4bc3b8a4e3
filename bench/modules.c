/* bench-modules walk|optimizer|driver|layer|heap ROUNDS PACK LAYER
 *
 * A pack is modules, each after its size in bytes as one word. For each module this prints the shortest time
 * in nanoseconds, or for "heap" the bytes, and then 1 if the pass said yes. Each round goes through the whole
 * pack, so that a module is as far from the processor's caches as when a program first hands it over. */
#include "bench/modules.h"

#include "bench/clock.h"
#include "engine/base/file.h"
#include "engine/base/list.h"

#include <string.h>

struct sample {
    const uint32_t *code;
    size_t size;
    uint64_t best;
    bool answer;
};

/* The least that any reader does. */
static bool walk(const uint32_t *code, size_t size)
{
    size_t offset = 5, words = size / sizeof(uint32_t);
    while (offset < words)
        offset += code[offset] >> 16;
    return offset == words;
}

static uint64_t measure(bool (*pass)(const uint32_t *, size_t), bool is_heap, struct sample *sample)
{
    if (is_heap)
        heap_watch();
    uint64_t start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    sample->answer = pass(sample->code, sample->size);
    return is_heap ? heap_peak() : nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
}

/* What reading the clock costs. */
static uint64_t clock_time(void)
{
    uint64_t best = UINT64_MAX;
    for (int i = 0; i < 1000; i++) {
        uint64_t value = measure(walk, false, &(struct sample){0});
        best = value < best ? value : best;
    }
    return best;
}

int main(int argc, char **argv)
{
    AUTO_TEXT struct text pack = {0};
    if (argc != 5 || read_file(argv[3], SIZE_MAX / 2, &pack))
        return 2;
    bool (*pass)(const uint32_t *, size_t) = strcmp(argv[1], "walk") == 0        ? walk
                                             : strcmp(argv[1], "optimizer") == 0 ? optimizer_pass
                                             : strcmp(argv[1], "driver") == 0    ? driver_pass
                                                                                 : layer_pass;
    if (pass == driver_pass ? !driver_open() : pass == layer_pass && !layer_open(argv[4]))
        return 2;
    LIST(struct sample) samples = {0};
    const uint32_t *words = (const void *)pack.data, *end = words + pack.length / sizeof(uint32_t);
    while (words < end && list_push(samples, (struct sample){words + 1, *words, UINT64_MAX, false}))
        words += 1 + *words / sizeof(uint32_t);

    bool is_heap = strcmp(argv[1], "heap") == 0;
    uint64_t overhead = is_heap ? 0 : clock_time();
    for (long rounds = strtol(argv[2], NULL, 10); rounds > 0; rounds--) {
        list_for_each (sample, samples) {
            uint64_t value = measure(pass, is_heap, sample);
            sample->best = value < sample->best ? value : sample->best;
        }
    }
    list_for_each (sample, samples)
        printf("%llu %d\n", (unsigned long long)(sample->best > overhead ? sample->best - overhead : 0),
               sample->answer);
    list_free(samples);
    return words != end;
}
