#include "x11/clipboard/traces.h"

#include <stdlib.h>
#include <string.h>

#include "util/clock.h"

/* How long after a private turn a copy that bears a time from within it is still looked for. */
#define WATCH_US (60 * SECOND_US)

/* Adds changes of properties, which the cut buffers are, to what we hear from the root window. */
static void follow_cut_buffers(struct x11_connection *connection)
{
    xcb_connection_t *xcb = connection->xcb;
    xcb_window_t root = connection->screen->root;
    xcb_get_window_attributes_reply_t *attributes =
        xcb_get_window_attributes_reply(xcb, xcb_get_window_attributes(xcb, root), NULL);
    uint32_t events =
        (attributes ? attributes->your_event_mask : 0) | XCB_EVENT_MASK_PROPERTY_CHANGE;
    xcb_change_window_attributes(xcb, root, XCB_CW_EVENT_MASK, &events);
    free(attributes);
}

void x11_traces_init(struct x11_traces *self, struct x11_connection *connection,
                     const xcb_atom_t *atoms)
{
    *self = (struct x11_traces){
        .connection = connection,
        .atoms = atoms,
        .clock = x11_make_hidden_window(connection, XCB_EVENT_MASK_PROPERTY_CHANGE),
        .selections = {{.name = atoms[ATOM_CLIPBOARD]},
                       {.name = XCB_ATOM_PRIMARY},
                       {.name = XCB_ATOM_SECONDARY}},
    };
    x11_selection_owner_init(&self->blank, connection, atoms);
    follow_cut_buffers(connection);
    for (int i = 0; i < X11_SELECTIONS; i++)
        xcb_xfixes_select_selection_input(
            connection->xcb, connection->screen->root, self->selections[i].name,
            XCB_XFIXES_SELECTION_EVENT_MASK_SET_SELECTION_OWNER |
                XCB_XFIXES_SELECTION_EVENT_MASK_SELECTION_WINDOW_DESTROY |
                XCB_XFIXES_SELECTION_EVENT_MASK_SELECTION_CLIENT_CLOSE);
}

void x11_traces_destroy(struct x11_traces *self)
{
    x11_selection_owner_destroy(&self->blank);
}

static void overwrite(struct x11_traces *self, struct x11_traced_selection *selection,
                      const char *text)
{
    struct buffer bytes = {0};
    buffer_printf(&bytes, "%s", text);
    struct blob *blob = blob_from_buffer(&bytes);
    x11_selection_owner_take(&self->blank, selection->name, blob);
    blob_unref(blob);
    selection->is_touched = false;
}

static void wipe_cut_buffers(struct x11_traces *self)
{
    for (xcb_atom_t name = XCB_ATOM_CUT_BUFFER0; name <= XCB_ATOM_CUT_BUFFER7; name++)
        xcb_delete_property(self->connection->xcb, self->connection->screen->root, name);
    self->are_cut_buffers_touched = false;
}

void x11_traces_wipe_all(struct x11_traces *self)
{
    for (int i = 0; i < X11_SELECTIONS; i++)
        overwrite(self, &self->selections[i], "");
    wipe_cut_buffers(self);
}

static void on_focus(void *context, const void *reply)
{
    struct x11_traces *self = context;
    const xcb_get_input_focus_reply_t *focus = reply;
    self->focus = focus ? focus->focus : XCB_NONE;
}

void x11_traces_set_private(struct x11_traces *self, bool is_private)
{
    self->is_private = is_private;
    if (is_private)
        return;
    for (int i = 0; i < X11_SELECTIONS; i++)
        if (self->selections[i].is_touched)
            overwrite(self, &self->selections[i], "");
    if (self->are_cut_buffers_touched)
        wipe_cut_buffers(self);

    xcb_connection_t *xcb = self->connection->xcb;
    x11_await(self->connection, xcb_get_input_focus(xcb).sequence, on_focus, self);
    xcb_change_property(xcb, XCB_PROP_MODE_REPLACE, self->clock, self->atoms[ATOM_TIMESTAMP],
                        XCB_ATOM_INTEGER, 32, 0, NULL);
    self->awaited_ends++;
}

static void on_end(struct x11_traces *self, xcb_timestamp_t time)
{
    self->awaited_ends--;
    self->ended_at = time;
    self->watch_until_us = clock_now_us() + WATCH_US;
    memset(self->newcomers, 0, sizeof self->newcomers);
}

static bool is_watching(const struct x11_traces *self)
{
    return self->awaited_ends > 0 || clock_now_us() < self->watch_until_us;
}

/* A cut buffer tells neither who wrote it nor why, and programs paste from the selection first. */
static void on_cut_buffer(struct x11_traces *self)
{
    if (self->is_private)
        self->are_cut_buffers_touched = true;
    else if (is_watching(self))
        wipe_cut_buffers(self);
}

static void on_property(struct x11_traces *self, const xcb_property_notify_event_t *event)
{
    if (event->window == self->clock && self->awaited_ends > 0)
        on_end(self, event->time);
    else if (event->window == self->connection->screen->root &&
             event->state == XCB_PROPERTY_NEW_VALUE && event->atom >= XCB_ATOM_CUT_BUFFER0 &&
             event->atom <= XCB_ATOM_CUT_BUFFER7)
        on_cut_buffer(self);
}

static bool is_same_client(const struct x11_traces *self, xcb_window_t one, xcb_window_t other)
{
    return ((one ^ other) & ~x11_id_mask(self->connection)) == 0;
}

bool x11_traces_is_foreign(const struct x11_traces *self, xcb_window_t window)
{
    return window != XCB_NONE && !is_same_client(self, window, self->clock);
}

static struct x11_traced_selection *find_selection(struct x11_traces *self, xcb_atom_t name)
{
    for (int i = 0; i < X11_SELECTIONS; i++)
        if (self->selections[i].name == name)
            return &self->selections[i];
    return NULL;
}

static void on_request(struct x11_traces *self, const xcb_selection_request_event_t *request)
{
    struct x11_traced_selection *selection = find_selection(self, request->selection);
    bool is_for_text =
        request->target == self->atoms[ATOM_UTF8_STRING] || request->target == XCB_ATOM_STRING;
    if (!selection || !is_for_text || !x11_traces_is_foreign(self, request->requestor))
        return;
    selection->reader = request->requestor;
    selection->read_nothing =
        request->owner == self->blank.window && self->blank.clip && self->blank.clip->length == 0;
}

void x11_traces_on_event(struct x11_traces *self, const xcb_generic_event_t *event)
{
    x11_selection_owner_on_event(&self->blank, event);
    if (event->response_type == XCB_PROPERTY_NOTIFY)
        on_property(self, (const void *)event);
    else if (event->response_type == XCB_SELECTION_REQUEST)
        on_request(self, (const void *)event);
    else if (event->response_type == XCB_CREATE_NOTIFY)
        self->newcomers[self->next_newcomer++ % X11_NEWCOMERS] =
            ((const xcb_create_notify_event_t *)event)->window;
}

static bool is_newcomer(const struct x11_traces *self, xcb_window_t window)
{
    for (int i = 0; i < X11_NEWCOMERS; i++)
        if (self->newcomers[i] == window)
            return true;
    return false;
}

/*
 * The text with which to overwrite a copy that another program has made after the turn, or NULL if
 * the copy is not the turn's.
 */
static const char *judge(const struct x11_traces *self,
                         const struct x11_traced_selection *selection,
                         const xcb_xfixes_selection_notify_event_t *notice, bool input_lingers)
{
    if (self->awaited_ends > 0)
        return "";
    /* Most programs date a copy by the key or the click that asked for it. Chromium does not. */
    bool is_late = input_lingers || (int32_t)(notice->selection_timestamp - self->ended_at) <= 0;
    if (is_same_client(self, notice->owner, self->focus))
        return is_late ? "" : NULL;
    if (is_newcomer(self, notice->owner)) /* such as the agent's xclip */
        return NULL;

    /* A manager takes over the text that it has read, but keeps its old one if that was empty. */
    bool has_read = is_same_client(self, notice->owner, selection->reader);
    if (has_read && !selection->read_nothing)
        return NULL;
    if (has_read && notice->owner == selection->last_copier)
        return " ";
    return is_late ? "" : NULL;
}

bool x11_traces_on_owner(struct x11_traces *self, const xcb_xfixes_selection_notify_event_t *notice,
                         bool input_lingers)
{
    struct x11_traced_selection *selection = find_selection(self, notice->selection);
    if (!selection)
        return false;
    x11_selection_owner_on_change(&self->blank, notice->owner, notice->selection_timestamp);

    bool is_copy = x11_traces_is_foreign(self, notice->owner);
    const char *replacement = is_copy && !self->is_private && is_watching(self)
                                  ? judge(self, selection, notice, input_lingers)
                                  : NULL;
    selection->is_touched |= is_copy && self->is_private;
    selection->reader = XCB_NONE;
    if (is_copy)
        selection->last_copier = notice->owner;
    if (replacement)
        overwrite(self, selection, replacement);
    return replacement != NULL;
}
