#include "x11/input/ping.h"

#include "util/clock.h"
#include "x11/window/properties.h"

#define BUSY_PROGRAM_US (10 * SECOND_US)
#define GRAB_TIMEOUT_US (3 * SECOND_US) /* a longer one is a menu or a drag, unless it freezes */
#define GRAB_POLL_US (10 * MILLISECOND_US)

void x11_ping_init(struct x11_ping *self, struct x11_connection *connection)
{
    *self = (struct x11_ping){.connection = connection,
                              .hidden = x11_make_hidden_window(connection, 0),
                              .protocols = x11_intern(connection, "WM_PROTOCOLS"),
                              .ping = x11_intern(connection, "_NET_WM_PING")};
    x11_rest_init(&self->rest, connection);
}

void x11_ping_destroy(struct x11_ping *self)
{
    x11_rest_destroy(&self->rest);
}

void x11_ping_note_button(struct x11_ping *self, unsigned button, bool down)
{
    uint16_t mask = button <= XCB_BUTTON_INDEX_5 ? (uint16_t)(XCB_BUTTON_MASK_1 << button >> 1) : 0;
    self->being_checked &= (uint16_t)~mask;
    self->released = down ? self->released & (uint16_t)~mask : self->released | mask;
}

static bool was_held_up_at(const struct x11_ping *self, uint64_t when_us)
{
    return self->grabbed_since_us &&
           (self->is_frozen || when_us < self->grabbed_since_us + GRAB_TIMEOUT_US);
}

static bool is_held_up(const struct x11_ping *self)
{
    return was_held_up_at(self, clock_now_us());
}

static void on_buttons(void *context, const void *reply)
{
    struct x11_ping *self = context;
    const xcb_query_pointer_reply_t *pointer = reply;
    self->is_frozen = pointer && pointer->mask & self->being_checked;
    if (self->is_frozen)
        self->released |= self->being_checked;
}

static void check_buttons(struct x11_ping *self)
{
    self->being_checked = self->released;
    self->released = 0;
    self->is_frozen = false;
    if (self->being_checked)
        x11_await(self->connection, xcb_query_pointer(self->connection->xcb, self->hidden).sequence,
                  on_buttons, self);
}

static void on_grab(void *context, const void *reply)
{
    struct x11_ping *self = context;
    const xcb_grab_pointer_reply_t *grab = reply;
    if (!grab || grab->status != XCB_GRAB_STATUS_ALREADY_GRABBED)
        self->grabbed_since_us = 0;
    else if (!self->grabbed_since_us)
        self->grabbed_since_us = clock_now_us();
}

static bool takes_pings(const struct x11_ping *self, const xcb_get_property_reply_t *protocols)
{
    for (uint32_t i = 0; protocols && i < protocols->value_len; i++)
        if (x11_property_number(protocols, i) == self->ping)
            return true;
    return false;
}

/*
 * Ends the search, and pings the window that it found, if any. A window that has not asked for
 * pings must never get one: xterm takes any such message as an order to close.
 */
static void finish(struct x11_ping *self, xcb_window_t window)
{
    self->awaited--;
    self->window = window;
    if (window == XCB_NONE || is_held_up(self))
        return;
    xcb_client_message_event_t message = {.response_type = XCB_CLIENT_MESSAGE,
                                          .format = 32,
                                          .window = window,
                                          .type = self->protocols,
                                          .data.data32 = {self->ping, self->serial, window}};
    x11_send_event(self->connection, window, &message, sizeof message);
}

static void on_protocols(void *context, const void *reply);

static void look_at(struct x11_ping *self, xcb_window_t window)
{
    self->candidate = window;
    if (window <= XCB_INPUT_FOCUS_POINTER_ROOT || window == self->connection->screen->root)
        finish(self, XCB_NONE);
    else
        x11_await(self->connection,
                  xcb_get_property(self->connection->xcb, false, window, self->protocols,
                                   XCB_ATOM_ATOM, 0, 32)
                      .sequence,
                  on_protocols, self);
}

static void on_parent(void *context, const void *reply)
{
    const xcb_query_tree_reply_t *tree = reply;
    look_at(context, tree ? tree->parent : XCB_NONE);
}

/*
 * Goes on to the parent of a window that has no protocols, since GTK gives the focus to a child of
 * the window that has them.
 */
static void on_protocols(void *context, const void *reply)
{
    struct x11_ping *self = context;
    const xcb_get_property_reply_t *protocols = reply;
    if (protocols && protocols->type == XCB_NONE)
        x11_await(self->connection, xcb_query_tree(self->connection->xcb, self->candidate).sequence,
                  on_parent, self);
    else
        finish(self, takes_pings(self, protocols) ? self->candidate : XCB_NONE);
}

static void on_focus(void *context, const void *reply)
{
    const xcb_get_input_focus_reply_t *focus = reply;
    look_at(context, focus ? focus->focus : XCB_NONE);
}

static void send_ping(struct x11_ping *self)
{
    xcb_connection_t *xcb = self->connection->xcb;
    self->may_be_lost = false;
    self->serial++;
    self->awaited++;
    self->asked_us = clock_now_us();
    check_buttons(self);
    x11_await(self->connection,
              xcb_grab_pointer(xcb, false, self->hidden, 0, XCB_GRAB_MODE_ASYNC,
                               XCB_GRAB_MODE_ASYNC, XCB_NONE, XCB_NONE, XCB_CURRENT_TIME)
                  .sequence,
              on_grab, self);
    x11_await(self->connection, xcb_get_input_focus(xcb).sequence, on_focus, self);
}

/* Sends a ping, unless one has been sent since then. */
static void ask_since(struct x11_ping *self, uint64_t sent_us)
{
    bool looks_again =
        was_held_up_at(self, self->asked_us) && clock_now_us() - self->asked_us >= GRAB_POLL_US;
    if (self->awaited == 0 && (self->asked_us <= sent_us || looks_again || self->may_be_lost))
        send_ping(self);
}

uint64_t x11_ping_wait_us(struct x11_ping *self, uint64_t sent_us, uint64_t guess_us)
{
    uint64_t now_us = clock_now_us();
    if (sent_us < self->handled_until_us || now_us - sent_us > BUSY_PROGRAM_US)
        return 0;
    ask_since(self, sent_us);
    if (self->awaited > 0 || is_held_up(self))
        return GRAB_POLL_US;
    uint64_t due_us = sent_us + (self->window != XCB_NONE ? BUSY_PROGRAM_US : guess_us);
    return due_us - MIN(due_us, now_us);
}

static bool has_handled(struct x11_ping *self, uint64_t sent_us, uint64_t guess_us, bool must_rest)
{
    if (sent_us < self->handled_until_us)
        return true;
    ask_since(self, MAX(sent_us, self->insisting_since_us - 1));
    return self->awaited == 0 && !is_held_up(self) && self->window == XCB_NONE &&
           clock_now_us() >= sent_us + guess_us &&
           (!must_rest ||
            x11_rest_seen_since(&self->rest, sent_us, self->candidate, X11_REST_OF_PROGRAM));
}

enum x11_readiness x11_ping_insist(struct x11_ping *self, uint64_t sent_us, uint64_t guess_us,
                                   bool must_rest)
{
    /* Whoever stopped asking has given up, and the focus may be elsewhere by now. */
    uint64_t now_us = clock_now_us();
    if (!self->insisting_since_us || now_us - self->insisted_us > SECOND_US)
        self->insisting_since_us = now_us;
    self->insisted_us = now_us;
    bool is_ready = has_handled(self, sent_us, guess_us, must_rest);
    if (!is_ready && now_us - self->insisting_since_us < BUSY_PROGRAM_US)
        return X11_NOT_YET;
    self->insisting_since_us = 0;
    return is_ready ? X11_READY : X11_IMPOSSIBLE;
}

/* A terminal takes no pings, and its children are whatever runs in it, so they are left out. */
bool x11_ping_is_at_rest(struct x11_ping *self, uint64_t sent_us)
{
    if (self->asked_us <= sent_us)
        ask_since(self, sent_us);
    bool takes_pings = self->window != XCB_NONE;
    bool is_unanswered = takes_pings && !is_held_up(self) && self->handled_until_us <= sent_us;
    return self->awaited == 0 && !is_unanswered &&
           x11_rest_seen_since(&self->rest, sent_us, self->candidate,
                               takes_pings ? X11_REST_OF_CHILDREN : X11_REST_OF_PROGRAM);
}

/* Looks for the answer to the last ping. It goes to the root window, whose events we get. */
void x11_ping_on_event(struct x11_ping *self, const xcb_generic_event_t *event)
{
    const xcb_client_message_event_t *message = (const void *)event;
    if (event->response_type == (XCB_CLIENT_MESSAGE | X11_SENT_BY_A_CLIENT) &&
        message->type == self->protocols && message->data.data32[0] == self->ping &&
        message->data.data32[1] == self->serial)
        self->handled_until_us = self->asked_us;
    if (event->response_type == XCB_DESTROY_NOTIFY && self->handled_until_us < self->asked_us)
        self->may_be_lost = self->awaited > 0 || self->window != XCB_NONE;
}
