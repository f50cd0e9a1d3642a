#include "util/workers.h"

#include <assert.h>
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Hands a job back to the event loop. The caller holds the lock. */
static void add_finished(struct workers *self, struct job *job)
{
    if (TAILQ_EMPTY(&self->finished))
        eventfd_write(self->watch.fd, 1);
    TAILQ_INSERT_TAIL(&self->finished, job, entry);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct workers *self = worker->pool;

    pthread_mutex_lock(&self->lock);
    while (!self->stopping || !TAILQ_EMPTY(&self->waiting)) {
        struct job *job = TAILQ_FIRST(&self->waiting);
        if (!job) {
            pthread_cond_wait(&self->wake, &self->lock);
            continue;
        }
        TAILQ_REMOVE(&self->waiting, job, entry);
        job->is_waiting = false;
        pthread_mutex_unlock(&self->lock);

        job->run(job, (int)(worker - self->threads));

        pthread_mutex_lock(&self->lock);
        add_finished(self, job);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void report_finished(void *context)
{
    struct workers *self = context;
    struct job_queue finished = TAILQ_HEAD_INITIALIZER(finished);
    eventfd_t ignored;

    pthread_mutex_lock(&self->lock);
    eventfd_read(self->watch.fd, &ignored);
    TAILQ_CONCAT(&finished, &self->finished, entry);
    pthread_mutex_unlock(&self->lock);

    for (struct job *job = TAILQ_FIRST(&finished), *next; job; job = next) {
        next = TAILQ_NEXT(job, entry);
        job->done(job);
    }
}

int workers_for_this_machine(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return CLAMP(count, 1, WORKERS_MAX);
}

bool workers_init(struct workers *self, struct loop *loop, int count, struct error *error)
{
    assert(count >= 1 && count <= WORKERS_MAX);
    *self = (struct workers){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&self->waiting);
    TAILQ_INIT(&self->finished);

    int fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (fd < 0)
        return error_set(error, "cannot make an eventfd: %s", strerror(errno));
    watch_start(&self->watch, loop, fd, report_finished, self);

    for (; self->count < count; self->count++) {
        struct worker *worker = &self->threads[self->count];
        worker->pool = self;
        int failure = pthread_create(&worker->thread, NULL, work, worker);
        if (failure) {
            workers_destroy(self);
            return error_set(error, "cannot start a thread: %s", strerror(failure));
        }
    }
    return true;
}

void workers_destroy(struct workers *self)
{
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    pthread_cond_broadcast(&self->wake);
    pthread_mutex_unlock(&self->lock);

    for (int i = 0; i < self->count; i++)
        pthread_join(self->threads[i].thread, NULL);
    report_finished(self);
    assert(TAILQ_EMPTY(&self->waiting));

    watch_stop(&self->watch);
    close(self->watch.fd);
}

void workers_submit(struct workers *self, struct job *job)
{
    pthread_mutex_lock(&self->lock);
    TAILQ_INSERT_TAIL(&self->waiting, job, entry);
    job->is_waiting = true;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->wake);
}

void workers_cancel(struct workers *self, struct job *job)
{
    pthread_mutex_lock(&self->lock);
    if (job->is_waiting) {
        TAILQ_REMOVE(&self->waiting, job, entry);
        job->is_waiting = false;
        add_finished(self, job);
    }
    pthread_mutex_unlock(&self->lock);
}

void workers_abandon(struct workers *self)
{
    watch_stop(&self->watch);
}
