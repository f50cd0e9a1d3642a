#include "x11/clipboard/clipboard.h"

#include <string.h>

#include "util/clock.h"
#include "util/text.h"
#include "x11/core/compound_text.h"

#define ANSWER_TIMEOUT_US (2 * SECOND_US) /* for each answer or piece */
#define IMAGE_TIMEOUT_US                                                                           \
    (10 * SECOND_US) /* a program may encode its image only when it is asked                       \
                      */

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

static void stop_receiving(struct x11_clipboard *self)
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
}

static void forget(struct x11_clipboard *self)
{
    stop_receiving(self);
    blob_unref(self->text);
    blob_unref(self->image);
    self->text = self->image = NULL;
    self->image_state = CLIPBOARD_UNKNOWN;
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

static bool is_fetching_image(const struct x11_clipboard *self)
{
    return self->image_state == CLIPBOARD_FETCHING;
}

/* Records the outcome for the text, and takes the buffer's bytes. */
static void set_text(struct x11_clipboard *self, enum clipboard_state state, struct buffer *text)
{
    self->text = blob_from_buffer(text);
    self->is_what_we_set = is_same_text(self->text, self->selection.clip);
    self->state = state;
}

static void finish_text(struct x11_clipboard *self, enum clipboard_state state)
{
    struct buffer text = {0};
    if (state == CLIPBOARD_KNOWN)
        put_received(self, &text);
    stop_receiving(self);
    set_text(self, state, &text);
}

static void finish_image(struct x11_clipboard *self, enum clipboard_state state)
{
    if (state == CLIPBOARD_KNOWN && starts_as_png(self->received.data, self->received.length))
        self->image = blob_from_buffer(&self->received);
    stop_receiving(self);
    self->image_state = state;
    /* A clipboard manager may encode an image anew, so its bytes prove nothing. */
    self->is_what_we_set =
        self->image && self->selection.clip && clip_is_image(self->selection.clip);
}

static void finish(struct x11_clipboard *self, enum clipboard_state state)
{
    if (is_fetching_image(self))
        finish_image(self, state);
    else
        finish_text(self, state);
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
    timer_start(&self->timeout, is_fetching_image(self) ? IMAGE_TIMEOUT_US : ANSWER_TIMEOUT_US);
}

/* Records that there is no text, so that nobody who wants only that waits for the image. */
static void begin_image(struct x11_clipboard *self)
{
    set_text(self, CLIPBOARD_KNOWN, &(struct buffer){0});
    self->image_state = CLIPBOARD_FETCHING;
    self->target = self->atoms[ATOM_IMAGE_PNG];
}

/* Ends the fetch with what has been received, or asks for an image in place of no text. */
static void on_all_received(struct x11_clipboard *self)
{
    if (self->received.length > 0 || !self->wants_image || is_fetching_image(self)) {
        finish(self, CLIPBOARD_KNOWN);
        return;
    }
    begin_image(self);
    ask_owner(self, self->target);
    self->on_fetched(self->context);
}

void x11_clipboard_fetch(struct x11_clipboard *self, bool or_image)
{
    if (self->state != CLIPBOARD_UNKNOWN && self->state != CLIPBOARD_STUCK)
        return;
    forget(self);
    self->state = CLIPBOARD_FETCHING;
    self->wants_image = or_image;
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
    if (!is_fetching_image(self) && self->type == self->atoms[ATOM_COMPOUND_TEXT] &&
        self->received.length > X11_MAX_COMPOUND_TEXT && self->target != XCB_ATOM_STRING)
        ask_owner(self, XCB_ATOM_STRING);
    else
        on_all_received(self);
}

static void add_piece(struct x11_clipboard *self, const xcb_get_property_reply_t *piece,
                      size_t length)
{
    size_t limit = is_fetching_image(self) ? CLIPBOARD_MAX_IMAGE : CLIPBOARD_MAX_TEXT;
    if (piece->bytes_after > 0 || self->received.length + length > limit) {
        finish(self, CLIPBOARD_TOO_LONG);
        return;
    }
    buffer_put(&self->received, xcb_get_property_value(piece), length);
    if (length > 0 && is_text_type(self, piece->type))
        self->type = piece->type;
    if (!self->is_in_pieces || length == 0)
        on_last_piece(self);
}

/*
 * Handles an owner that answers with its image, whatever it was asked for, as xclip does. Such an
 * owner takes no other request until it has sent all of it, so this answer has to serve.
 */
static void on_binary_piece(struct x11_clipboard *self, const xcb_get_property_reply_t *piece,
                            size_t length)
{
    buffer_destroy(&self->received);
    if (!self->wants_image || !starts_as_png(xcb_get_property_value(piece), length)) {
        finish(self, CLIPBOARD_KNOWN);
        return;
    }
    begin_image(self);
    add_piece(self, piece, length);
    if (is_fetching_image(self))
        self->on_fetched(self->context);
}

static void on_piece(void *context, const void *reply)
{
    struct x11_clipboard *self = context;
    const xcb_get_property_reply_t *piece = reply;
    if (self->request != self->connection->answering || !piece)
        return;
    size_t length = piece->format == 8 ? piece->value_len : 0;
    timer_start(&self->timeout, ANSWER_TIMEOUT_US);

    if (piece->type == self->atoms[ATOM_INCR])
        self->is_in_pieces = true;
    else if (!is_fetching_image(self) && piece->type != self->target &&
             memchr(xcb_get_property_value(piece), 0, length))
        on_binary_piece(self, piece, length);
    else
        add_piece(self, piece, length);
}

/* Reads the property and deletes it, which is what asks for the next piece. */
static void read_piece(struct x11_clipboard *self)
{
    uint32_t limit = self->wants_image ? CLIPBOARD_MAX_IMAGE : CLIPBOARD_MAX_TEXT;
    self->request = xcb_get_property(self->connection->xcb, true, self->requestor,
                                     self->atoms[ATOM_CLIPBOARD], XCB_ATOM_ANY, 0, limit / 4)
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
    else if (self->target == self->atoms[ATOM_COMPOUND_TEXT])
        ask_owner(self, XCB_ATOM_STRING);
    else
        on_all_received(self);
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
