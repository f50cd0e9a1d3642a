#include "x11/clipboard/selection_owner.h"

#include "util/clock.h"
#include "util/text.h"

/* The bytes in one piece of a transfer, which the socket takes without waiting. */
enum {
    PIECE_SIZE = 64 * 1024
};

/*
 * How soon a program that has been sent something may ask for more. Chromium reads an image,
 * decodes and encodes it for the page's paste event, and then reads it again.
 */
#define TEXT_READER_US (300 * MILLISECOND_US)
#define IMAGE_READER_US (1500 * MILLISECOND_US)

void x11_selection_owner_init(struct x11_selection_owner *self, struct x11_connection *connection,
                              const xcb_atom_t *atoms)
{
    *self = (struct x11_selection_owner){
        .connection = connection, .atoms = atoms, .window = x11_make_hidden_window(connection, 0)};
}

static void end_transfer(struct x11_transfer *transfer)
{
    blob_unref(transfer->bytes);
    *transfer = (struct x11_transfer){0};
}

void x11_selection_owner_destroy(struct x11_selection_owner *self)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->transfers); i++)
        end_transfer(&self->transfers[i]);
    blob_unref(self->clip);
}

void x11_selection_owner_take(struct x11_selection_owner *self, xcb_atom_t selection,
                              struct blob *clip)
{
    blob_ref(clip);
    blob_unref(self->clip);
    self->clip = clip;
    xcb_set_selection_owner(self->connection->xcb, self->window, selection, XCB_CURRENT_TIME);
}

void x11_selection_owner_set(struct x11_selection_owner *self, struct blob *clip)
{
    x11_selection_owner_take(self, self->atoms[ATOM_CLIPBOARD], clip);
    x11_selection_owner_take(self, XCB_ATOM_PRIMARY, clip); /* from which terminals paste */
}

static void take_back(const struct x11_selection_owner *self, struct x11_delivery *delivery)
{
    if (delivery->requestor != XCB_NONE)
        xcb_delete_property(self->connection->xcb, delivery->requestor, delivery->property);
    *delivery = (struct x11_delivery){0};
}

static void note_delivery(struct x11_selection_owner *self, const struct x11_transfer *to)
{
    for (size_t i = 0; i < X11_MAX_DELIVERIES; i++)
        if (self->deliveries[i].requestor == to->requestor &&
            self->deliveries[i].property == to->property)
            return;
    struct x11_delivery *slot = &self->deliveries[self->next_delivery++ % X11_MAX_DELIVERIES];
    take_back(self, slot);
    *slot = (struct x11_delivery){to->requestor, to->property};
}

/* Replaces our window, which takes its selections with it and spares asking which are ours. */
void x11_selection_owner_withdraw(struct x11_selection_owner *self)
{
    x11_selection_owner_destroy(self);
    self->clip = NULL;
    for (size_t i = 0; i < X11_MAX_DELIVERIES; i++)
        take_back(self, &self->deliveries[i]);
    xcb_destroy_window(self->connection->xcb, self->window);
    self->window = x11_make_hidden_window(self->connection, 0);
}

/* Always changes our timestamp, since Chromium keeps using the text that it has until then. */
void x11_selection_owner_on_change(struct x11_selection_owner *self, xcb_window_t owner,
                                   xcb_timestamp_t since)
{
    if (owner == self->window)
        self->timestamp = since == self->timestamp ? since + 1 : since;
}

static void put(const struct x11_selection_owner *self, const struct x11_transfer *to,
                xcb_atom_t type, uint8_t format, size_t count, const void *items)
{
    xcb_change_property(self->connection->xcb, XCB_PROP_MODE_REPLACE, to->requestor, to->property,
                        type, format, (uint32_t)count, items);
}

static void note_reading(struct x11_selection_owner *self, const struct x11_transfer *transfer)
{
    self->needed_until_us =
        clock_now_us() + (clip_is_image(transfer->bytes) ? IMAGE_READER_US : TEXT_READER_US);
}

static void on_attributes(void *context, const void *reply)
{
    struct x11_selection_owner *self = context;
    const xcb_get_window_attributes_reply_t *attributes = reply;
    for (struct x11_transfer *transfer = self->transfers;
         transfer < self->transfers + X11_MAX_TRANSFERS; transfer++) {
        if (!transfer->bytes || transfer->request != self->connection->answering || !attributes)
            continue;
        /* On top of what else we hear from that window: it may be one that is being streamed. */
        uint32_t events = attributes->your_event_mask | XCB_EVENT_MASK_PROPERTY_CHANGE;
        xcb_change_window_attributes(self->connection->xcb, transfer->requestor, XCB_CW_EVENT_MASK,
                                     &events);
        put(self, transfer, self->atoms[ATOM_INCR], 32, 1,
            &(uint32_t){(uint32_t)transfer->bytes->length});
        x11_send_event(self->connection, transfer->requestor, &transfer->notice,
                       sizeof transfer->notice);
    }
}

/*
 * Sends the clip, whole or in pieces, and takes over `transfer.bytes`. Returns whether the
 * requestor can be told now.
 */
static bool send_clip(struct x11_selection_owner *self, struct x11_transfer transfer)
{
    note_delivery(self, &transfer);
    if (clip_is_image(transfer.bytes))
        note_reading(self, &transfer);
    if (transfer.bytes->length <= PIECE_SIZE) {
        put(self, &transfer, transfer.type, 8, transfer.bytes->length, transfer.bytes->data);
        end_transfer(&transfer);
        return true;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(self->transfers); i++)
        if (self->transfers[i].requestor == transfer.requestor &&
            self->transfers[i].property == transfer.property)
            end_transfer(&self->transfers[i]);
    struct x11_transfer *slot = &self->transfers[self->next_transfer++ % X11_MAX_TRANSFERS];
    end_transfer(slot);
    *slot = transfer;
    slot->request = xcb_get_window_attributes(self->connection->xcb, slot->requestor).sequence;
    x11_await(self->connection, slot->request, on_attributes, self);
    return false;
}

static struct blob *as_latin1(const struct blob *text)
{
    struct buffer bytes = {0};
    text_put_as_latin1(&bytes, (const char *)text->data, text->length);
    return blob_from_buffer(&bytes);
}

static bool has_type(const struct x11_selection_owner *self, xcb_atom_t type)
{
    if (self->clip && clip_is_image(self->clip))
        return type == self->atoms[ATOM_IMAGE_PNG];
    return type == self->atoms[ATOM_UTF8_STRING] || type == XCB_ATOM_STRING;
}

static void put_targets(const struct x11_selection_owner *self, const struct x11_transfer *to)
{
    const xcb_atom_t *atoms = self->atoms;
    const xcb_atom_t types[] = {atoms[ATOM_UTF8_STRING], XCB_ATOM_STRING, atoms[ATOM_IMAGE_PNG]};
    xcb_atom_t targets[2 + ARRAY_LENGTH(types)] = {atoms[ATOM_TARGETS], atoms[ATOM_TIMESTAMP]};
    size_t count = 2;
    for (size_t i = 0; i < ARRAY_LENGTH(types); i++)
        if (has_type(self, types[i]))
            targets[count++] = types[i];
    put(self, to, XCB_ATOM_ATOM, 32, count, targets);
}

void x11_selection_owner_answer(struct x11_selection_owner *self,
                                const xcb_selection_request_event_t *request)
{
    const xcb_atom_t *atoms = self->atoms;
    xcb_atom_t target = request->target;
    xcb_atom_t property = request->property ? request->property : target;
    struct x11_transfer transfer = {
        .requestor = request->requestor,
        .property = property,
        .type = target,
        .notice = {XCB_SELECTION_NOTIFY, 0, 0, request->time, request->requestor,
                   request->selection, target, property},
    };

    if (self->clip && has_type(self, target)) {
        transfer.bytes = target == XCB_ATOM_STRING ? as_latin1(self->clip) : blob_ref(self->clip);
        if (!send_clip(self, transfer))
            return;
    } else if (target == atoms[ATOM_TARGETS]) {
        put_targets(self, &transfer);
    } else if (target == atoms[ATOM_TIMESTAMP]) {
        put(self, &transfer, XCB_ATOM_INTEGER, 32, 1, &self->timestamp);
    } else {
        transfer.notice.property = XCB_NONE;
    }
    x11_send_event(self->connection, request->requestor, &transfer.notice, sizeof transfer.notice);
}

/* Sends the next piece when the requestor deletes the property. An empty piece ends the clip. */
static void on_property(struct x11_selection_owner *self, const xcb_property_notify_event_t *event)
{
    for (struct x11_transfer *transfer = self->transfers;
         transfer < self->transfers + X11_MAX_TRANSFERS; transfer++) {
        if (!transfer->bytes || event->state != XCB_PROPERTY_DELETE ||
            event->window != transfer->requestor || event->atom != transfer->property)
            continue;
        size_t count = MIN(transfer->bytes->length - transfer->sent, PIECE_SIZE);
        put(self, transfer, transfer->type, 8, count, transfer->bytes->data + transfer->sent);
        transfer->sent += count;
        note_reading(self, transfer);
        if (count == 0)
            end_transfer(transfer);
    }
}

void x11_selection_owner_on_event(struct x11_selection_owner *self,
                                  const xcb_generic_event_t *event)
{
    if (event->response_type == XCB_PROPERTY_NOTIFY)
        on_property(self, (const void *)event);
}
