#include "x11/reconnect.h"

#include <stdlib.h>

#include "util/clock.h"
#include "util/workers.h"

/*
 * The pause between tries: short for a server that is just starting, and then long enough to cost
 * nothing if it stays away.
 */
#define FIRST_PAUSE_US (25 * MILLISECOND_US)
#define MAX_PAUSE_US (500 * MILLISECOND_US)

struct x11_reconnect {
    const char *name;
    struct x11_reconnect_listener listener;
    struct workers worker;
    struct timer pause;
    uint64_t pause_us;
    bool trying;

    struct job job; /* writes the three below */
    struct x11_display *display;
    enum x11_failure failure;
    struct error error;
};

static void try_open(struct job *job, int worker)
{
    (void)worker;
    struct x11_reconnect *self = CONTAINER_OF(job, struct x11_reconnect, job);
    self->display = x11_display_open(self->name, &self->failure, &self->error);
}

static void on_tried(struct job *job)
{
    struct x11_reconnect *self = CONTAINER_OF(job, struct x11_reconnect, job);
    self->trying = false;
    if (self->display) {
        self->listener.on_open(self->listener.context, self->display);
        return;
    }
    timer_start(&self->pause, self->pause_us);
    self->pause_us = MIN(2 * self->pause_us, MAX_PAUSE_US);
    self->listener.on_failure(self->listener.context, self->failure, self->error.text);
}

static void submit(void *context)
{
    struct x11_reconnect *self = context;
    self->trying = true;
    workers_submit(&self->worker, &self->job);
}

struct x11_reconnect *x11_reconnect_new(struct loop *loop, const char *name,
                                        struct x11_reconnect_listener listener, struct error *error)
{
    struct x11_reconnect *self = must_calloc(1, sizeof *self);
    *self = (struct x11_reconnect){
        .name = name, .listener = listener, .job = {.run = try_open, .done = on_tried}};
    timer_init(&self->pause, loop, submit, self);
    if (workers_init(&self->worker, loop, 1, error))
        return self;
    free(self);
    return NULL;
}

void x11_reconnect_free(struct x11_reconnect *self)
{
    timer_stop(&self->pause);
    if (self->trying) {
        /* The thread may be stuck in xcb for good, so it keeps its memory until we exit. */
        workers_abandon(&self->worker);
        return;
    }
    workers_destroy(&self->worker);
    free(self);
}

void x11_reconnect_start(struct x11_reconnect *self)
{
    self->pause_us = FIRST_PAUSE_US;
    submit(self);
}
