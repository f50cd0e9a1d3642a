/*
 * x11/core/connection.h: a connection to the X server that never waits for it.
 *
 * Any X client can freeze the server with a grab. So once the connection has started, nothing calls
 * an xcb_*_reply function; it names a callback with x11_await instead. Requests that the
 * server does not take wait in the relay, and two things keep those few. First, events are left
 * unread, since they may call for more requests. Then the connection counts as stalled, and its
 * users take on no new work.
 */
#pragma once

#include <xcb/xcb.h>

#include "util/loop.h"
#include "x11/core/relay.h"

/* It waits for the server when the ids run out. Use x11_new_id. */
#pragma GCC poison xcb_generate_id

/* The bit that is set in the type of an event that the server did not make. */
enum {
    X11_SENT_BY_A_CLIENT = 0x80
};

/*
 * Receives the outcome of an awaited request. `reply` is NULL if the request failed, even one that
 * has no reply, and is freed after the call.
 */
typedef void x11_reply_callback(void *context, const void *reply);

struct x11_await {
    unsigned sequence;
    x11_reply_callback *callback;
    void *context;
    STAILQ_ENTRY(x11_await) entry;
};

struct x11_connection_listener {
    void (*on_event)(void *context, const xcb_generic_event_t *event);
    loop_callback *on_quiet; /* all that had arrived is handled */
    loop_callback *on_lost;  /* may destroy the connection */
    loop_callback *on_stall; /* `is_stalled` has changed */
    void *context;
};

struct x11_connection {
    xcb_connection_t *xcb;
    const xcb_screen_t *screen;
    struct x11_connection_listener listener;
    struct x11_relay relay;
    struct watch watch; /* of XCB's end of the relay */
    struct watch server_watch;
    struct timer dispatch_soon;
    STAILQ_HEAD(, x11_await) awaited; /* in the order of their requests */
    unsigned answering;               /* the request whose callback is running */
    unsigned abandoned;               /* awaited replies that x11_forget has cancelled */
    uint64_t bytes_handled;
    unsigned server_grabs;
    bool is_paused; /* events are left unread */
    bool is_stalled;

    uint32_t next_id;
    uint32_t end_id;
    uint32_t asked_at_id; /* `next_id` when more were asked for; 0 once they have come */
};

enum x11_failure {
    X11_NOT_THERE, /* and may yet come */
    X11_UNUSABLE,
};

/* Connects to the display. Blocks, and touches no event loop, so that it can run on a worker. */
bool x11_connection_open(struct x11_connection *self, const char *name, enum x11_failure *failure,
                         struct error *error);

/*
 * Makes a connection that has just been opened fit for the event loop. Until it is started, it can
 * still wait for replies. Blocks.
 */
bool x11_connection_prepare(struct x11_connection *self, struct error *error);
void x11_connection_start(struct x11_connection *self, struct loop *loop,
                          struct x11_connection_listener listener);

/* Disconnects, after giving the server a moment to act on what was sent. Drops awaited replies. */
void x11_connection_destroy(struct x11_connection *self);

/*
 * Has the reply to a request passed to `callback`. Call it straight after the
 * request, and flush afterwards.
 */
void x11_await(struct x11_connection *self, unsigned sequence, x11_reply_callback *callback,
               void *context);
void x11_flush(struct x11_connection *self);

/* Cancels the callbacks of all awaited replies that have this context. */
void x11_forget(struct x11_connection *self, const void *context);

/*
 * Grab and ungrab the server, which listens to no other client in between. Unlike X's
 * own grabs, these nest.
 */
void x11_grab_server(struct x11_connection *self);
void x11_ungrab_server(struct x11_connection *self);

/* An id for a resource, which the very next request must make. */
uint32_t x11_new_id(struct x11_connection *self);

/* The bits in which the ids of one X client differ. */
static inline uint32_t x11_id_mask(const struct x11_connection *self)
{
    return xcb_get_setup(self->xcb)->resource_id_mask;
}

/* Looks up an extension, or returns NULL if the server lacks it. Blocks the first time for each. */
const xcb_query_extension_reply_t *x11_extension(struct x11_connection *self,
                                                 xcb_extension_t *extension);

/* Returns the atom for a name, or XCB_NONE on failure. Blocks. */
xcb_atom_t x11_intern(struct x11_connection *self, const char *name);

/*
 * Writes one spelling for :1, :1.0 and unix:1 to `id`, fit for a file's name. Returns false if
 * `name` is no display's name.
 */
bool x11_display_id(const char *name, char *id, size_t size);

/* Makes a window that is never shown, to own things and to be sent events. */
xcb_window_t x11_make_hidden_window(struct x11_connection *self, uint32_t events);

/* Sends an event to the client that made the window. */
void x11_send_event(struct x11_connection *self, xcb_window_t window, const void *event,
                    size_t size);
