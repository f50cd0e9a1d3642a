#include "pipeline/video.h"

#include "util/clock.h"

/* A key frame is ten of the others, and goes to all in the tier. */
#define KEY_INTERVAL_US (500 * MILLISECOND_US)
#define UNUSED_US (2 * SECOND_US)

enum {
    MAX_FALLS = 6 /* half a minute */
};

/* Six more is about half the bytes. */
static const int quantisers[TIER_COUNT] = {22, 28, 34, 40};

static struct update *frame_of(const struct reel *self, uint64_t number)
{
    return self->frames[number % REEL_LENGTH];
}

static void clear_reel(struct reel *self)
{
    for (; self->first < self->end; self->first++)
        encoder_release(frame_of(self, self->first));
    h264_unref(self->codec);
    *self = (struct reel){.first = self->end + 1, .end = self->end + 1}; /* beyond every seat */
}

void video_set_box(struct video *self, box_t box)
{
    if (box_equal(box, self->box))
        return;
    self->box = box;
    self->serial++;
    for (int tier = 0; tier < TIER_COUNT; tier++)
        clear_reel(&self->reels[tier]);
}

bool video_prune(struct video *self, uint64_t now_us)
{
    bool is_any_left = false;
    for (struct reel *reel = self->reels; reel < self->reels + TIER_COUNT; reel++) {
        if (reel->codec && now_us - reel->used_us >= UNUSED_US)
            clear_reel(reel);
        is_any_left |= reel->codec != NULL;
    }
    return is_any_left;
}

static void add_frame(struct video *self, struct reel *reel, const struct video_order *order,
                      bool is_key)
{
    if (!reel->codec)
        reel->codec = h264_new(self->box, quantisers[reel - self->reels]);
    if (reel->end - reel->first == REEL_LENGTH)
        encoder_release(frame_of(reel, reel->first++));
    struct recipe recipe = {.changed = region_of_box(self->box),
                            .refined = region_empty(),
                            .encoding = RFB_ENCODING_H264,
                            .codec = reel->codec,
                            .is_key = is_key};
    reel->frames[reel->end++ % REEL_LENGTH] = encoder_start(self->encoder, order->frame, &recipe);
    region_destroy(&recipe.changed);
    reel->serial = self->serial;
    if (is_key) {
        reel->keyed_us = order->now_us;
        reel->needs_key = false;
    }
}

static bool can_catch_up(const struct reel *reel, const struct video_order *order)
{
    const struct video_seat *seat = order->seat;
    if (seat->next < reel->first || reel->end - seat->next >= REEL_LENGTH)
        return false;
    size_t missed = 0;
    for (uint64_t number = seat->next; number + 1 < reel->end; number++)
        missed += frame_of(reel, number)->recipe.is_key
                      ? 0
                      : frame_of(reel, number)->pieces[0].bytes->length;
    return missed <= order->max_missed;
}

static void hand_over(const struct video *self, struct reel *reel, struct video_order *order)
{
    struct video_seat *seat = order->seat;
    if (!box_equal(seat->decoder_box, self->box) && !box_is_empty(seat->decoder_box))
        h264_write_reset(order->missed, seat->decoder_box);
    seat->decoder_box = self->box;
    for (; seat->next + 1 < reel->end; seat->next++) {
        const struct blob *bytes = frame_of(reel, seat->next)->pieces[0].bytes;
        buffer_put(&order->missed->bytes, bytes->data, bytes->length);
        order->missed->count++;
    }
    order->newest = encoder_share(frame_of(reel, seat->next++));
    reel->used_us = order->now_us;
}

static bool is_busy(const struct reel *reel)
{
    return reel->codec && !update_is_finished(frame_of(reel, reel->end - 1));
}

static bool is_key_due(const struct reel *reel, uint64_t now_us)
{
    return !reel->codec || (reel->needs_key && now_us - reel->keyed_us >= KEY_INTERVAL_US);
}

/* A viewer begins only at a key frame of the present picture, and so never sees an earlier one. */
static bool join(struct video *self, struct reel *reel, struct video_order *order)
{
    struct video_seat *seat = order->seat;
    if (!seat->falls || order->now_us - seat->fell_us >= KEY_INTERVAL_US << seat->falls)
        reel->needs_key = true;
    if (reel->serial != self->serial && !is_busy(reel) && is_key_due(reel, order->now_us))
        add_frame(self, reel, order, true);
    if (reel->serial != self->serial || !frame_of(reel, reel->end - 1)->recipe.is_key)
        return false;
    seat->reel = reel;
    seat->next = reel->end - 1;
    return true;
}

enum video_answer video_serve(struct video *self, struct video_order *order)
{
    struct video_seat *seat = order->seat;
    if (seat->reel && !can_catch_up(seat->reel, order)) {
        seat->falls = seat->reel->codec ? MIN(seat->falls + 1, MAX_FALLS) : 0;
        seat->fell_us = order->now_us;
        seat->reel = NULL;
    }
    /* Until its new tier has a key frame, it stays in the old one. */
    if (seat->reel != &self->reels[order->tier] && !join(self, &self->reels[order->tier], order) &&
        !seat->reel)
        return VIDEO_REFUSED;

    struct reel *reel = seat->reel;
    if (reel->serial != self->serial && is_busy(reel))
        return VIDEO_BUSY;
    if (reel->serial != self->serial)
        add_frame(self, reel, order, is_key_due(reel, order->now_us));
    if (seat->next == reel->end)
        return VIDEO_REFUSED; /* it has that picture, and something has been drawn over it since */
    hand_over(self, reel, order);
    return VIDEO_SERVED;
}
