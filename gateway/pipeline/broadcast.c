#include "pipeline/broadcast.h"

#include "pipeline/feed_send.h"
#include "util/clock.h"

/*
 * How long the loop polls after a press. A terminal echoes a key within this time, and waking up
 * twice would be a quarter of it.
 */
#define ECHO_WAIT_US MILLISECOND_US

/* An answer to a fence costs as much as an update, so a crowd shares 4,000 of them a second. */
#define PING_GAP_PER_FEED_US UINT64_C(250)

#define OVERLAY_LINGER_US (3 * SECOND_US) /* then the picture is exact again */

/* Starts a capture for a feed that is ready, if there is damage: now, or when the pace allows. */
static void capture_if_due(struct broadcast *self, uint64_t now_us)
{
    self->source->refresh_cursor(self->source);
    if (!self->source->can_capture(self->source))
        return;
    uint64_t wait_us =
        pace_take(&self->pace, self->pace.max_cpu_percent ? clock_cpu_us() : 0, now_us);
    if (wait_us == 0) {
        video_detector_on_delay(&self->detector, self->damaged_us ? now_us - self->damaged_us : 0);
        self->damaged_us = 0;
        self->source->capture(self->source);
    } else if (!timer_is_running(&self->capture_timer)) {
        timer_start(&self->capture_timer, wait_us);
    }
}

/*
 * Settles a request to resize that no new size will answer, because the X server refused
 * it or it was called off.
 */
static void notice_futile_resize(const struct broadcast *self, struct feed *feed)
{
    const struct display_resizer *resizer = self->resizer;
    if (feed->params.resize != RESIZE_UNDER_WAY || resizer->is_busy(resizer) ||
        !box_equal(feed->screen, self->source->screen(self->source)))
        return;
    feed->params.resize =
        box_equal(feed->screen, resizer->wanted(resizer)) ? RESIZE_NEEDLESS : RESIZE_REFUSED;
}

static void await_small_view(struct broadcast *self, const struct feed *feed, uint64_t now_us)
{
    if (feed->not_before_us > now_us && !timer_is_running(&self->small_timer))
        timer_start(&self->small_timer, feed->not_before_us - now_us);
}

static void send_to(struct broadcast *self, struct feed *feed, uint64_t now_us)
{
    if (!feed_is_ready(feed, now_us))
        return;
    feed->delivery.congestion.ping_gap_us = (self->feed_count - 1) * PING_GAP_PER_FEED_US;
    if (feed->curtain) {
        feed_send_curtain(feed, &self->curtains, &self->encoder, now_us);
        return;
    }
    if (!self->frame ||
        feed_send_margin(feed, self->frame, &self->curtains, &self->encoder, now_us))
        return;
    notice_futile_resize(self, feed);
    bool is_playing = video_detector_is_playing(&self->detector, now_us);
    struct picture picture = {
        .frame = self->frame,
        .cursor = self->source->cursor(self->source),
        .moving = activity_moving(&self->activity, now_us),
        .note = self->note,
        .overlay = self->overlay,
        .video_box = is_playing ? self->detector.box : (box_t){0},
        .video = is_playing && self->uses_h264 ? &self->video : NULL,
    };
    bool sent = feed_send(feed, &picture, &self->encoder, now_us);
    self->frames.sent += sent;
    await_small_view(self, feed, now_us);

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
    if (feed->curtain || !self->source->is_capturing(self->source))
        send_to(self, feed, now_us);
}

/* Serves every feed. One may leave the list while it is served, but is not freed. */
static void serve_all(void *context)
{
    struct broadcast *self = context;
    for (struct feed *feed = TAILQ_FIRST(&self->feeds), *next; feed; feed = next) {
        next = TAILQ_NEXT(feed, entry);
        broadcast_serve(self, feed);
    }
}

/* Serves the small views, and comes back if one still has to wait. */
static void serve_small_views(void *context)
{
    struct broadcast *self = context;
    uint64_t now_us = clock_now_us();
    serve_all(self);
    const struct feed *feed;
    TAILQ_FOREACH (feed, &self->feeds, entry)
        await_small_view(self, feed, now_us);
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

static void prune_video(void *context)
{
    struct broadcast *self = context;
    if (video_prune(&self->video, clock_now_us()))
        timer_start(&self->video_timer, SECOND_US);
}

static void forget_video(struct broadcast *self)
{
    self->detector = (struct video_detector){0};
    self->damaged_us = 0;
    video_set_box(&self->video, self->detector.box);
}

static void detect_video(struct broadcast *self, const struct delta *change, uint64_t now_us)
{
    video_detector_on_change(&self->detector, self->differ.kernels, self->frame, change, now_us);
    video_set_box(&self->video, self->detector.box);
    self->video.serial += delta_touches(change, self->video.box);
    if (self->detector.played_us != now_us)
        return;
    /* Its still parts too: the next frame of video would paint over whatever was made exact. */
    struct delta whole = {.dirty = region_of_box(self->detector.box)};
    activity_add(&self->activity, &whole, now_us);
    delta_destroy(&whole);
    if (!timer_is_running(&self->video_timer))
        timer_start(&self->video_timer, SECOND_US);
}

static void replace_frame(struct broadcast *self, struct frame *frame)
{
    encoder_forget(&self->encoder);
    frame_unref(self->frame);
    self->frame = frame ? frame_ref(frame) : NULL;
    if (!frame) {
        forget_video(self);
        curtains_clear(&self->curtains);
        text_pool_clear(&self->encoder.texts);
    }
}

/* Finds what a new frame changes. Where video has changed all over, it does not look closer. */
static void compare(struct broadcast *self, const struct frame *frame, const region_t *read,
                    struct delta *change)
{
    box_t renewed = video_detector_find_renewed(&self->detector, self->differ.kernels, self->frame,
                                                frame, clock_now_us());
    region_t rest = region_copy(read);
    region_subtract_box(&rest, renewed);
    if (!region_is_empty(&rest))
        differ_compare(&self->differ, self->frame, frame, &rest, change);
    region_add_box(&change->dirty, renewed);
    region_destroy(&rest);
}

void broadcast_on_frame(struct broadcast *self, struct frame *frame, const region_t *read)
{
    struct delta change;
    delta_init(&change);
    bool is_new =
        !self->frame || self->frame->width != frame->width || self->frame->height != frame->height;
    if (is_new)
        forget_video(self);
    else
        compare(self, frame, read, &change);
    replace_frame(self, frame);

    uint64_t now_us = clock_now_us();
    self->frames.captured += is_new || !delta_is_empty(&change);
    activity_add(&self->activity, &change, now_us);
    if (!delta_is_empty(&change))
        detect_video(self, &change, now_us);
    for (struct feed *feed = TAILQ_FIRST(&self->feeds), *next; feed; feed = next) {
        next = TAILQ_NEXT(feed, entry);
        if (feed->curtain)
            continue;
        if (is_new) {
            feed_on_new_picture(feed);
        } else if (!delta_is_empty(&change)) {
            self->frames.skipped += !feed->is_paused && !delta_is_empty(&feed->owed);
            feed_on_change(feed, &change);
        }
        send_to(self, feed, now_us);
    }
    if (!delta_is_empty(&change))
        loop_stay_awake(self->loop, 0);
    delta_destroy(&change);
}

void broadcast_hide_overlay(struct broadcast *self)
{
    self->overlay = (struct pointer_overlay){0};
    timer_stop(&self->overlay_timer);
    timer_start(&self->capture_timer, 0);
}

static void on_overlay_rested(void *context)
{
    broadcast_hide_overlay(context);
}

/*
 * Moves the pointer overlay to where the pointer is. A mouse reports far more often than anyone can
 * see, so viewers hear of it at the capture's pace.
 */
static void follow_pointer(struct broadcast *self)
{
    struct pointer_place place = self->source->find_pointer(self->source);
    if (self->pointer_serial == place.serial)
        return;
    self->pointer_serial = place.serial;
    self->overlay =
        (struct pointer_overlay){place.is_in_picture ? place.serial : 0, place.x, place.y};
    timer_start(&self->overlay_timer, OVERLAY_LINGER_US);
    if (!timer_is_running(&self->overlay_pace))
        timer_start(&self->overlay_pace, self->pace.frames.interval_us);
}

void broadcast_on_activity(struct broadcast *self)
{
    uint64_t now_us = clock_now_us();
    if (!self->damaged_us && self->source->can_capture(self->source))
        self->damaged_us = now_us;
    follow_pointer(self);
    unsigned cursor_serial = self->source->cursor(self->source)->serial;
    if (self->cursor_serial != cursor_serial) {
        self->cursor_serial = cursor_serial;
        serve_all(self);
        return;
    }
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
    if (!TAILQ_EMPTY(&self->feeds))
        self->source->rest(self->source);
    struct feed *feed;
    TAILQ_FOREACH (feed, &self->feeds, entry)
        feed_on_new_picture(feed);
    broadcast_hide_overlay(self);
}

void broadcast_set_note(struct broadcast *self, const char *note)
{
    self->note = note;
    serve_all(self);
}

void broadcast_on_input(struct broadcast *self, struct feed *feed)
{
    loop_stay_awake(self->loop, ECHO_WAIT_US);
    pace_on_input(&self->pace, clock_now_us());
    TAILQ_REMOVE(&self->feeds, feed, entry);
    TAILQ_INSERT_HEAD(&self->feeds, feed, entry);
}

size_t broadcast_unread_bytes(const struct broadcast *self)
{
    return self->encoder.live_bytes;
}

void broadcast_add(struct broadcast *self, struct feed *feed)
{
    TAILQ_INSERT_TAIL(&self->feeds, feed, entry);
    self->feed_count++;
}

void broadcast_remove(struct broadcast *self, struct feed *feed)
{
    TAILQ_REMOVE(&self->feeds, feed, entry);
    self->feed_count--;
    text_pool_move(&self->encoder.texts, &feed->text_version, 0);
    if (TAILQ_EMPTY(&self->feeds)) {
        replace_frame(self, NULL);
        self->source->rest(self->source);
    }
}

bool broadcast_init(struct broadcast *self, struct loop *loop, struct display_frames *source,
                    const struct display_resizer *resizer,
                    const struct broadcast_settings *settings, struct error *error)
{
    *self = (struct broadcast){.loop = loop,
                               .source = source,
                               .resizer = resizer,
                               .video.encoder = &self->encoder,
                               .uses_h264 = !settings->no_h264 && h264_is_built_in()};
    pace_init(&self->pace, settings->limits);
    TAILQ_INIT(&self->feeds);
    if (!encoder_init(&self->encoder, loop, kernels_best(), on_encoder_progress, self, error))
        return false;
    differ_init(&self->differ, kernels_best());
    activity_init(&self->activity);
    timer_init(&self->capture_timer, loop, serve_all, self);
    timer_init(&self->rest_timer, loop, serve_all, self);
    timer_init(&self->small_timer, loop, serve_small_views, self);
    timer_init(&self->video_timer, loop, prune_video, self);
    timer_init(&self->overlay_pace, loop, serve_all, self);
    timer_init(&self->overlay_timer, loop, on_overlay_rested, self);
    return true;
}

void broadcast_destroy(struct broadcast *self)
{
    timer_stop(&self->capture_timer);
    timer_stop(&self->rest_timer);
    timer_stop(&self->small_timer);
    timer_stop(&self->overlay_pace);
    timer_stop(&self->overlay_timer);
    timer_stop(&self->video_timer);
    forget_video(self);
    encoder_destroy(&self->encoder);
    activity_destroy(&self->activity);
    differ_destroy(&self->differ);
}
