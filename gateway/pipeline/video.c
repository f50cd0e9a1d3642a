#include "pipeline/video.h"

#include "util/clock.h"

/* The least time between key frames. One is as large as ten others, and goes to all in the tier. */
#define KEY_INTERVAL_US (500 * MILLISECOND_US)
#define UNUSED_US (2 * SECOND_US)

enum {
    MAX_FALLS = 6 /* half a minute */
};

/* The quantiser of each tier. Six more is about half the bytes. */
static const int quantisers[TIER_COUNT] = {22, 28, 34, 40};

static struct update *frame_of(const struct frame_ring *self, uint64_t number)
{
    return self->frames[number % FRAME_RING_LENGTH];
}

static void clear_ring(struct frame_ring *self)
{
    for (; self->first < self->end; self->first++)
        encoder_release(frame_of(self, self->first));
    h264_unref(self->codec);
    /* The numbers go on beyond every viewer's position. */
    *self = (struct frame_ring){.first = self->end + 1, .end = self->end + 1};
}

void video_set_box(struct video *self, box_t box)
{
    if (box_equal(box, self->box))
        return;
    self->box = box;
    self->serial++;
    for (int tier = 0; tier < TIER_COUNT; tier++)
        clear_ring(&self->rings[tier]);
}

bool video_prune(struct video *self, uint64_t now_us)
{
    bool is_any_left = false;
    for (struct frame_ring *ring = self->rings; ring < self->rings + TIER_COUNT; ring++) {
        if (ring->codec && now_us - ring->used_us >= UNUSED_US)
            clear_ring(ring);
        is_any_left |= ring->codec != NULL;
    }
    return is_any_left;
}

static void add_frame(struct video *self, struct frame_ring *ring, const struct video_order *order,
                      bool is_key)
{
    if (!ring->codec)
        ring->codec = h264_new(self->box, quantisers[ring - self->rings]);
    if (ring->end - ring->first == FRAME_RING_LENGTH)
        encoder_release(frame_of(ring, ring->first++));
    struct update_spec spec = {.changed = region_of_box(self->box),
                               .refined = region_empty(),
                               .encoding = RFB_ENCODING_H264,
                               .codec = ring->codec,
                               .is_key = is_key};
    ring->frames[ring->end++ % FRAME_RING_LENGTH] =
        encoder_start(self->encoder, order->frame, &spec);
    region_destroy(&spec.changed);
    ring->serial = self->serial;
    if (is_key) {
        ring->keyed_us = order->now_us;
        ring->needs_key = false;
    }
}

static bool can_catch_up(const struct frame_ring *ring, const struct video_order *order)
{
    const struct video_position *position = order->position;
    if (position->next < ring->first || ring->end - position->next >= FRAME_RING_LENGTH)
        return false;
    size_t missed = 0;
    for (uint64_t number = position->next; number + 1 < ring->end; number++)
        missed += frame_of(ring, number)->spec.is_key
                      ? 0
                      : frame_of(ring, number)->pieces[0].bytes->length;
    return missed <= order->max_missed;
}

static void hand_over(const struct video *self, struct frame_ring *ring, struct video_order *order)
{
    struct video_position *position = order->position;
    if (!box_equal(position->decoder_box, self->box) && !box_is_empty(position->decoder_box))
        h264_write_reset(order->missed, position->decoder_box);
    position->decoder_box = self->box;
    for (; position->next + 1 < ring->end; position->next++) {
        const struct blob *bytes = frame_of(ring, position->next)->pieces[0].bytes;
        buffer_put(&order->missed->bytes, bytes->data, bytes->length);
        order->missed->count++;
    }
    order->newest = encoder_share(frame_of(ring, position->next++));
    ring->used_us = order->now_us;
}

static bool is_busy(const struct frame_ring *ring)
{
    return ring->codec && !update_is_finished(frame_of(ring, ring->end - 1));
}

static bool is_key_due(const struct frame_ring *ring, uint64_t now_us)
{
    return !ring->codec || (ring->needs_key && now_us - ring->keyed_us >= KEY_INTERVAL_US);
}

/*
 * Puts a viewer into a ring, if it can. It begins only at a key frame of the present picture, and
 * so never sees an earlier one.
 */
static bool join(struct video *self, struct frame_ring *ring, struct video_order *order)
{
    struct video_position *position = order->position;
    if (!position->falls || order->now_us - position->fell_us >= KEY_INTERVAL_US << position->falls)
        ring->needs_key = true;
    if (ring->serial != self->serial && !is_busy(ring) && is_key_due(ring, order->now_us))
        add_frame(self, ring, order, true);
    if (ring->serial != self->serial || !frame_of(ring, ring->end - 1)->spec.is_key)
        return false;
    position->ring = ring;
    position->next = ring->end - 1;
    return true;
}

enum video_answer video_serve(struct video *self, struct video_order *order)
{
    struct video_position *position = order->position;
    if (position->ring && !can_catch_up(position->ring, order)) {
        position->falls = position->ring->codec ? MIN(position->falls + 1, MAX_FALLS) : 0;
        position->fell_us = order->now_us;
        position->ring = NULL;
    }
    /* Until its new tier has a key frame, it stays in the old one. */
    if (position->ring != &self->rings[order->tier] &&
        !join(self, &self->rings[order->tier], order) && !position->ring)
        return VIDEO_REFUSED;

    struct frame_ring *ring = position->ring;
    if (ring->serial != self->serial && is_busy(ring))
        return VIDEO_BUSY;
    if (ring->serial != self->serial)
        add_frame(self, ring, order, is_key_due(ring, order->now_us));
    if (position->next == ring->end)
        return VIDEO_REFUSED; /* it has that picture, and something has been drawn over it since */
    hand_over(self, ring, order);
    return VIDEO_SERVED;
}
