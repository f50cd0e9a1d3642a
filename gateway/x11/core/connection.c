#include "x11/core/connection.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#include <xcb/xc_misc.h>
#include <xcb/xcbext.h>

#include "util/clock.h"

enum {
    SHUTDOWN_TIMEOUT_MS = 200, /* a server that takes longer to answer is frozen */
    MAX_EVENTS_AT_ONCE = 4096, /* an X client that floods us must leave time for the viewers */

    /* Bytes of backlog. The second is more than handling one event can add to the first. */
    PAUSE_BACKLOG = 64 * 1024,
    STALL_BACKLOG = 256 * 1024,

    SPARE_IDS = 64 * 1024, /* more than the requests of a full socket and backlog can use */
};

static bool has_listener(const char *name)
{
    char *host = NULL;
    int number = 0;
    bool is_local = xcb_parse_display(name, &host, &number, NULL) && !*host;
    free(host);

    /* In the abstract namespace, where it listens even if it could not make the file. */
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length =
        snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "/tmp/.X11-unix/X%d", number);
    socklen_t size = (socklen_t)offsetof(struct sockaddr_un, sun_path) + 1 + (socklen_t)length;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool listens = is_local && connect(fd, (struct sockaddr *)&address, size) == 0;
    close(fd);
    return listens;
}

static void explain(int code, const char *name, enum x11_failure *failure, struct error *error)
{
    *failure = code == XCB_CONN_ERROR ? X11_NOT_THERE : X11_UNUSABLE;
    if (code == XCB_CONN_CLOSED_PARSE_ERR)
        error_set(error, "that is not a display's name, which looks like :0");
    else if (code == XCB_CONN_CLOSED_INVALID_SCREEN)
        error_set(error, "the X server has no such screen");
    else if (has_listener(name))
        error_set(error, "the X server refused us; set XAUTHORITY to its authority file");
    else
        error_set(error, "no X server is running there; start one, or use `porthole desktop`");
}

bool x11_connection_open(struct x11_connection *self, const char *name, enum x11_failure *failure,
                         struct error *error)
{
    int screen_number = 0;
    *self = (struct x11_connection){.xcb = xcb_connect(name, &screen_number)};
    STAILQ_INIT(&self->awaited);

    int code = xcb_connection_has_error(self->xcb);
    if (code) {
        xcb_disconnect(self->xcb);
        explain(code, name, failure, error);
        return false;
    }
    xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(self->xcb));
    while (screen_number-- > 0)
        xcb_screen_next(&screens);
    self->screen = screens.data;
    return true;
}

bool x11_connection_prepare(struct x11_connection *self, struct error *error)
{
    const xcb_setup_t *setup = xcb_get_setup(self->xcb);
    self->next_id = setup->resource_id_base + 1;
    self->end_id = setup->resource_id_base + setup->resource_id_mask;
    return x11_relay_init(&self->relay, self->xcb, error) &&
           (x11_extension(self, &xcb_xc_misc_id) ||
            error_set(error, "the X server lacks the XC-MISC extension"));
}

/* Whether the request with this number was made no later than the one an event came after. */
static bool precedes(unsigned sequence, const xcb_generic_event_t *event)
{
    return (int32_t)(event->full_sequence - sequence) >= 0;
}

/* Handles the replies that have arrived, but if `event` is given, only those older than it. */
static void handle_replies(struct x11_connection *self, const xcb_generic_event_t *event)
{
    struct x11_await *await;
    while ((await = STAILQ_FIRST(&self->awaited)) && (!event || precedes(await->sequence, event))) {
        void *reply = NULL;
        xcb_generic_error_t *error = NULL;
        if (!xcb_poll_for_reply(self->xcb, await->sequence, &reply, &error))
            return;
        STAILQ_REMOVE_HEAD(&self->awaited, entry);
        bool had_no_reply = !reply && !error && !xcb_connection_has_error(self->xcb);
        self->answering = await->sequence;
        if (await->callback)
            await->callback(await->context, had_no_reply ? await : reply);
        else
            self->abandoned--;
        free(await);
        free(reply);
        free(error);
    }
}

/*
 * Schedules a dispatch if xcb holds unhandled bytes or has failed. Any call into xcb may read from
 * the socket, and then poll no longer tells of those bytes.
 */
static void dispatch_later_if_unread(struct x11_connection *self)
{
    if (xcb_total_read(self->xcb) != self->bytes_handled || xcb_connection_has_error(self->xcb))
        timer_start(&self->dispatch_soon, 0);
}

static void set_paused(struct x11_connection *self, bool is_paused)
{
    if (is_paused == self->is_paused)
        return;
    self->is_paused = is_paused;
    watch_set_events(&self->watch, is_paused ? 0 : EPOLLIN);
    watch_set_events(&self->server_watch, is_paused ? EPOLLOUT : EPOLLIN);
}

static void set_stalled(struct x11_connection *self, bool is_stalled)
{
    if (is_stalled == self->is_stalled)
        return;
    self->is_stalled = is_stalled;
    self->listener.on_stall(self->listener.context);
}

/* Whether the server keeps up with our requests. If not, the connection pauses, or stalls. */
static bool check_backlog(struct x11_connection *self)
{
    size_t backlog = x11_relay_backlog(&self->relay);
    if (backlog > PAUSE_BACKLOG)
        set_paused(self, true);
    if (backlog > STALL_BACKLOG)
        set_stalled(self, true);
    return backlog <= PAUSE_BACKLOG;
}

/* Ends a pause and a stall if the server has caught up, and returns whether it has. */
static bool resume(struct x11_connection *self)
{
    x11_relay_flush(&self->relay);
    if (!check_backlog(self))
        return false;
    set_paused(self, false);
    set_stalled(self, false);
    return true;
}

static void dispatch(void *context)
{
    struct x11_connection *self = context;
    if (self->is_paused && !resume(self))
        return;
    xcb_generic_event_t *event = xcb_poll_for_event(self->xcb);
    self->bytes_handled = xcb_total_read(self->xcb);

    for (int count = 1; event; count++) {
        handle_replies(self, event);
        /* Errors are those of requests about things that have gone, and nothing waits for them. */
        if (event->response_type != 0)
            self->listener.on_event(self->listener.context, event);
        free(event);
        if (!check_backlog(self))
            return;
        if (count == MAX_EVENTS_AT_ONCE) {
            timer_start(&self->dispatch_soon, 0);
            break;
        }
        event = xcb_poll_for_queued_event(self->xcb);
    }
    handle_replies(self, NULL);

    if (xcb_connection_has_error(self->xcb)) {
        self->listener.on_lost(self->listener.context);
        return;
    }
    self->listener.on_quiet(self->listener.context);
    x11_flush(self);
}

static void on_server_ready(void *context)
{
    struct x11_connection *self = context;
    if (!self->is_paused)
        x11_relay_receive(&self->relay);
    dispatch(self);
}

void x11_connection_start(struct x11_connection *self, struct loop *loop,
                          struct x11_connection_listener listener)
{
    self->listener = listener;
    watch_start(&self->watch, loop, xcb_get_file_descriptor(self->xcb), dispatch, self);
    watch_start(&self->server_watch, loop, self->relay.server.fd, on_server_ready, self);
    x11_relay_attend(&self->relay, true);
    timer_init(&self->dispatch_soon, loop, dispatch, self);
    timer_start(&self->dispatch_soon, 0);
}

/*
 * Waits a moment for the server to catch up. It drops the unread requests of a client that hangs
 * up, and they may be key releases.
 */
static void wait_for_server(struct x11_connection *self)
{
    struct pollfd socket = {.fd = xcb_get_file_descriptor(self->xcb), .events = POLLIN};
    uint64_t deadline_us = clock_now_us() + SHUTDOWN_TIMEOUT_MS * MILLISECOND_US;
    unsigned sequence = xcb_get_input_focus(self->xcb).sequence;
    x11_relay_attend(&self->relay, false);
    x11_relay_flush(&self->relay);

    void *reply = NULL;
    while (!xcb_poll_for_reply(self->xcb, sequence, &reply, NULL) && clock_now_us() < deadline_us)
        poll(&socket, 1, SHUTDOWN_TIMEOUT_MS);
    free(reply);
}

void x11_connection_destroy(struct x11_connection *self)
{
    if (self->relay.xcb && !xcb_connection_has_error(self->xcb))
        wait_for_server(self);
    for (struct x11_await *await = STAILQ_FIRST(&self->awaited), *next; await; await = next) {
        next = STAILQ_NEXT(await, entry);
        free(await);
    }
    timer_stop(&self->dispatch_soon);
    watch_stop(&self->watch);
    watch_stop(&self->server_watch);
    if (self->relay.xcb)
        x11_relay_destroy(&self->relay);
    xcb_disconnect(self->xcb);
}

void x11_await(struct x11_connection *self, unsigned sequence, x11_reply_callback *callback,
               void *context)
{
    struct x11_await *await = must_calloc(1, sizeof *await);
    *await = (struct x11_await){.sequence = sequence, .callback = callback, .context = context};
    STAILQ_INSERT_TAIL(&self->awaited, await, entry);
}

void x11_forget(struct x11_connection *self, const void *context)
{
    for (struct x11_await *await = STAILQ_FIRST(&self->awaited); await;
         await = STAILQ_NEXT(await, entry)) {
        if (await->context == context && await->callback) {
            await->callback = NULL;
            self->abandoned++;
        }
    }
}

void x11_grab_server(struct x11_connection *self)
{
    if (self->server_grabs++ == 0)
        xcb_grab_server(self->xcb);
}

void x11_ungrab_server(struct x11_connection *self)
{
    if (--self->server_grabs == 0)
        xcb_ungrab_server(self->xcb);
}

void x11_flush(struct x11_connection *self)
{
    x11_relay_flush(&self->relay);
    if (check_backlog(self))
        dispatch_later_if_unread(self);
}

/* Moves on to a range of ids that the server had free, less those that were used meanwhile. */
static void on_free_ids(void *context, const void *reply)
{
    struct x11_connection *self = context;
    const xcb_xc_misc_get_xid_range_reply_t *range = reply;
    uint32_t first = range ? range->start_id : 0;
    uint32_t end = range ? first + range->count : 0;
    if (first < self->next_id)
        end = MIN(end, self->asked_at_id);
    if (end > first + (self->end_id - self->next_id)) {
        self->next_id = first;
        self->end_id = end;
    }
    self->asked_at_id = 0;
}

uint32_t x11_new_id(struct x11_connection *self)
{
    if (self->end_id - self->next_id < SPARE_IDS && !self->asked_at_id) {
        self->asked_at_id = self->next_id;
        x11_await(self, xcb_xc_misc_get_xid_range(self->xcb).sequence, on_free_ids, self);
    }
    return self->next_id < self->end_id ? self->next_id++ : XCB_NONE;
}

const xcb_query_extension_reply_t *x11_extension(struct x11_connection *self,
                                                 xcb_extension_t *extension)
{
    const xcb_query_extension_reply_t *reply = xcb_get_extension_data(self->xcb, extension);
    return reply && reply->present ? reply : NULL;
}

xcb_atom_t x11_intern(struct x11_connection *self, const char *name)
{
    xcb_intern_atom_reply_t *reply = xcb_intern_atom_reply(
        self->xcb, xcb_intern_atom(self->xcb, false, (uint16_t)strlen(name), name), NULL);
    xcb_atom_t atom = reply ? reply->atom : XCB_NONE;
    free(reply);
    return atom;
}

bool x11_display_id(const char *name, char *id, size_t size)
{
    char *host = NULL;
    int number = 0;
    bool parsed = xcb_parse_display(name, &host, &number, NULL) && !strchr(host, '/');
    if (parsed)
        snprintf(id, size, "%s:%d", strcmp(host, "unix") == 0 ? "" : host, number);
    free(host);
    return parsed;
}

xcb_window_t x11_make_hidden_window(struct x11_connection *self, uint32_t events)
{
    xcb_window_t window = x11_new_id(self);
    xcb_create_window(self->xcb, 0, window, self->screen->root, -1, -1, 1, 1, 0,
                      XCB_WINDOW_CLASS_INPUT_ONLY, XCB_COPY_FROM_PARENT,
                      XCB_CW_OVERRIDE_REDIRECT | XCB_CW_EVENT_MASK, (uint32_t[]){true, events});
    return window;
}

void x11_send_event(struct x11_connection *self, xcb_window_t window, const void *event,
                    size_t size)
{
    char padded[32] = {0}; /* every event has that size on the wire, though not every struct */
    memcpy(padded, event, MIN(size, sizeof padded));
    xcb_send_event(self->xcb, false, window, XCB_EVENT_MASK_NO_EVENT, padded);
}
