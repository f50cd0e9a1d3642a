#include "agent/screenshots.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stream/stream.h"

#define CAPTURE_INTERVAL_US (15 * MILLISECOND_US)

/* For a window that was covered to paint itself: until it has been quiet this long, or at most. */
#define REPAINT_QUIET_US (200 * MILLISECOND_US)
#define REPAINT_TIMEOUT_US SECOND_US

enum {
    MAX_AT_ONCE = 8 /* each holds up to three frames; the others wait for their turn */
};

static struct x11_display *display_of(const struct screenshot *self)
{
    return self->owner->stream->display;
}

static void stop_watching(struct screenshot *self)
{
    if (self->state != SCREENSHOT_WATCHING && self->state != SCREENSHOT_FINDING_POINTER)
        return;
    timer_stop(&self->timer);
    x11_forget(&display_of(self)->connection, self);
    x11_snapshot_destroy(&self->snapshot, display_of(self));
}

static void finish(struct screenshot *self, enum screenshot_state state)
{
    struct screenshots *owner = self->owner;
    stop_watching(self);
    self->state = state;
    frame_unref(self->frame);
    self->frame = NULL;
    TAILQ_REMOVE(&owner->unfinished, self, entry);
    events_wake(&owner->stream->events);

    struct screenshot *next;
    TAILQ_FOREACH (next, &owner->unfinished, entry)
        if (next->state == SCREENSHOT_QUEUED)
            timer_start(&next->timer, 0);
}

static void destroy(struct screenshot *self)
{
    timer_stop(&self->timer);
    free((char *)self->order.known_tags);
    buffer_destroy(&self->file);
    free(self);
}

static void encode(struct job *job, int worker)
{
    (void)worker;
    struct screenshot *self = CONTAINER_OF(job, struct screenshot, job);
    bool is_png = self->order.format == STILL_PNG;
    snprintf(self->tag, sizeof self->tag, "\"%016" PRIx64 "-%d\"", still_fingerprint(self->frame),
             is_png ? 0 : self->order.quality);
    if (strstr(self->order.known_tags, self->tag))
        return;
    if (is_png)
        still_write_png(&self->file, self->frame);
    else
        still_write_jpeg(&self->file, self->frame, self->order.quality);
}

static void on_encoded(struct job *job)
{
    struct screenshot *self = CONTAINER_OF(job, struct screenshot, job);
    finish(self, SCREENSHOT_DONE);
    if (self->is_abandoned)
        destroy(self);
}

static void start_encoding(struct screenshot *self)
{
    stop_watching(self);
    self->state = SCREENSHOT_ENCODING;
    self->job = (struct job){.run = encode, .done = on_encoded};
    workers_submit(&self->owner->worker, &self->job);
}

static void on_pointer(void *context, const void *reply)
{
    struct screenshot *self = context;
    const xcb_query_pointer_reply_t *pointer = reply;
    if (pointer)
        frame_draw_cursor(self->frame, &display_of(self)->cursor.cursor,
                          pointer->root_x - self->snapshot.box.x1,
                          pointer->root_y - self->snapshot.box.y1);
    start_encoding(self);
}

static void take_newest_frame(struct screenshot *self)
{
    struct x11_connection *connection = &display_of(self)->connection;
    if (!self->order.with_pointer) {
        start_encoding(self);
        return;
    }
    self->state = SCREENSHOT_FINDING_POINTER;
    x11_cursor_refresh(&display_of(self)->cursor);
    x11_await(connection, xcb_query_pointer(connection->xcb, connection->screen->root).sequence,
              on_pointer, self);
    x11_flush(connection);
}

static void on_frame(void *context, struct frame *frame, const region_t *read)
{
    struct screenshot *self = context;
    if (self->frame)
        settle_on_frame(&self->settle, self->frame, frame, read, clock_now_us());
    else
        self->settle.quiet_since_us = self->captured_us;
    frame_unref(self->frame);
    self->frame = frame_ref(frame);
}

/* Never from inside the capture's callback, since it may destroy the capture. */
static void watch(struct screenshot *self)
{
    struct x11_capture *capture = &self->snapshot.capture;
    if (x11_capture_is_busy(capture))
        return;
    bool repaints = x11_snapshot_needs_repaint(&self->snapshot);
    uint64_t quiet_us = MAX(self->order.quiet_us, repaints ? REPAINT_QUIET_US : 0);
    uint64_t quiet_at_us = self->settle.quiet_since_us + quiet_us;
    uint64_t give_up_us =
        self->ordered_us + (self->order.quiet_us ? self->order.timeout_us : REPAINT_TIMEOUT_US);
    uint64_t now_us = clock_now_us();
    bool is_damaged = x11_capture_can_start(capture);

    self->has_settled = (is_damaged ? self->captured_us : now_us) >= quiet_at_us;
    if (self->frame && (self->has_settled || now_us >= give_up_us)) {
        self->has_settled |= self->order.quiet_us == 0;
        take_newest_frame(self);
        return;
    }
    if (self->order.window) /* it may move, or open a menu */
        x11_tree_watcher_scan_later(&display_of(self)->watcher);
    uint64_t due_us =
        is_damaged ? self->captured_us + CAPTURE_INTERVAL_US : MIN(quiet_at_us, give_up_us);
    if (due_us > now_us) {
        timer_start(&self->timer, due_us - now_us);
    } else if (is_damaged) {
        self->captured_us = now_us;
        x11_capture_start(capture);
    }
}

static bool has_room(const struct screenshots *self)
{
    int count = 0;
    const struct screenshot *other;
    TAILQ_FOREACH (other, &self->unfinished, entry)
        count += other->state != SCREENSHOT_QUEUED;
    return count < MAX_AT_ONCE;
}

static void advance(void *context)
{
    struct screenshot *self = context;
    if (self->state == SCREENSHOT_QUEUED && has_room(self->owner)) {
        self->state = SCREENSHOT_WATCHING;
        x11_snapshot_init(&self->snapshot, display_of(self), self->order.window, on_frame, self);
        if (!x11_snapshot_aim(&self->snapshot))
            finish(self, SCREENSHOT_WINDOW_GONE);
    }
    if (self->state == SCREENSHOT_WATCHING)
        watch(self);
}

struct screenshot *screenshots_add(struct screenshots *self, struct screenshot_order order)
{
    struct screenshot *screenshot = must_calloc(1, sizeof *screenshot);
    order.known_tags = must_have(strdup(order.known_tags));
    *screenshot = (struct screenshot){.owner = self, .order = order, .ordered_us = clock_now_us()};
    timer_init(&screenshot->timer, self->stream->loop, advance, screenshot);
    TAILQ_INSERT_TAIL(&self->unfinished, screenshot, entry);
    advance(screenshot);
    return screenshot;
}

void screenshot_free(struct screenshot *self)
{
    if (self->state == SCREENSHOT_ENCODING) {
        self->is_abandoned = true;
        workers_cancel(&self->owner->worker, &self->job);
        return;
    }
    if (self->state < SCREENSHOT_DONE)
        finish(self, SCREENSHOT_DONE);
    destroy(self);
}

void screenshots_on_news(struct screenshots *self)
{
    struct screenshot *screenshot;
    TAILQ_FOREACH (screenshot, &self->unfinished, entry)
        if (screenshot->state == SCREENSHOT_WATCHING)
            watch(screenshot);
}

void screenshots_on_tree(struct screenshots *self)
{
    for (struct screenshot *screenshot = TAILQ_FIRST(&self->unfinished), *next; screenshot;
         screenshot = next) {
        next = TAILQ_NEXT(screenshot, entry);
        if (screenshot->state == SCREENSHOT_WATCHING && !x11_snapshot_aim(&screenshot->snapshot))
            finish(screenshot, SCREENSHOT_WINDOW_GONE);
    }
}

void screenshots_on_lost(struct screenshots *self)
{
    for (struct screenshot *screenshot = TAILQ_FIRST(&self->unfinished), *next; screenshot;
         screenshot = next) {
        next = TAILQ_NEXT(screenshot, entry);
        if (screenshot->state != SCREENSHOT_ENCODING)
            finish(screenshot, SCREENSHOT_DISPLAY_LOST);
    }
}

bool screenshots_init(struct screenshots *self, struct stream *stream, struct error *error)
{
    self->stream = stream;
    TAILQ_INIT(&self->unfinished);
    return workers_init(&self->worker, stream->loop, 1, error);
}

void screenshots_destroy(struct screenshots *self)
{
    workers_destroy(&self->worker);
}
