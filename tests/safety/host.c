/* A program that uses a driver hard: safety-API SCENARIO COUNT CODE. It prints how many programs it made. */
#include "tests/safety/host.h"

#include "engine/base/file.h"
#include "engine/spirv/module.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 16,
    FORK_THREADS = 3,
    WARM_UP = 5000,
    SECONDS_OF_A_HANG = 120,
};

static struct text code;
static unsigned count;
static struct session *shared;
static pthread_barrier_t start;
/* Relaxed, or they would order the threads and hide races. */
static atomic_uint made, must_stop;

/* Each number gives other code, so that nothing can be cached. */
static void cycle(struct session *session, unsigned number, enum fate fate)
{
    AUTO_TEXT struct text copy = {0};
    text_add_bytes(&copy, code.data, code.length);
    if (spv_has_magic(code.data, code.length))
        memcpy(copy.data + 2 * sizeof(uint32_t), &number, sizeof(number)); /* the generator */
    else
        text_printf(&copy, "// %u\n", number);
    session_cycle(session, (struct span){copy.data, copy.length}, fate);
    atomic_fetch_add_explicit(&made, 1, memory_order_relaxed);
}

static void build(void)
{
    for (unsigned i = 0; i < count; i++)
        cycle(shared, i, BUILD_AND_RELEASE);
}

static void create(void)
{
    for (unsigned i = 0; i < count; i++)
        cycle(shared, i, RELEASE);
}

static void *race(void *has_own_session)
{
    pthread_barrier_wait(&start);
    struct session *session = has_own_session ? session_open() : shared;
    for (unsigned i = 0; i < count; i++)
        cycle(session, i, i ? RELEASE : BUILD_AND_RELEASE);
    if (has_own_session)
        session_close(session);
    return NULL;
}

static void threads(void)
{
    pthread_t racers[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        require(pthread_create(&racers[i], NULL, race, i % 4 ? NULL : &start) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(racers[i], NULL);
}

static void *keep_busy(void *session)
{
    for (unsigned i = 0; !atomic_load_explicit(&must_stop, memory_order_relaxed); i++)
        cycle(session, i, RELEASE);
    return NULL;
}

/* The threads have a session of their own, as the driver's locks on that do not survive a fork. */
static void forks(void)
{
    pthread_t workers[FORK_THREADS];
    struct session *busy = session_open();
    for (size_t i = 0; i < FORK_THREADS; i++)
        require(pthread_create(&workers[i], NULL, keep_busy, busy) == 0);
    for (unsigned i = 0; i < count; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(SECONDS_OF_A_HANG);
            cycle(shared, i, KEEP); /* PoCL releases under a lock of its own that all contexts share */
            _exit(0);
        }
        int status;
        require(waitpid(child, &status, 0) == child && status == 0);
    }
    must_stop = true;
    for (size_t i = 0; i < FORK_THREADS; i++)
        pthread_join(workers[i], NULL);
    session_close(busy);
}

static void *cycle_while_cancelled(void *session)
{
    pthread_cancel(pthread_self());
    cycle(session, 0, RELEASE);
    return NULL;
}

/* The thread ends at its first system call that allows that. */
static void cancel(void)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, cycle_while_cancelled, shared) == 0);
    pthread_join(thread, NULL);
    alarm(SECONDS_OF_A_HANG);
    create();
}

static long long heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (long long)heap.uordblks + (long long)heap.hblkhd;
}

/* Prints how many bytes the heap grew by. */
static void growth(void)
{
    for (unsigned i = 0; i < WARM_UP; i++)
        cycle(shared, i, RELEASE);
    long long before = heap_in_use();
    for (unsigned i = 0; i < count; i++)
        cycle(shared, WARM_UP + i, RELEASE);
    printf("%lld ", heap_in_use() - before);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } SCENARIOS[] = {{"create", create}, {"build", build},   {"threads", threads},
                     {"forks", forks},   {"cancel", cancel}, {"growth", growth}};

    require(argc == 4 && span_to_number(span_of(argv[2]), &count));
    require(read_file(argv[3], SPV_SIZE_LIMIT, &code) == 0);
    shared = session_open();
    for (size_t i = 0; i < COUNT_OF(SCENARIOS); i++)
        if (strcmp(argv[1], SCENARIOS[i].name) == 0)
            SCENARIOS[i].run();
    session_close(shared);
    printf("%u\n", made);
    return 0;
}
