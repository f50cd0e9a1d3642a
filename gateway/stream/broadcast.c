#include "stream/broadcast.h"

#include "util/clock.h"

/*
 * A fixed tick would delay every change by half a frame. So a change is captured at once, and only
 * a program that draws faster than anyone can see is held back.
 */
enum {
    CAPTURE_INTERVAL_US = 15000, /* a little over 60 Hz, so that a steady 60 is never held back */
    CAPTURE_BURST = 3,           /* programs often draw one change in two or three steps */
};

/* A terminal echoes a key within this time, and then waking up twice would be a quarter of it. */
#define ECHO_WAIT_US MILLISECOND_US

#define MARKER_LINGER_US (3 * SECOND_US) /* then the picture is exact again */

/* Some feed is ready. Starts a capture if there is damage, now or when the pace allows. */
static void capture_if_due(struct broadcast *self, uint64_t now_us)
{
    x11_cursor_refresh(&self->display->cursor);
    if (!x11_capture_can_start(&self->display->capture))
        return;
    uint64_t wait_us = throttle_wait_us(&self->pace, now_us);
    if (wait_us == 0) {
        throttle_use(&self->pace, now_us);
        x11_capture_start(&self->display->capture);
    } else if (!timer_is_running(&self->capture_timer)) {
        timer_start(&self->capture_timer, wait_us);
    }
}

static void send_to(struct broadcast *self, struct feed *feed, uint64_t now_us)
{
    if (!feed_is_ready(feed, now_us))
        return;
    if (feed->curtain) {
        feed_send_curtain(feed, &self->encoder, now_us);
        return;
    }
    if (!self->frame)
        return;
    struct picture picture = {self->frame, &self->display->cursor.cursor,
                              activity_moving(&self->activity, now_us), self->note, self->marker};
    bool sent = feed_send(feed, &picture, &self->encoder, now_us);

    /* Nothing else may happen by the time that what is lossy has come to rest. */
    bool may_be_lossy = !region_is_empty(&feed->lossy) || delivery_is_encoding(&feed->delivery);
    if (may_be_lossy && (sent || !region_is_empty(picture.moving)) &&
        !timer_is_running(&self->rest_timer))
        timer_start(&self->rest_timer, self->activity.period_end_us - now_us);
}

void broadcast_serve(struct broadcast *self, struct feed *feed)
{
    uint64_t now_us = clock_now_us();
    if (!feed_is_ready(feed, now_us))
        return;
    if (!feed->curtain)
        capture_if_due(self, now_us);
    /* While a capture is under way, a fresher frame is moments off. */
    if (feed->curtain || !x11_capture_is_busy(&self->display->capture))
        send_to(self, feed, now_us);
}

/* A feed may leave the list during its turn, but is not freed. */
static void serve_all(void *context)
{
    struct broadcast *self = context;
    for (struct feed *feed = TAILQ_FIRST(&self->feeds), *next; feed; feed = next) {
        next = TAILQ_NEXT(feed, entry);
        broadcast_serve(self, feed);
    }
}

static void on_encoder_progress(void *context)
{
    struct broadcast *self = context;
    uint64_t now_us = clock_now_us();
    for (struct feed *feed = TAILQ_FIRST(&self->feeds), *next; feed; feed = next) {
        next = TAILQ_NEXT(feed, entry);
        feed_advance(feed, now_us);
    }
    serve_all(self);
}

static void replace_frame(struct broadcast *self, struct frame *frame)
{
    encoder_forget(&self->encoder);
    frame_unref(self->frame);
    self->frame = frame ? frame_ref(frame) : NULL;
}

void broadcast_on_frame(struct broadcast *self, struct frame *frame, const region_t *read)
{
    struct delta change;
    delta_init(&change);
    bool is_new =
        !self->frame || self->frame->width != frame->width || self->frame->height != frame->height;
    if (!is_new)
        differ_compare(&self->differ, self->frame, frame, read, &change);
    replace_frame(self, frame);

    uint64_t now_us = clock_now_us();
    activity_add(&self->activity, &change, now_us);
    for (struct feed *feed = TAILQ_FIRST(&self->feeds), *next; feed; feed = next) {
        next = TAILQ_NEXT(feed, entry);
        if (feed->curtain)
            continue;
        if (is_new)
            feed_on_new_picture(feed);
        else if (!delta_is_empty(&change))
            feed_on_change(feed, &change);
        send_to(self, feed, now_us);
    }
    if (!delta_is_empty(&change))
        loop_stay_awake(self->loop, 0);
    delta_destroy(&change);
}

void broadcast_hide_marker(struct broadcast *self)
{
    self->marker = (struct marker){0};
    timer_stop(&self->marker_timer);
    timer_start(&self->capture_timer, 0);
}

static void on_marker_rested(void *context)
{
    broadcast_hide_marker(context);
}

/* A mouse reports far more often than anyone can see, so viewers hear of it at the capture's pace.
 */
static void follow_pointer(struct broadcast *self)
{
    if (self->pointer_serial == self->display->pointer.serial)
        return;
    self->pointer_serial = self->display->pointer.serial;
    bool is_shown = x11_display_find_pointer(self->display, &self->marker.x, &self->marker.y);
    self->marker.serial = is_shown ? self->pointer_serial : 0;
    timer_start(&self->marker_timer, MARKER_LINGER_US);
    if (!timer_is_running(&self->marker_pace))
        timer_start(&self->marker_pace, CAPTURE_INTERVAL_US);
}

void broadcast_on_news(struct broadcast *self)
{
    follow_pointer(self);
    if (self->cursor_serial != self->display->cursor.cursor.serial) {
        self->cursor_serial = self->display->cursor.cursor.serial;
        serve_all(self);
        return;
    }
    uint64_t now_us = clock_now_us();
    const struct feed *feed;
    TAILQ_FOREACH (feed, &self->feeds, entry) {
        if (!feed->curtain && feed_is_ready(feed, now_us)) {
            capture_if_due(self, now_us);
            return;
        }
    }
}

void broadcast_start_over(struct broadcast *self)
{
    replace_frame(self, NULL);
    if (self->display)
        x11_capture_rest(&self->display->capture);
    struct feed *feed;
    TAILQ_FOREACH (feed, &self->feeds, entry)
        feed_on_new_picture(feed);
    broadcast_hide_marker(self);
}

void broadcast_set_note(struct broadcast *self, const char *note)
{
    self->note = note;
    serve_all(self);
}

void broadcast_on_input(struct broadcast *self, struct feed *feed)
{
    loop_stay_awake(self->loop, ECHO_WAIT_US);
    throttle_grant(&self->pace, 2, clock_now_us()); /* the echo must not wait behind an animation */
    TAILQ_REMOVE(&self->feeds, feed, entry);
    TAILQ_INSERT_HEAD(&self->feeds, feed, entry);
}

void broadcast_add(struct broadcast *self, struct feed *feed)
{
    TAILQ_INSERT_TAIL(&self->feeds, feed, entry);
}

void broadcast_remove(struct broadcast *self, struct feed *feed)
{
    TAILQ_REMOVE(&self->feeds, feed, entry);
    if (TAILQ_EMPTY(&self->feeds)) {
        replace_frame(self, NULL);
        x11_capture_rest(&self->display->capture);
    }
}

bool broadcast_init(struct broadcast *self, struct loop *loop, struct error *error)
{
    *self = (struct broadcast){.loop = loop, .pace = {CAPTURE_INTERVAL_US, CAPTURE_BURST, 0}};
    TAILQ_INIT(&self->feeds);
    if (!encoder_init(&self->encoder, loop, kernels_best(), on_encoder_progress, self, error))
        return false;
    differ_init(&self->differ, kernels_best());
    activity_init(&self->activity);
    timer_init(&self->capture_timer, loop, serve_all, self);
    timer_init(&self->rest_timer, loop, serve_all, self);
    timer_init(&self->marker_pace, loop, serve_all, self);
    timer_init(&self->marker_timer, loop, on_marker_rested, self);
    return true;
}

void broadcast_destroy(struct broadcast *self)
{
    timer_stop(&self->capture_timer);
    timer_stop(&self->rest_timer);
    timer_stop(&self->marker_pace);
    timer_stop(&self->marker_timer);
    encoder_destroy(&self->encoder);
    activity_destroy(&self->activity);
    differ_destroy(&self->differ);
}
