#include "pipeline/delivery.h"

#include <assert.h>

#include "rfb/messages.h"

void delivery_init(struct delivery *self)
{
    *self = (struct delivery){0};
    outbox_init(&self->outbox);
    congestion_init(&self->congestion);
}

static void drop_pending(struct delivery *self)
{
    buffer_destroy(&self->pending.lead.bytes);
    buffer_destroy(&self->pending.tail.bytes);
    encoder_release(self->pending.pixels);
    encoder_release(self->pending.video);
    buffer_destroy(&self->held);
    self->pending = (struct pending_update){0};
    self->streaming = false;
    self->pieces_sent = 0;
    self->bytes_sent = 0;
}

void delivery_clear(struct delivery *self)
{
    drop_pending(self);
    outbox_clear(&self->outbox);
    blob_unref(self->posted);
    self->posted = NULL;
}

static void send_posted(struct delivery *self)
{
    if (!self->posted || delivery_is_encoding(self) || !outbox_is_empty(&self->outbox))
        return;
    outbox_add(&self->outbox, self->posted);
    blob_unref(self->posted);
    self->posted = NULL;
}

void delivery_post(struct delivery *self, struct blob *message)
{
    blob_unref(self->posted);
    self->posted = blob_ref(message);
    send_posted(self);
}

size_t delivery_take(struct delivery *self, uint8_t *out, size_t capacity)
{
    size_t count = outbox_take(&self->outbox, out, capacity);
    send_posted(self);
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

void delivery_start(struct delivery *self, struct pending_update pending)
{
    assert(!delivery_is_encoding(self));
    self->pending = pending;
    self->frames_sent += delivery_is_encoding(self);
}

static void write_head(struct delivery *self, unsigned rect_count)
{
    const struct buffer *lead = &self->pending.lead.bytes;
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
    const struct update *pixels = self->pending.pixels;
    while (pixels && self->pieces_sent < pixels->piece_count &&
           pixels->pieces[self->pieces_sent].bytes)
        write_piece(self, &pixels->pieces[self->pieces_sent++]);
}

static void write_rest(struct delivery *self, uint64_t now_us)
{
    const struct pending_update *pending = &self->pending;
    if (!self->streaming)
        write_head(self, pending->lead.count + pending->tail.count + (pending->video != NULL) +
                             (pending->pixels ? update_rect_count(pending->pixels) : 0));
    write_finished_pieces(self);
    if (pending->video)
        write_piece(self, pending->video->pieces);
    buffer_put(&self->outbox.tail, pending->tail.bytes.data, pending->tail.bytes.length);
    self->bytes_sent += pending->tail.bytes.length;
    if (self->streaming)
        rfb_write_rect_head(&self->outbox.tail, (box_t){0}, RFB_ENCODING_LAST_RECT);

    if (pending->pixels)
        congestion_on_spare(&self->congestion, update_refined_bytes(pending->pixels));
    if (congestion_on_sent(&self->congestion, self->bytes_sent, now_us) && pending->uses_fences)
        write_ping(self);
    buffer_put(&self->outbox.tail, self->held.data, self->held.length);
}

void delivery_advance(struct delivery *self, region_t *lossy, uint64_t now_us)
{
    const struct pending_update *pending = &self->pending;
    const struct update *pixels = pending->pixels;
    if (pixels && !update_is_finished(pixels)) {
        /* With LastRect the viewer decodes the first pieces while we encode the others. */
        if (!self->streaming && pending->may_use_last_rect && pixels->pieces[0].bytes) {
            write_head(self, RFB_UNTIL_LAST_RECT);
            self->streaming = true;
        }
        if (self->streaming)
            write_finished_pieces(self);
        return;
    }
    if (pending->video && !update_is_finished(pending->video))
        return;

    write_rest(self, now_us);
    if (pixels)
        update_track_lossy(pixels, lossy);
    if (pending->video)
        update_track_lossy(pending->video, lossy);
    drop_pending(self);
}
