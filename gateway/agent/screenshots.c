#include "agent/screenshots.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "screen/scale.h"
#include "util/base64.h"
#include "util/clock.h"

#define CAPTURE_INTERVAL_US (15 * MILLISECOND_US)

/* A window that was covered has to paint itself: the quiet to wait for, and the longest wait. */
#define REPAINT_QUIET_US (200 * MILLISECOND_US)
#define REPAINT_TIMEOUT_US SECOND_US

enum {
    MAX_AT_ONCE = 8 /* each holds up to three frames, or its file; the others wait for their turn */
};

static void stop_watching(struct screenshot *self)
{
    if (!self->snapshot)
        return;
    timer_stop(&self->timer);
    self->snapshot->close(self->snapshot);
    self->snapshot = NULL;
}

void screenshot_collect(struct screenshot *self)
{
    if (!self->has_place)
        return;
    self->has_place = false;
    self->owner->places_taken--;
    struct screenshot *next;
    TAILQ_FOREACH (next, &self->owner->unfinished, entry)
        if (next->state == SCREENSHOT_QUEUED)
            timer_start(&next->timer, 0);
}

static void finish(struct screenshot *self, enum screenshot_state state)
{
    stop_watching(self);
    self->state = state;
    frame_unref(self->frame);
    self->frame = NULL;
    TAILQ_REMOVE(&self->owner->unfinished, self, entry);
    if (self->file.length == 0)
        screenshot_collect(self);
    callback_run(self->owner->on_ended);
}

static void destroy(struct screenshot *self)
{
    screenshot_collect(self);
    timer_stop(&self->timer);
    free((char *)self->order.known_tags);
    buffer_destroy(&self->file);
    free(self);
}

static void turn_into_base64(struct buffer *file)
{
    struct buffer text = {0};
    base64_encode(&text, file->data, file->length);
    buffer_destroy(file);
    *file = text;
}

/* The frame as it was ordered, or NULL if that is the whole one. */
static struct frame *scale_as_ordered(const struct screenshot *self)
{
    box_t whole = frame_box(self->frame);
    box_t part = box_intersection(self->order.region, whole);
    if (box_is_empty(part))
        part = whole;
    box_t size = box_is_empty(self->order.size) ? part : self->order.size;
    if (box_equal(part, whole) && box_equal(size, whole))
        return NULL;
    return scale_frame(self->frame, part, box_width(size), box_height(size));
}

static void encode(struct job *job, int worker)
{
    (void)worker;
    struct screenshot *self = CONTAINER_OF(job, struct screenshot, job);
    struct frame *scaled = scale_as_ordered(self);
    const struct frame *frame = scaled ? scaled : self->frame;
    bool is_png = self->order.format == STILL_PNG;
    snprintf(self->tag, sizeof self->tag, "\"%016" PRIx64 "-%d\"", still_fingerprint(frame),
             is_png ? 0 : self->order.quality);
    if (!strstr(self->order.known_tags, self->tag)) {
        if (is_png)
            still_write_png(&self->file, frame);
        else
            still_write_jpeg(&self->file, frame, self->order.quality);
    }
    if (self->order.is_base64)
        turn_into_base64(&self->file);
    frame_unref(scaled);
}

static void on_encoded(struct job *job)
{
    struct screenshot *self = CONTAINER_OF(job, struct screenshot, job);
    finish(self, SCREENSHOT_DONE);
    if (self->is_abandoned)
        destroy(self);
}

static void start_encoding(void *context)
{
    struct screenshot *self = context;
    stop_watching(self);
    self->state = SCREENSHOT_ENCODING;
    self->job = (struct job){.run = encode, .done = on_encoded};
    workers_submit(&self->owner->worker, &self->job);
}

static void take_newest_frame(struct screenshot *self)
{
    if (!self->order.with_pointer) {
        start_encoding(self);
        return;
    }
    self->state = SCREENSHOT_FINDING_POINTER;
    self->snapshot->draw_pointer(self->snapshot, self->frame,
                                 (struct callback){start_encoding, self});
}

static void on_frame(void *context, struct frame *frame, const region_t *read)
{
    struct screenshot *self = context;
    if (!self->frame && self->order.is_on_hold)
        callback_run(self->owner->on_ended);
    if (self->frame)
        settle_on_frame(&self->settle, self->frame, frame, read, clock_now_us());
    else
        self->settle.quiet_since_us = self->began_us = self->captured_us;
    frame_unref(self->frame);
    self->frame = frame_ref(frame);
}

/* Captures, waits or takes the picture. It may close the snapshot, so on_frame must not call it. */
static void watch(struct screenshot *self)
{
    struct snapshot *snapshot = self->snapshot;
    if (snapshot->is_capturing(snapshot))
        return;
    self->has_changed = self->settle.quiet_since_us != self->began_us;
    bool repaints = snapshot->needs_repaint(snapshot);
    uint64_t quiet_us = MAX(self->order.quiet_us, repaints ? REPAINT_QUIET_US : 0);
    if (!self->has_changed)
        quiet_us = MAX(quiet_us, self->order.reaction_us);
    uint64_t quiet_at_us = self->settle.quiet_since_us + quiet_us;
    uint64_t give_up_us =
        self->ordered_us + (self->order.quiet_us ? self->order.timeout_us : REPAINT_TIMEOUT_US);
    /* Quiet during an action counts too, but its last step gets time to show. */
    if (self->acted_us)
        quiet_at_us =
            MAX(quiet_at_us, self->acted_us + (self->has_changed ? quiet_us / 2 : quiet_us));
    if (self->order.is_on_hold)
        quiet_at_us = give_up_us = UINT64_MAX;
    uint64_t now_us = clock_now_us();
    bool is_damaged = snapshot->can_capture(snapshot);

    self->has_settled = (is_damaged ? self->captured_us : now_us) >= quiet_at_us;
    if (self->frame && (self->has_settled || now_us >= give_up_us)) {
        self->has_settled |= self->order.quiet_us == 0;
        take_newest_frame(self);
        return;
    }
    if (self->order.window) /* it may move, or open a menu */
        self->owner->windows->scan_later(self->owner->windows);
    uint64_t due_us =
        is_damaged ? self->captured_us + CAPTURE_INTERVAL_US : MIN(quiet_at_us, give_up_us);
    if (due_us == UINT64_MAX)
        return;
    if (due_us > now_us) {
        timer_start(&self->timer, due_us - now_us);
    } else if (is_damaged) {
        self->captured_us = now_us;
        snapshot->capture(snapshot);
    }
}

static void advance(void *context)
{
    struct screenshot *self = context;
    if (self->state == SCREENSHOT_QUEUED && self->owner->places_taken < MAX_AT_ONCE) {
        self->owner->places_taken++;
        self->has_place = true;
        self->state = SCREENSHOT_WATCHING;
        struct display_frames *frames = self->owner->frames;
        self->snapshot = frames->open_snapshot(frames, self->order.window, on_frame, self);
        if (!self->snapshot->aim(self->snapshot))
            finish(self, SCREENSHOT_WINDOW_GONE);
    }
    if (self->state == SCREENSHOT_WATCHING)
        watch(self);
}

bool screenshot_awaits_action(const struct screenshot *self)
{
    return self->order.is_on_hold && self->frame;
}

void screenshot_go_on(struct screenshot *self)
{
    self->order.is_on_hold = false;
    self->ordered_us = self->acted_us = clock_now_us();
    watch(self);
}

struct screenshot *screenshots_add(struct screenshots *self, struct screenshot_order order)
{
    struct screenshot *screenshot = must_calloc(1, sizeof *screenshot);
    order.known_tags = must_have(strdup(order.known_tags));
    *screenshot = (struct screenshot){.owner = self, .order = order, .ordered_us = clock_now_us()};
    timer_init(&screenshot->timer, self->loop, advance, screenshot);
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

void screenshots_on_activity(struct screenshots *self)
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
        if (screenshot->state == SCREENSHOT_WATCHING &&
            !screenshot->snapshot->aim(screenshot->snapshot))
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

bool screenshots_init(struct screenshots *self, struct loop *loop, struct display_frames *frames,
                      struct display_windows *windows, struct callback on_ended,
                      struct error *error)
{
    *self = (struct screenshots){
        .loop = loop, .frames = frames, .windows = windows, .on_ended = on_ended};
    TAILQ_INIT(&self->unfinished);
    return workers_init(&self->worker, loop, 1, error);
}

void screenshots_destroy(struct screenshots *self)
{
    workers_destroy(&self->worker);
}
