#include "record/recording.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A recording stops this far short of its limit, which leaves room for the frames that end it. */
#define SIZE_MARGIN (2 * MIB)

/* Makes an id that sorts by time, for whoever looks through the folder. */
static void make_id(char id[static RECORDING_ID_SIZE], uint64_t wall_us)
{
    struct tm parts;
    gmtime_r(&(time_t){(time_t)(wall_us / SECOND_US)}, &parts);
    size_t length = strftime(id, RECORDING_ID_SIZE, "%Y%m%dT%H%M%SZ-", &parts);
    secret_generate(id + length, RECORDING_ID_SIZE - 1 - length);
}

static const char *state_name(const struct recording *self)
{
    return self->has_failed ? "failed" : self->storage ? "recording" : "stopped";
}

static void note_failure(struct recording *self, int failure)
{
    bool is_full = failure == ENOSPC || failure == EDQUOT || failure == EFBIG;
    self->has_failed = true;
    self->cause = failure == STORAGE_TOO_SLOW ? "disk_slow" : is_full ? "disk_full" : "disk_error";
    error_set(&self->error, "cannot write to --record-dir: %s",
              failure == STORAGE_TOO_SLOW  ? "the disk has not answered in time"
              : failure >= BENEATH_OUTSIDE ? "it has been removed or replaced"
                                           : strerror(failure));
    video_track_abort(&self->track);
}

static void announce_end(const struct recording *self)
{
    events_add(self->parts->events, EVENT_RECORDING_ENDED,
               FIELDS(text_field("recording", self->id), text_field("state", state_name(self)),
                      text_field("cause", self->cause),
                      text_field("error", self->has_failed ? self->error.text : NULL)));
}

static void write_end(struct recording *self)
{
    self->has_ended = true;
    timeline_add(&self->timeline, LINE_END,
                 json_pack("{ss ss ss*}", "state", self->has_failed ? "failed" : "stopped", "cause",
                           self->cause, "error", self->has_failed ? self->error.text : NULL));
    storage_close(self->storage);
}

static void release_parts(struct recording *self)
{
    video_track_abort(&self->track);
    video_track_destroy(&self->track);
    storage_free(self->storage);
    self->storage = NULL;
}

/* Follows up whatever the track or the storage has done. */
static void on_progress(void *context)
{
    struct recording *self = context;
    struct storage *storage = self->storage;
    bool has_news = storage->has_video != self->has_video;
    self->has_video = storage->has_video;
    self->duration_ms = mp4_duration_ms(&self->track.mp4);
    self->size = storage->video_size + storage->timeline_size;

    if (storage->failure && !self->has_failed) {
        note_failure(self, storage->failure);
        announce_end(self);
    }
    bool is_at_limit = self->size + SIZE_MARGIN > self->parts->max_size;
    if (!self->cause && (is_at_limit || self->track.has_lost_window)) {
        self->cause = is_at_limit          ? "size_limit"
                      : self->track.window ? "window_closed"
                                           : "stream_ended";
        video_track_finish(&self->track, false);
    }
    if (!self->has_ended && video_track_is_finished(&self->track))
        write_end(self);
    if (storage->is_closed) {
        release_parts(self);
        if (!self->has_failed)
            announce_end(self);
    }
    if (has_news || !self->storage)
        callback_run(self->parts->on_change);
}

struct recording *recording_new(const struct recording_parts *parts, uint32_t window,
                                const char *label)
{
    struct recording *self = must_calloc(1, sizeof *self);
    *self = (struct recording){.parts = parts};
    uint64_t wall_us = clock_wall_us();
    char started_at[CLOCK_TEXT_SIZE];
    clock_format(wall_us, started_at);
    make_id(self->id, wall_us);
    self->head = json_pack("{ss ss ss? so?}", "id", self->id, "started_at", started_at, "label",
                           label, "window", window ? json_integer(window) : NULL);

    struct callback progress = {on_progress, self};
    self->storage = storage_new(parts->files, self->id, progress);
    timeline_init(&self->timeline, self->storage, parts->situation, json_incref(self->head));
    video_track_init(&self->track, &self->timeline, parts->display, window, parts->encoder,
                     progress);
    events_add(parts->events, EVENT_RECORDING_STARTED,
               FIELDS(text_field("recording", self->id), text_field("label", label),
                      id_field("window", window)));
    recording_update(self);
    return self;
}

void recording_free(struct recording *self)
{
    if (self->storage)
        release_parts(self);
    json_decref(self->head);
    free(self);
}

void recording_note(struct recording *self, enum line_type type, json_t *fields)
{
    if (self->cause)
        json_decref(fields);
    else
        timeline_add(&self->timeline, type, fields);
}

/* Tells that a person drives, but not who. */
static void follow_turn(struct recording *self, const struct turn_report *turn)
{
    bool is_persons = turn->turn != TURN_AGENT;
    if (is_persons == self->is_persons_turn && turn->is_private == self->is_private)
        return;
    self->is_persons_turn = is_persons;
    self->is_private = turn->is_private;
    recording_note(self, LINE_TURN,
                   is_persons
                       ? json_pack("{ss sb}", "driver", "person", "private", turn->is_private)
                       : json_pack("{ss}", "driver", "agent"));
}

static void follow_request(struct recording *self, const struct request *open)
{
    if (strcmp(self->request, open ? open->id : "") == 0)
        return;
    const struct request *ended = turns_find_request(self->parts->turns, self->request);
    if (ended)
        recording_note(self, LINE_REQUEST,
                       json_pack("{ss}", "state", request_state_name(ended->state)));
    if (open)
        recording_note(self, LINE_REQUEST,
                       json_pack("{ss ss}", "state", "pending", "reason", open->reason));
    snprintf(self->request, sizeof self->request, "%s", open ? open->id : "");
}

void recording_update(struct recording *self)
{
    if (!self->storage)
        return;
    video_track_update(&self->track);
    struct turn_report turn = turns_report(self->parts->turns);
    follow_request(self, turn.request);
    follow_turn(self, &turn);
    on_progress(self);
}

void recording_on_lost(struct recording *self)
{
    if (!self->storage)
        return;
    video_track_on_lost(&self->track);
    if (self->track.window)
        recording_stop(self, "display_lost", false);
}

void recording_stop(struct recording *self, const char *cause, bool looks_again)
{
    if (!self->storage)
        return;
    if (!looks_again)
        video_track_on_lost(&self->track);
    self->cause = self->cause ? self->cause : cause;
    video_track_finish(&self->track, looks_again);
    on_progress(self);
}

json_t *recording_describe(const struct recording *self)
{
    json_t *description = json_copy(self->head);
    bool is_over = self->has_failed || !self->storage;
    json_object_update_new(description,
                           json_pack("{ss sf sI ss? ss?}", "state", state_name(self), "duration_s",
                                     (double)self->duration_ms / 1000, "size",
                                     (json_int_t)self->size, "cause", is_over ? self->cause : NULL,
                                     "error", self->has_failed ? self->error.text : NULL));
    return description;
}
