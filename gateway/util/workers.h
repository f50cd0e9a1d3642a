/* util/workers.h: threads for work that is too slow for the event loop. */
#pragma once

#include <pthread.h>

#include "util/loop.h"

enum {
    WORKERS_MAX = 4
}; /* more would take the sandbox's cores from the agent for little gain */

/* The caller embeds a job, and leaves it alone from workers_submit until `done`. */
struct job {
    void (*run)(struct job *job, int worker); /* on a worker; `worker` counts from 0 */
    void (*done)(struct job *job);            /* afterwards, on the event loop */
    bool is_waiting;
    TAILQ_ENTRY(job) entry;
};

TAILQ_HEAD(job_queue, job);

struct worker {
    struct workers *pool;
    pthread_t thread;
};

struct workers {
    struct worker threads[WORKERS_MAX];
    int count;
    struct watch watch; /* an eventfd, raised when `finished` gets a job */

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t wake;
    struct job_queue waiting;
    struct job_queue finished;
    bool stopping;
};

/* One for each core that this process may use, up to WORKERS_MAX. */
int workers_for_this_machine(void);

bool workers_init(struct workers *self, struct loop *loop, int count, struct error *error);

/* Finishes every job that was submitted, `done` included. */
void workers_destroy(struct workers *self);

/* Jobs start in the order of submission. */
void workers_submit(struct workers *self, struct job *job);

/* Unless it has started, it is not run. Its `done` comes either way. */
void workers_cancel(struct workers *self, struct job *job);

/* In place of workers_destroy, for a job that may never end. The pool must then never be freed. */
void workers_abandon(struct workers *self);
