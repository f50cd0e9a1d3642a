/*
 * Runs the simulation, each seed in a process of its own.
 *
 *   simulate FIRST COUNT   runs these seeds, an hour each, and prints what they exercised
 *   simulate SEED          runs one, and prints its trace
 */
#include <ftw.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "world.h"

enum {
    MAX_AT_ONCE = 64,
    REPLAYED = 4, /* of the seeds, which are run a second time and have to go the same way */
    MAX_REAL_TIME_S = 120, /* for one seed, which otherwise counts as hanging */
};

/* Shared with the seed's process. */
struct run {
    uint64_t seed;
    pid_t pid;
    struct report report;
};

/* A short quarantine spares each seed most of its page faults. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "quarantine_size_mb=16:allocator_release_to_os_interval_ms=-1:malloc_context_size=8";
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void start(struct run *self, const char *parent, bool prints_trace)
{
    fflush(stdout);
    pid_t pid = fork();
    if (pid != 0) {
        self->pid = pid;
        return;
    }
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/XXXXXX", parent);
    alarm(MAX_REAL_TIME_S);
    report_start(&self->report, prints_trace);
    world_run(self->seed, must_have(mkdtemp(folder)));
    exit(0);
}

static bool await_one(const struct run *runs, size_t count)
{
    int status = 0;
    pid_t pid = wait(&status);
    if (pid > 0 && status == 0)
        return true;
    for (const struct run *run = runs; run < runs + count; run++)
        if (run->pid == pid)
            printf("seed %" PRIu64 " has failed. To replay it: make simulate SEED=%" PRIu64 "\n",
                   run->seed, run->seed);
    return false;
}

/* Runs one on each core at a time. After a failure it starts no more, unless KEEP_GOING is set. */
static bool run_all(struct run *runs, size_t count, bool prints_trace)
{
    char folder[] = "/tmp/porthole-sim-XXXXXX";
    must_have(mkdtemp(folder));
    size_t at_once = (size_t)CLAMP(sysconf(_SC_NPROCESSORS_ONLN), 1, MAX_AT_ONCE);
    size_t started = 0;
    bool has_passed = true;
    for (size_t ended = 0;; ended++) {
        while (started < MIN(count, ended + at_once) && (has_passed || getenv("KEEP_GOING")))
            start(&runs[started++], folder, prints_trace);
        if (ended == started)
            break;
        has_passed &= await_one(runs, started);
    }
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return has_passed;
}

static bool check_replays(const struct run *firsts, const struct run *seconds, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (memcmp(&firsts[i].report, &seconds[i].report, sizeof(struct report)) != 0) {
            printf("seed %" PRIu64 " went another way the second time\n", firsts[i].seed);
            return false;
        }
    }
    printf("%zu seeds were run twice, and each gave the same trace\n", count);
    return true;
}

static bool summarise(const struct run *runs, size_t count)
{
    struct report total = {0};
    for (const struct run *run = runs; run < runs + count; run++) {
        total.simulated_us += run->report.simulated_us;
        for (int kind = 0; kind < KIND_COUNT; kind++)
            total.counts[kind] += run->report.counts[kind];
    }
    bool has_all = report_print(&total);
    printf("%zu seeds kept every promise for %.0f simulated hours\n", count,
           (double)total.simulated_us / HOUR_US);
    if (!has_all)
        printf("but some kind of event never happened\n");
    return has_all;
}

int main(int argc, char **argv)
{
    uint64_t first = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 1;
    if (argc < 2 || argc > 3 || count == 0) {
        fputs("usage: simulate FIRST_SEED [COUNT]\n", stderr);
        return 2;
    }
    size_t replays = argc == 3 ? MIN(count, REPLAYED) : 0;
    struct run *runs = mmap(NULL, (count + replays) * sizeof *runs, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    must_have(runs == MAP_FAILED ? NULL : runs);
    for (size_t i = 0; i < count + replays; i++)
        runs[i].seed = first + i % count;

    if (argc == 2)
        return !run_all(runs, 1, true);
    return !(run_all(runs, count + replays, false) && summarise(runs, count) &&
             check_replays(runs, runs + count, replays));
}
