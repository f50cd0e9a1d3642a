#include "record/video_track.h"

#include <stdlib.h>

/* The time between frames grows with the share of the picture that has changed, as their cost does.
 */
#define MIN_INTERVAL_US (100 * MILLISECOND_US)
#define MAX_INTERVAL_US (250 * MILLISECOND_US)

#define REST_US (500 * MILLISECOND_US) /* with no large change, before a picture is sharpened */
#define TICK_US SECOND_US
#define FIRST_FRAME_TIMEOUT_US (2 * SECOND_US) /* a window may take a second to paint itself */
#define LARGE_SHARE 0.1
#define KEY_SHARE 0.5 /* such a change costs about as much as a key frame */

enum {
    MIN_KEY_INTERVAL_MS = 10000,
    MAX_FRAMES_BETWEEN_KEYS = 300, /* a player has to decode that many to seek */
    MAX_BLINK_AREA = 32 * 48,      /* of the macroblocks around a caret */
};

static void encode(struct job *job, int worker)
{
    (void)worker;
    struct video_track *track = CONTAINER_OF(job, struct video_track, job.job);
    struct frame_job *self = &track->job;
    struct mp4_sample *sample = &self->sample;
    if (self->frame && !box_equal(frame_box(self->frame), track->size)) {
        movie_free(track->movie);
        track->movie = movie_new(sample->width, sample->height);
        sample->is_key = true;
    }
    if (self->frame)
        self->change = movie_paint(track->movie, self->frame, &self->changed, self->cursor,
                                   self->pointer.x, self->pointer.y);
    if (self->frame && self->change.share == 0 && !sample->is_key)
        return;
    sample->is_key |= self->may_be_key && self->change.share >= KEY_SHARE;
    self->is_fine = self->may_be_fine && self->change.share < LARGE_SHARE;
    movie_encode(track->movie, sample->is_key, self->is_fine, &sample->bytes);
}

static void write_sample(struct video_track *self, const struct frame_job *job)
{
    const struct mp4_sample *sample = &job->sample;
    box_t size = box_at(0, 0, sample->width, sample->height);
    mp4_add(&self->mp4, sample);
    uint64_t time_ms = self->mp4.last.time_ms;

    bool is_blink = box_equal(job->change.box, self->last_change) &&
                    box_area(job->change.box) <= MAX_BLINK_AREA;
    if (job->frame && !is_blink)
        timeline_note_activity(self->timeline, time_ms);
    if (job->frame)
        self->last_change = job->change.box;
    if (!box_equal(size, self->size) || job->window != self->shown_window)
        timeline_add_at(self->timeline, LINE_SIZE, time_ms,
                        json_pack("{si si so?}", "width", sample->width, "height", sample->height,
                                  "window", job->window ? json_integer(job->window) : NULL));
    if (sample->is_key) {
        timeline_add_at(self->timeline, LINE_KEYFRAME, time_ms,
                        json_pack("{sI}", "offset", (json_int_t)self->mp4.last.offset));
        self->key_ms = time_ms;
    }
    storage_flush(self->mp4.storage);
    self->frames_since_key = sample->is_key ? 0 : self->frames_since_key + 1;
    self->ends_with_repeat = !job->frame && !self->is_coarse;
    self->is_coarse = !job->is_fine;
    self->size = size;
    self->shown_window = job->window;
    if (job->change.share >= LARGE_SHARE)
        timer_start_tick(&self->rest, REST_US);
    if (job->frame)
        timer_start_tick(&self->tick, TICK_US);
}

static void on_encoded(struct job *done)
{
    struct video_track *self = CONTAINER_OF(done, struct video_track, job.job);
    struct frame_job *job = &self->job;
    self->is_encoding = false;
    if (job->sample.bytes.length > 0 && self->state != TRACK_FINISHED)
        write_sample(self, job);
    if (job->frame && self->state == TRACK_RUNNING)
        timer_start_tick(&self->pace,
                         MIN_INTERVAL_US +
                             (uint64_t)(job->change.share * (MAX_INTERVAL_US - MIN_INTERVAL_US)));
    frame_unref(job->frame);
    region_destroy(&job->changed);
    buffer_destroy(&job->sample.bytes);
    video_track_update(self);
    callback_run(self->on_change);
}

/* Has a frame encoded, which differs from the last within `changed`; or the last again, for NULL.
 */
static void submit(struct video_track *self, struct frame *frame, region_t changed,
                   uint64_t time_ms)
{
    const struct record_source *source = &self->source;
    box_t size = frame ? frame_box(frame) : self->size;
    bool is_picture = frame && frame == source->frame;
    self->job = (struct frame_job){
        .job = {.run = encode, .done = on_encoded},
        .frame = frame ? frame_ref(frame) : NULL,
        .changed = changed,
        .window = is_picture ? source->window : self->shown_window,
        .cursor = is_picture && source->pointer.is_in_picture ? &source->cursor : NULL,
        .pointer = source->pointer,
        .may_be_fine = !frame || !timer_is_running(&self->rest),
        .may_be_key = time_ms >= self->key_ms + MIN_KEY_INTERVAL_MS,
        .sample = {.time_ms = time_ms,
                   .is_key = frame && self->frames_since_key + 2 >= MAX_FRAMES_BETWEEN_KEYS,
                   .width = size.x2,
                   .height = size.y2},
    };
    self->is_encoding = true;
    workers_submit(self->encoder, &self->job.job);
}

/* A curtain keeps the size of the frame before it, since a private turn may resize the desktop. */
static void show_curtain(struct video_track *self, enum curtain curtain, uint64_t time_ms)
{
    const struct display *display = self->source.display;
    box_t size = self->size;
    if (box_is_empty(size))
        size = display->is_open ? display->frames.screen(&display->frames) : box_at(0, 0, 640, 400);
    bool has_replaced = false;
    self->shown_curtain = curtain;
    submit(self, curtains_get(&self->curtains, curtain, size, &has_replaced), region_of_box(size),
           time_ms);
    curtains_clear(&self->curtains);
}

/* Has what is new in the source encoded, and returns whether there was any. */
static bool show_changes(struct video_track *self)
{
    struct record_source *source = &self->source;
    if (!source->frame || !source->is_showing)
        return false;
    record_source_follow_pointer(source);
    if (self->shown_curtain || !box_equal(frame_box(source->frame), self->size))
        region_add_box(&source->changed, frame_box(source->frame));
    if (region_is_empty(&source->changed))
        return false;
    self->shown_curtain = CURTAIN_NONE;
    submit(self, source->frame, source->changed, timeline_now_ms(self->timeline));
    source->changed = region_empty();
    return true;
}

static void on_frame(void *context)
{
    struct video_track *self = context;
    if (self->state == TRACK_LAST_CAPTURE)
        self->state = TRACK_LAST_FRAMES;
    if (!self->is_encoding && self->source.window == video_track_window(self))
        show_changes(self);
}

/* Returns whether something new is on its way from the screen to the encoder. */
static bool look(struct video_track *self)
{
    struct record_source *source = &self->source;
    if (!source->snapshot || self->is_hidden || storage_is_behind(self->mp4.storage))
        return false;
    bool has_waiting_frame = !region_is_empty(&source->changed) && source->is_showing;
    bool may_capture = self->state != TRACK_LAST_FRAMES && !has_waiting_frame;
    return (may_capture && record_source_capture(source)) || show_changes(self);
}

/* Makes the video last until now. */
static void extend(struct video_track *self)
{
    uint64_t now_ms = timeline_now_ms(self->timeline);
    bool has_picture = self->source.is_showing && self->source.frame;
    bool is_padlock_stale =
        self->shown_curtain == CURTAIN_PRIVATE && !self->is_hidden && !self->source.is_showing;
    bool needs_blank = is_padlock_stale || (!has_picture && !self->shown_curtain);
    if (self->mp4.count == 0 || (needs_blank && self->state == TRACK_RUNNING)) {
        show_curtain(self, CURTAIN_OTHER_WINDOW, now_ms);
    } else if (!self->ends_with_repeat) {
        submit(self, NULL, region_empty(), now_ms);
    } else {
        mp4_postpone_last(&self->mp4, now_ms);
        storage_flush(self->mp4.storage);
    }
}

static void stop_timers(struct video_track *self)
{
    timer_stop(&self->pace);
    timer_stop(&self->rest);
    timer_stop(&self->tick);
}

/* Takes the next step towards the end, unless the last capture is still under way. */
static void finish(struct video_track *self)
{
    bool is_late = !timer_is_running(&self->pace);
    if (self->state == TRACK_LAST_CAPTURE && !is_late && look(self))
        return;
    self->state = TRACK_LAST_FRAMES;
    if (!look(self))
        extend(self);
    if (!self->is_encoding)
        video_track_abort(self);
}

static void advance(struct video_track *self)
{
    if (self->is_encoding || self->state == TRACK_FINISHED)
        return;
    if (self->owed_curtain) {
        show_curtain(self, self->owed_curtain, self->owed_ms);
        self->owed_curtain = CURTAIN_NONE;
    } else if (self->state != TRACK_RUNNING) {
        finish(self);
    } else if (!timer_is_running(&self->pace)) {
        bool is_busy = look(self);
        bool is_at_rest = self->is_coarse && !timer_is_running(&self->rest) && !is_busy;
        if (!self->is_encoding && (self->is_tick_due || is_at_rest)) {
            self->is_tick_due = false;
            extend(self);
        }
    }
}

static void on_timer(void *context)
{
    struct video_track *self = context;
    video_track_update(self);
    callback_run(self->on_change);
}

static void on_tick(void *context)
{
    struct video_track *self = context;
    self->is_tick_due = true;
    timer_start_tick(&self->tick, TICK_US);
    on_timer(self);
}

void video_track_init(struct video_track *self, struct timeline *timeline, struct display *display,
                      uint32_t window, struct workers *encoder, struct callback on_change)
{
    struct loop *loop = timeline->storage->task.files->loop;
    *self = (struct video_track){.timeline = timeline,
                                 .encoder = encoder,
                                 .window = window,
                                 .on_change = on_change,
                                 .mp4.storage = timeline->storage};
    record_source_init(&self->source, display, (struct callback){on_frame, self});
    self->source.window = video_track_window(self); /* the display may be away */
    timer_init(&self->pace, loop, on_timer, self);
    timer_init(&self->rest, loop, on_timer, self);
    timer_init(&self->tick, loop, on_tick, self);
    timer_start_tick(&self->tick, FIRST_FRAME_TIMEOUT_US);
}

void video_track_destroy(struct video_track *self)
{
    movie_free(self->movie);
    free(self->source.cursor.pixels);
    region_destroy(&self->source.changed);
}

uint32_t video_track_window(const struct video_track *self)
{
    return self->window ? self->window : self->timeline->situation->window;
}

void video_track_update(struct video_track *self)
{
    uint32_t window = video_track_window(self);
    struct record_source *source = &self->source;
    bool is_hidden = !rights_allow(timeline_rights(self->timeline), RIGHT_SEE_PIXELS);
    if (self->state == TRACK_FINISHED)
        return;
    if (self->window && record_source_has_lost_window(source))
        self->has_lost_window = true;
    if (!window && source->window && !self->timeline->situation->is_streaming)
        self->has_lost_window |= !self->may_show_desktop;
    self->may_show_desktop |= !window && !self->has_lost_window;
    /* A capture that is under way may be read after the change, so none outlasts one. */
    if (is_hidden != self->is_hidden || window != source->window || self->has_lost_window)
        record_source_close(source);
    if (is_hidden && !self->is_hidden && !self->owed_curtain) {
        self->owed_curtain = CURTAIN_PRIVATE;
        self->owed_ms = timeline_now_ms(self->timeline);
    }
    self->is_hidden = is_hidden;
    if (!source->snapshot && source->display->is_open && self->state == TRACK_RUNNING &&
        !self->has_lost_window)
        record_source_open(source, window);
    advance(self);
}

void video_track_on_lost(struct video_track *self)
{
    record_source_close(&self->source);
    self->source.cursor.serial = 0; /* the next display counts its own */
}

void video_track_finish(struct video_track *self, bool looks_again)
{
    bool gives_up_looking = self->state == TRACK_LAST_CAPTURE && !looks_again;
    if (self->state != TRACK_RUNNING && !gives_up_looking)
        return;
    self->state = looks_again ? TRACK_LAST_CAPTURE : TRACK_LAST_FRAMES;
    stop_timers(self);
    if (looks_again)
        timer_start_tick(&self->pace, TICK_US); /* for a frozen X server */
    else
        record_source_close(&self->source);
    advance(self);
}

void video_track_abort(struct video_track *self)
{
    self->state = TRACK_FINISHED;
    stop_timers(self);
    record_source_close(&self->source);
}
