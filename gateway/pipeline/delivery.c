#include "pipeline/delivery.h"

#include <assert.h>

#include "rfb/messages.h"

void delivery_init(struct delivery *self)
{
    *self = (struct delivery){0};
    outbox_init(&self->outbox);
    congestion_init(&self->congestion);
}

static void drop_parcel(struct delivery *self)
{
    buffer_destroy(&self->parcel.lead.bytes);
    buffer_destroy(&self->parcel.tail.bytes);
    encoder_release(self->parcel.pixels);
    encoder_release(self->parcel.video);
    buffer_destroy(&self->held);
    self->parcel = (struct parcel){0};
    self->streaming = false;
    self->pieces_sent = 0;
    self->bytes_sent = 0;
}

void delivery_clear(struct delivery *self)
{
    drop_parcel(self);
    outbox_clear(&self->outbox);
    blob_unref(self->letter);
    self->letter = NULL;
}

static void send_letter(struct delivery *self)
{
    if (!self->letter || delivery_is_encoding(self) || !outbox_is_empty(&self->outbox))
        return;
    outbox_add(&self->outbox, self->letter);
    blob_unref(self->letter);
    self->letter = NULL;
}

void delivery_post(struct delivery *self, struct blob *message)
{
    blob_unref(self->letter);
    self->letter = blob_ref(message);
    send_letter(self);
}

size_t delivery_take(struct delivery *self, uint8_t *out, size_t capacity)
{
    size_t count = outbox_take(&self->outbox, out, capacity);
    send_letter(self);
    return count;
}

struct buffer *delivery_message(struct delivery *self)
{
    return delivery_is_encoding(self) ? &self->held : &self->outbox.tail;
}

size_t delivery_backlog(const struct delivery *self)
{
    return self->held.length + self->outbox.tail.length;
}

static void write_ping(struct delivery *self)
{
    struct rfb_fence ping = {.flags = RFB_FENCE_REQUEST | RFB_FENCE_BLOCK_BEFORE};
    rfb_write_fence(&self->outbox.tail, &ping);
}

void delivery_ping(struct delivery *self, uint64_t now_us)
{
    if (delivery_is_encoding(self) || !congestion_has_room(&self->congestion, now_us))
        return;
    congestion_on_ping(&self->congestion, now_us);
    write_ping(self);
}

bool delivery_is_ready(const struct delivery *self, uint64_t now_us)
{
    return !delivery_is_encoding(self) && outbox_is_empty(&self->outbox) &&
           congestion_has_room(&self->congestion, now_us);
}

void delivery_start(struct delivery *self, struct parcel parcel)
{
    assert(!delivery_is_encoding(self));
    self->parcel = parcel;
    self->frames_sent += delivery_is_encoding(self);
}

static void write_head(struct delivery *self, unsigned rect_count)
{
    const struct buffer *lead = &self->parcel.lead.bytes;
    rfb_write_update_head(&self->outbox.tail, rect_count);
    buffer_put(&self->outbox.tail, lead->data, lead->length);
    self->bytes_sent += lead->length;
}

static void write_piece(struct delivery *self, const struct piece *piece)
{
    outbox_add(&self->outbox, piece->bytes);
    self->bytes_sent += piece->bytes->length;
}

static void write_finished_pieces(struct delivery *self)
{
    const struct update *pixels = self->parcel.pixels;
    while (pixels && self->pieces_sent < pixels->piece_count &&
           pixels->pieces[self->pieces_sent].bytes)
        write_piece(self, &pixels->pieces[self->pieces_sent++]);
}

static void write_rest(struct delivery *self, uint64_t now_us)
{
    const struct parcel *parcel = &self->parcel;
    if (!self->streaming)
        write_head(self, parcel->lead.count + parcel->tail.count + (parcel->video != NULL) +
                             (parcel->pixels ? update_rect_count(parcel->pixels) : 0));
    write_finished_pieces(self);
    if (parcel->video)
        write_piece(self, parcel->video->pieces);
    buffer_put(&self->outbox.tail, parcel->tail.bytes.data, parcel->tail.bytes.length);
    self->bytes_sent += parcel->tail.bytes.length;
    if (self->streaming)
        rfb_write_rect_head(&self->outbox.tail, (box_t){0}, RFB_ENCODING_LAST_RECT);

    if (parcel->pixels)
        congestion_on_spare(&self->congestion, update_refined_bytes(parcel->pixels));
    if (congestion_on_sent(&self->congestion, self->bytes_sent, now_us) && parcel->uses_fences)
        write_ping(self);
    buffer_put(&self->outbox.tail, self->held.data, self->held.length);
}

void delivery_advance(struct delivery *self, region_t *lossy, uint64_t now_us)
{
    const struct parcel *parcel = &self->parcel;
    const struct update *pixels = parcel->pixels;
    if (pixels && !update_is_finished(pixels)) {
        /* With LastRect the viewer decodes the first pieces while we encode the others. */
        if (!self->streaming && parcel->may_use_last_rect && pixels->pieces[0].bytes) {
            write_head(self, RFB_UNTIL_LAST_RECT);
            self->streaming = true;
        }
        if (self->streaming)
            write_finished_pieces(self);
        return;
    }
    if (parcel->video && !update_is_finished(parcel->video))
        return;

    write_rest(self, now_us);
    if (pixels)
        update_track_lossy(pixels, lossy);
    if (parcel->video)
        update_track_lossy(parcel->video, lossy);
    drop_parcel(self);
}
