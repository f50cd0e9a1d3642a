#include "x11/input/rest.h"

#include <sys/socket.h>

#include "util/clock.h"
#include "util/log.h"
#include "x11/window/properties.h"

#define LOOK_US (50 * MILLISECOND_US) /* closing the display waits for the look */

void x11_rest_init(struct x11_rest *self, struct x11_connection *connection)
{
    *self = (struct x11_rest){.connection = connection,
                              .pid_atom = x11_intern(connection, "_NET_WM_PID"),
                              .manager_atom = x11_intern(connection, "_NET_SUPPORTING_WM_CHECK"),
                              .fluxbox_pid_atom = x11_intern(connection, "_BLACKBOX_PID")};
}

void x11_rest_destroy(struct x11_rest *self)
{
    if (self->worker.count > 0)
        workers_destroy(&self->worker);
}

static void look(struct job *job, int worker)
{
    (void)worker;
    struct x11_rest *self = CONTAINER_OF(job, struct x11_rest, job);
    struct process_set processes = {0};
    if (self->scope >= X11_REST_OF_PROGRAM)
        process_set_add(&processes, self->program);
    if (self->scope == X11_REST_OF_CHILDREN)
        process_set_add_descendants(&processes);
    process_set_add(&processes, self->manager);
    process_set_add(&processes, self->server);
    self->has_rested = process_set_await_rest(&processes, LOOK_US);
}

static void on_reported(void *context, const void *reply)
{
    (void)reply;
    struct x11_rest *self = context;
    self->is_looking = false;
    if (self->has_rested)
        self->rested_after_us[self->scope] = self->began_us;
}

/* The result comes in with a reply, after which whoever waits for it asks again. */
static void on_looked(struct job *job)
{
    struct x11_rest *self = CONTAINER_OF(job, struct x11_rest, job);
    x11_await(self->connection, xcb_get_input_focus(self->connection->xcb).sequence, on_reported,
              self);
    x11_flush(self->connection);
}

static void ask_number(struct x11_rest *self, xcb_window_t window, xcb_atom_t property,
                       x11_reply_callback *on_reply)
{
    x11_await(self->connection,
              xcb_get_property(self->connection->xcb, false, window, property, XCB_ATOM_ANY, 0, 1)
                  .sequence,
              on_reply, self);
}

static void on_program(void *context, const void *reply)
{
    ((struct x11_rest *)context)->program = (pid_t)x11_property_number(reply, 0);
}

static void on_fluxbox(void *context, const void *reply)
{
    ((struct x11_rest *)context)->manager = (pid_t)x11_property_number(reply, 0);
}

static void on_manager(void *context, const void *reply)
{
    struct x11_rest *self = context;
    if (x11_property_number(reply, 0))
        self->manager = (pid_t)x11_property_number(reply, 0);
    self->job = (struct job){.run = look, .done = on_looked};
    workers_submit(&self->worker, &self->job);
}

static void on_manager_window(void *context, const void *reply)
{
    struct x11_rest *self = context;
    ask_number(self, x11_property_number(reply, 0), self->pid_atom, on_manager);
    x11_flush(self->connection);
}

static bool start_worker(struct x11_rest *self)
{
    struct error error;
    if (self->worker.count > 0)
        return true;
    if (!workers_init(&self->worker, self->connection->watch.loop, 1, &error)) {
        log_warning("input does not wait for a busy program: %s", error.text);
        self->worker.count = 0;
        return false;
    }
    struct ucred server = {0};
    getsockopt(self->connection->relay.server.fd, SOL_SOCKET, SO_PEERCRED, &server,
               &(socklen_t){sizeof server});
    self->server = server.pid;
    return true;
}

bool x11_rest_seen_since(struct x11_rest *self, uint64_t since_us, xcb_window_t window,
                         enum x11_rest_scope scope)
{
    if (self->rested_after_us[scope] > since_us || !start_worker(self))
        return true;
    if (self->is_looking)
        return false;
    self->is_looking = true;
    self->began_us = clock_now_us();
    self->scope = scope;
    xcb_window_t root = self->connection->screen->root;
    ask_number(self, window, self->pid_atom, on_program);
    ask_number(self, root, self->fluxbox_pid_atom, on_fluxbox);
    ask_number(self, root, self->manager_atom, on_manager_window);
    return false;
}
