/* util/workers.h without threads: a job starts, runs and is done after delays from the dice. */
#include "util/workers.h"

#include <stdlib.h>

#include "dice.h"
#include "timeline.h"
#include "workers.h"

enum {
    SIMULATED_CORES = 2,
    NO_WORKER = -1,
    ANY_WORKER = -2,
};

/* A job that a worker has taken, or that was cancelled. */
struct taken {
    struct workers *pool;
    struct job *job;
    int worker; /* NO_WORKER if it was cancelled */
    bool has_run;
    struct task task;
    TAILQ_ENTRY(taken) entry;
};

static TAILQ_HEAD(, taken) all_taken = TAILQ_HEAD_INITIALIZER(all_taken);

static void start_jobs(struct workers *pool);

static uint64_t some_delay_us(void)
{
    return dice_duration_us(20, dice_one_in(50) ? 500 * MILLISECOND_US : 5 * MILLISECOND_US);
}

static void advance(void *context)
{
    struct taken *self = context;
    struct job *job = self->job;
    if (!self->has_run) {
        self->has_run = true;
        job->run(job, self->worker);
        task_start(&self->task, some_delay_us());
        return;
    }
    task_stop(&self->task);
    TAILQ_REMOVE(&all_taken, self, entry);
    start_jobs(self->pool);
    free(self);
    job->done(job);
}

static void take(struct workers *pool, struct job *job, int worker)
{
    TAILQ_REMOVE(&pool->waiting, job, entry);
    job->is_waiting = false;
    struct taken *self = must_calloc(1, sizeof *self);
    *self =
        (struct taken){.pool = pool, .job = job, .worker = worker, .has_run = worker == NO_WORKER};
    task_init(&self->task, IN_SANDBOX, advance, self);
    task_start(&self->task, some_delay_us());
    TAILQ_INSERT_TAIL(&all_taken, self, entry);
}

static struct taken *find_taken(const struct workers *pool, int worker)
{
    struct taken *taken;
    TAILQ_FOREACH (taken, &all_taken, entry)
        if (taken->pool == pool && (worker == ANY_WORKER || taken->worker == worker))
            break;
    return taken;
}

static void start_jobs(struct workers *pool)
{
    for (int worker = 0; worker < pool->count; worker++)
        if (!TAILQ_EMPTY(&pool->waiting) && !find_taken(pool, worker))
            take(pool, TAILQ_FIRST(&pool->waiting), worker);
}

bool workers_hurry(void)
{
    if (TAILQ_EMPTY(&all_taken))
        return false;
    advance(TAILQ_FIRST(&all_taken));
    return true;
}

int workers_for_this_machine(void)
{
    return SIMULATED_CORES;
}

bool workers_init(struct workers *self, struct loop *loop, int count, struct error *error)
{
    (void)loop, (void)error;
    *self = (struct workers){.count = count};
    TAILQ_INIT(&self->waiting);
    return true;
}

void workers_destroy(struct workers *self)
{
    for (struct taken *taken; (taken = find_taken(self, ANY_WORKER));)
        advance(taken);
}

void workers_submit(struct workers *self, struct job *job)
{
    TAILQ_INSERT_TAIL(&self->waiting, job, entry);
    job->is_waiting = true;
    start_jobs(self);
}

void workers_cancel(struct workers *self, struct job *job)
{
    if (job->is_waiting)
        take(self, job, NO_WORKER);
}

void workers_abandon(struct workers *self)
{
    (void)self;
}
