/* util/workers.h: threads for work that is too slow for the event loop. */
#pragma once

#include <pthread.h>

#include "util/loop.h"

/* More threads would take the sandbox's cores from the agent for little gain. */
enum {
    WORKERS_MAX = 4
};

/* A piece of work. The caller embeds it, and leaves it alone from workers_submit until `done`. */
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

/* How many workers to start: one for each core that this process may use, up to WORKERS_MAX. */
int workers_for_this_machine(void);

bool workers_init(struct workers *self, struct loop *loop, int count, struct error *error);

/* Ends the threads, after finishing every job that was submitted, `done` included. */
void workers_destroy(struct workers *self);

/* Queues a job. Jobs start in the order of submission. */
void workers_submit(struct workers *self, struct job *job);

/* Keeps a job from running, unless it has started. Its `done` is called either way. */
void workers_cancel(struct workers *self, struct job *job);

/*
 * Lets go of a pool whose job may never end, in place of workers_destroy. The pool
 * must then never be freed.
 */
void workers_abandon(struct workers *self);
