#include "x11/clipboard/clipboard.h"

#include <xcb/xfixes.h>

#include "util/clock.h"
#include "util/text.h"

#define ANSWER_TIMEOUT_US (2 * SECOND_US) /* for each answer or piece */

void x11_clipboard_init(struct x11_clipboard *self, struct x11_connection *connection,
                        const xcb_atom_t *atoms)
{
    *self = (struct x11_clipboard){.connection = connection, .atoms = atoms};
    self->owner_event = (uint8_t)(x11_extension(connection, &xcb_xfixes_id)->first_event +
                                  XCB_XFIXES_SELECTION_NOTIFY);
    x11_selection_owner_init(&self->selection, connection, atoms);
    xcb_xfixes_select_selection_input(connection->xcb, connection->screen->root,
                                      atoms[ATOM_CLIPBOARD],
                                      XCB_XFIXES_SELECTION_EVENT_MASK_SET_SELECTION_OWNER |
                                          XCB_XFIXES_SELECTION_EVENT_MASK_SELECTION_WINDOW_DESTROY |
                                          XCB_XFIXES_SELECTION_EVENT_MASK_SELECTION_CLIENT_CLOSE);
}

static void forget(struct x11_clipboard *self)
{
    /* Destroying the requestor is put off: an owner that is still sending may die of the error. */
    if (self->requestor != XCB_NONE) {
        if (self->retired != XCB_NONE)
            xcb_destroy_window(self->connection->xcb, self->retired);
        self->retired = self->requestor;
    }
    self->requestor = XCB_NONE;
    self->request = 0;
    self->is_in_pieces = false;
    timer_stop(&self->timeout);
    buffer_destroy(&self->received);
    blob_unref(self->text);
    self->text = NULL;
}

void x11_clipboard_destroy(struct x11_clipboard *self)
{
    forget(self);
    x11_selection_owner_destroy(&self->selection);
}

void x11_clipboard_wipe(struct x11_clipboard *self, bool whoever_owns_it)
{
    xcb_connection_t *xcb = self->connection->xcb;
    x11_selection_owner_withdraw(&self->selection);
    if (whoever_owns_it) {
        xcb_set_selection_owner(xcb, XCB_NONE, self->atoms[ATOM_CLIPBOARD], XCB_CURRENT_TIME);
        xcb_set_selection_owner(xcb, XCB_NONE, XCB_ATOM_PRIMARY, XCB_CURRENT_TIME);
    }
    forget(self);
    self->state = CLIPBOARD_UNKNOWN;
}

static void finish(struct x11_clipboard *self, enum clipboard_state state)
{
    struct buffer text = {0};
    if (state == CLIPBOARD_KNOWN && self->target == XCB_ATOM_STRING)
        text_put_latin1(&text, buffer_text(&self->received), self->received.length);
    else if (state == CLIPBOARD_KNOWN)
        text_put_valid(&text, buffer_text(&self->received), self->received.length);
    forget(self);
    self->text = blob_from_buffer(&text);
    self->state = state;
    self->on_fetched(self->context);
}

static void on_timeout(void *context)
{
    finish(context, CLIPBOARD_STUCK);
}

static void ask_owner(struct x11_clipboard *self, xcb_atom_t target)
{
    self->target = target;
    xcb_convert_selection(self->connection->xcb, self->requestor, self->atoms[ATOM_CLIPBOARD],
                          target, self->atoms[ATOM_CLIPBOARD], XCB_CURRENT_TIME);
    timer_start(&self->timeout, ANSWER_TIMEOUT_US);
}

void x11_clipboard_fetch(struct x11_clipboard *self)
{
    if (self->state != CLIPBOARD_UNKNOWN && self->state != CLIPBOARD_STUCK)
        return;
    forget(self);
    self->state = CLIPBOARD_FETCHING;
    self->requestor = x11_make_hidden_window(self->connection, XCB_EVENT_MASK_PROPERTY_CHANGE);
    timer_init(&self->timeout, self->connection->watch.loop, on_timeout, self);
    ask_owner(self, self->atoms[ATOM_UTF8_STRING]);
    x11_flush(self->connection);
}

static void on_piece(void *context, const void *reply)
{
    struct x11_clipboard *self = context;
    const xcb_get_property_reply_t *piece = reply;
    if (self->request != self->connection->answering || !piece)
        return;
    size_t length = piece->format == 8 ? piece->value_len : 0;
    timer_start(&self->timeout, ANSWER_TIMEOUT_US);

    if (piece->type == self->atoms[ATOM_INCR]) {
        self->is_in_pieces = true;
    } else if (piece->bytes_after > 0 || self->received.length + length > CLIPBOARD_MAX_TEXT) {
        finish(self, CLIPBOARD_TOO_LONG);
    } else {
        buffer_put(&self->received, xcb_get_property_value(piece), length);
        if (!self->is_in_pieces || length == 0)
            finish(self, CLIPBOARD_KNOWN);
    }
}

/* Reads the property and deletes it, which is what asks for the next piece. */
static void read_piece(struct x11_clipboard *self)
{
    self->request =
        xcb_get_property(self->connection->xcb, true, self->requestor, self->atoms[ATOM_CLIPBOARD],
                         XCB_ATOM_ANY, 0, CLIPBOARD_MAX_TEXT / 4)
            .sequence;
    x11_await(self->connection, self->request, on_piece, self);
}

static void on_answer(struct x11_clipboard *self, const xcb_selection_notify_event_t *answer)
{
    if (self->requestor == XCB_NONE || answer->requestor != self->requestor || self->request)
        return;
    if (answer->property != XCB_NONE)
        read_piece(self);
    else if (self->target != XCB_ATOM_STRING)
        ask_owner(self, XCB_ATOM_STRING);
    else
        finish(self, CLIPBOARD_KNOWN);
}

bool x11_clipboard_on_event(struct x11_clipboard *self, const xcb_generic_event_t *event)
{
    const xcb_property_notify_event_t *change = (const void *)event;
    x11_selection_owner_on_event(&self->selection, event);

    if ((event->response_type & ~X11_SENT_BY_A_CLIENT) == XCB_SELECTION_NOTIFY) {
        on_answer(self, (const void *)event);
    } else if (event->response_type == XCB_PROPERTY_NOTIFY && self->is_in_pieces &&
               change->window == self->requestor && change->state == XCB_PROPERTY_NEW_VALUE) {
        read_piece(self);
    } else if (event->response_type == self->owner_event) {
        const xcb_xfixes_selection_notify_event_t *notice = (const void *)event;
        forget(self);
        self->owner = notice->owner;
        self->state = CLIPBOARD_UNKNOWN;
        x11_selection_owner_on_change(&self->selection, notice->owner, notice->selection_timestamp);
        return true;
    }
    return false;
}
