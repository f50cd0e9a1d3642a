#include "x11/clipboard/clipboard.h"

#include <string.h>

#include "util/clock.h"
#include "util/text.h"
#include "x11/core/compound_text.h"

#define ANSWER_TIMEOUT_US (2 * SECOND_US) /* for each answer or piece */

void x11_clipboard_init(struct x11_clipboard *self, struct x11_connection *connection,
                        const xcb_atom_t *atoms)
{
    *self = (struct x11_clipboard){.connection = connection, .atoms = atoms};
    self->owner_event = (uint8_t)(x11_extension(connection, &xcb_xfixes_id)->first_event +
                                  XCB_XFIXES_SELECTION_NOTIFY);
    x11_selection_owner_init(&self->selection, connection, atoms);
    x11_traces_init(&self->traces, connection, atoms);
}

/* Deletes what an owner has sent to the retired requestor, where any program could read it. */
static void clear_retired(const struct x11_clipboard *self)
{
    xcb_delete_property(self->connection->xcb, self->retired, self->atoms[ATOM_CLIPBOARD]);
}

static void forget(struct x11_clipboard *self)
{
    /* Destroying the requestor is put off: an owner that is still sending may die of the error. */
    if (self->requestor != XCB_NONE) {
        if (self->retired != XCB_NONE)
            xcb_destroy_window(self->connection->xcb, self->retired);
        self->retired = self->requestor;
        clear_retired(self);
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
    x11_traces_destroy(&self->traces);
}

void x11_clipboard_wipe(struct x11_clipboard *self, bool whoever_owns_it)
{
    if (whoever_owns_it)
        x11_traces_wipe_all(&self->traces);
    x11_selection_owner_withdraw(&self->selection);
    forget(self);
    self->state = CLIPBOARD_UNKNOWN;
}

static bool is_same_text(const struct blob *text, const struct blob *other)
{
    return other && text->length > 0 && text->length == other->length &&
           memcmp(text->data, other->data, text->length) == 0;
}

static void put_received(struct x11_clipboard *self, struct buffer *text)
{
    const char *bytes = buffer_text(&self->received);
    if (self->type == self->atoms[ATOM_COMPOUND_TEXT])
        x11_put_compound_text(text, bytes, self->received.length);
    else if (self->type == XCB_ATOM_STRING)
        text_put_latin1(text, bytes, self->received.length);
    else
        text_put_valid(text, bytes, self->received.length);
}

static void finish(struct x11_clipboard *self, enum clipboard_state state)
{
    struct buffer text = {0};
    if (state == CLIPBOARD_KNOWN)
        put_received(self, &text);
    forget(self);
    self->text = blob_from_buffer(&text);
    self->is_what_we_set = is_same_text(self->text, self->selection.text);
    self->state = state;
    self->on_fetched(self->context);
}

static void on_timeout(void *context)
{
    finish(context, CLIPBOARD_STUCK);
}

static void ask_owner(struct x11_clipboard *self, xcb_atom_t target)
{
    self->target = self->type = target;
    self->request = 0;
    self->is_in_pieces = false;
    buffer_destroy(&self->received);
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

static bool is_text_type(const struct x11_clipboard *self, xcb_atom_t type)
{
    return type == self->atoms[ATOM_UTF8_STRING] || type == self->atoms[ATOM_COMPOUND_TEXT] ||
           type == XCB_ATOM_STRING;
}

/* Ends the fetch, or asks for STRING in place of compound text that is too long to convert. */
static void on_last_piece(struct x11_clipboard *self)
{
    if (self->type == self->atoms[ATOM_COMPOUND_TEXT] &&
        self->received.length > X11_MAX_COMPOUND_TEXT && self->target != XCB_ATOM_STRING)
        ask_owner(self, XCB_ATOM_STRING);
    else
        finish(self, CLIPBOARD_KNOWN);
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
    } else if (piece->type != self->target && memchr(xcb_get_property_value(piece), 0, length)) {
        /* Some owners answer with their image, whatever they were asked for. */
        buffer_destroy(&self->received);
        finish(self, CLIPBOARD_KNOWN);
    } else if (piece->bytes_after > 0 || self->received.length + length > CLIPBOARD_MAX_TEXT) {
        finish(self, CLIPBOARD_TOO_LONG);
    } else {
        buffer_put(&self->received, xcb_get_property_value(piece), length);
        if (length > 0 && is_text_type(self, piece->type))
            self->type = piece->type;
        if (!self->is_in_pieces || length == 0)
            on_last_piece(self);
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
    else if (self->target == self->atoms[ATOM_UTF8_STRING])
        ask_owner(self, self->atoms[ATOM_COMPOUND_TEXT]);
    else if (self->target != XCB_ATOM_STRING)
        ask_owner(self, XCB_ATOM_STRING);
    else
        finish(self, CLIPBOARD_KNOWN);
}

static void on_new_value(struct x11_clipboard *self, xcb_window_t window)
{
    if (window == self->requestor && self->is_in_pieces)
        read_piece(self);
    else if (window == self->retired)
        clear_retired(self);
}

static bool on_owner(struct x11_clipboard *self, const xcb_xfixes_selection_notify_event_t *notice,
                     bool input_lingers)
{
    bool is_wiped = x11_traces_on_owner(&self->traces, notice, input_lingers);
    if (notice->selection != self->atoms[ATOM_CLIPBOARD])
        return false;
    forget(self);
    self->was_copied = x11_traces_is_foreign(&self->traces, notice->owner);
    self->owner = self->was_copied && !is_wiped ? notice->owner : XCB_NONE;
    self->state = CLIPBOARD_UNKNOWN;
    x11_selection_owner_on_change(&self->selection, notice->owner, notice->selection_timestamp);
    return true;
}

bool x11_clipboard_on_event(struct x11_clipboard *self, const xcb_generic_event_t *event,
                            bool input_lingers)
{
    const xcb_property_notify_event_t *change = (const void *)event;
    const xcb_selection_request_event_t *request = (const void *)event;
    struct x11_selection_owner *blank = &self->traces.blank;
    x11_selection_owner_on_event(&self->selection, event);
    x11_traces_on_event(&self->traces, event);

    if ((event->response_type & ~X11_SENT_BY_A_CLIENT) == XCB_SELECTION_NOTIFY)
        on_answer(self, (const void *)event);
    else if (event->response_type == XCB_SELECTION_REQUEST)
        x11_selection_owner_answer(request->owner == blank->window ? blank : &self->selection,
                                   request);
    else if (event->response_type == XCB_PROPERTY_NOTIFY && change->state == XCB_PROPERTY_NEW_VALUE)
        on_new_value(self, change->window);
    else if (event->response_type == self->owner_event)
        return on_owner(self, (const void *)event, input_lingers);
    return false;
}
