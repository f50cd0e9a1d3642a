#include "x11/window/tree_watcher.h"

#include <stdlib.h>
#include <sys/socket.h>

#include "util/clock.h"
#include "util/log.h"
#include "x11/window/tree_scan.h"

#define MIN_PAUSE_US (10 * MILLISECOND_US) /* a window that is dragged asks at every step */
#define POLL_US (100 * MILLISECOND_US)

bool x11_tree_watcher_init(struct x11_tree_watcher *self, const char *display, struct error *error)
{
    struct x11_connection *connection = &self->connection;
    enum x11_failure failure;
    *self = (struct x11_tree_watcher){0};
    if (!x11_connection_open(connection, display, &failure, error)) {
        connection->xcb = NULL;
        return false;
    }
    x11_intern_atoms(connection, self->atoms);
    return true;
}

static void scan(struct job *job, int worker)
{
    (void)worker;
    struct x11_tree_watcher *self = CONTAINER_OF(job, struct x11_tree_watcher, job);
    self->job_result = x11_scan_tree(&self->connection, self->atoms);
}

static void schedule(struct x11_tree_watcher *self)
{
    uint64_t now_us = clock_now_us();
    if (self->wanted > self->started && self->started == self->finished)
        timer_start(&self->next, self->not_before_us - MIN(self->not_before_us, now_us));
}

static void on_scanned(struct job *job)
{
    struct x11_tree_watcher *self = CONTAINER_OF(job, struct x11_tree_watcher, job);
    /* What a dying server leaves of the tree would say that every window has gone. */
    if (!self->on_tree || xcb_connection_has_error(self->connection.xcb)) {
        window_tree_free(self->job_result);
        return;
    }
    window_tree_free(self->tree);
    self->tree = self->job_result;
    self->finished++;
    self->not_before_us = clock_now_us() + MIN_PAUSE_US;
    schedule(self);
    self->on_tree(self->context);
}

static void begin(void *context)
{
    struct x11_tree_watcher *self = context;
    if (self->started > self->finished)
        return;
    self->started++;
    workers_submit(&self->worker, &self->job);
}

void x11_tree_watcher_start(struct x11_tree_watcher *self, struct loop *loop,
                            loop_callback *on_tree, void *context)
{
    struct error error;
    if (!workers_init(&self->worker, loop, 1, &error)) {
        log_error("%s", error.text);
        log_flush();
        abort();
    }
    self->job = (struct job){.run = scan, .done = on_scanned};
    self->on_tree = on_tree;
    self->context = context;
    timer_init(&self->next, loop, begin, self);
}

void x11_tree_watcher_destroy(struct x11_tree_watcher *self)
{
    if (self->on_tree) {
        self->on_tree = NULL;
        timer_stop(&self->next);
        /* This wakes a scan that waits. */
        shutdown(xcb_get_file_descriptor(self->connection.xcb), SHUT_RDWR);
        workers_destroy(&self->worker);
    }
    window_tree_free(self->tree);
    xcb_disconnect(self->connection.xcb);
}

uint64_t x11_tree_watcher_scan(struct x11_tree_watcher *self)
{
    if (self->wanted <= self->started) {
        self->wanted = self->started + 1;
        schedule(self);
    }
    return self->wanted;
}

void x11_tree_watcher_scan_later(struct x11_tree_watcher *self)
{
    if (!timer_is_running(&self->next))
        timer_start(&self->next, POLL_US);
}
