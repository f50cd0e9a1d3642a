#include "x11/window/surveyor.h"

#include <stdlib.h>
#include <sys/socket.h>

#include "util/clock.h"
#include "util/log.h"
#include "x11/window/survey.h"

#define MIN_PAUSE_US (10 * MILLISECOND_US) /* a window that is dragged asks at every step */
#define POLL_US (100 * MILLISECOND_US)

bool x11_surveyor_init(struct x11_surveyor *self, const char *display, struct error *error)
{
    struct x11_connection *connection = &self->connection;
    enum x11_failure failure;
    *self = (struct x11_surveyor){0};
    if (!x11_connection_open(connection, display, &failure, error)) {
        connection->xcb = NULL;
        return false;
    }
    x11_intern_atoms(connection, self->atoms);
    return true;
}

static void survey(struct job *job, int worker)
{
    (void)worker;
    struct x11_surveyor *self = CONTAINER_OF(job, struct x11_surveyor, job);
    self->job_result = x11_survey(&self->connection, self->atoms);
}

static void schedule(struct x11_surveyor *self)
{
    uint64_t now_us = clock_now_us();
    if (self->wanted > self->started && self->started == self->finished)
        timer_start(&self->next, self->not_before_us - MIN(self->not_before_us, now_us));
}

static void on_surveyed(struct job *job)
{
    struct x11_surveyor *self = CONTAINER_OF(job, struct x11_surveyor, job);
    /* What a dying server leaves of the tree would say that every window has gone. */
    if (!self->on_tree || xcb_connection_has_error(self->connection.xcb)) {
        x11_tree_free(self->job_result);
        return;
    }
    x11_tree_free(self->tree);
    self->tree = self->job_result;
    self->finished++;
    self->not_before_us = clock_now_us() + MIN_PAUSE_US;
    schedule(self);
    self->on_tree(self->context);
}

static void begin(void *context)
{
    struct x11_surveyor *self = context;
    if (self->started > self->finished)
        return;
    self->started++;
    workers_submit(&self->worker, &self->job);
}

void x11_surveyor_start(struct x11_surveyor *self, struct loop *loop, loop_callback *on_tree,
                        void *context)
{
    struct error error;
    if (!workers_init(&self->worker, loop, 1, &error)) {
        log_error("%s", error.text);
        abort();
    }
    self->job = (struct job){.run = survey, .done = on_surveyed};
    self->on_tree = on_tree;
    self->context = context;
    timer_init(&self->next, loop, begin, self);
}

void x11_surveyor_destroy(struct x11_surveyor *self)
{
    if (self->on_tree) {
        self->on_tree = NULL;
        timer_stop(&self->next);
        shutdown(xcb_get_file_descriptor(self->connection.xcb),
                 SHUT_RDWR); /* wakes a survey that waits */
        workers_destroy(&self->worker);
    }
    x11_tree_free(self->tree);
    xcb_disconnect(self->connection.xcb);
}

uint64_t x11_surveyor_ask(struct x11_surveyor *self)
{
    if (self->wanted <= self->started) {
        self->wanted = self->started + 1;
        schedule(self);
    }
    return self->wanted;
}

void x11_surveyor_ask_later(struct x11_surveyor *self)
{
    if (!timer_is_running(&self->next))
        timer_start(&self->next, POLL_US);
}
