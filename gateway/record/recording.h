/* record/recording.h: one recording, from its start until its files are whole. */
#pragma once

#include "access/turns.h"
#include "record/video_track.h"

enum {
    RECORDING_ID_SIZE = sizeof "20000101T000000Z-123456",
    RECORDING_MAX_LABEL = 200, /* bytes */
};

/* What every recording works with. All of it outlives them. */
struct recording_parts {
    struct display *display;
    const struct situation *situation;
    const struct turns *turns;
    struct events *events;
    struct files *files; /* of --record-dir */
    struct workers *encoder;
    uint64_t max_size;
    struct callback on_change; /* one has got its first frame, has ended, or is closed */
};

struct recording {
    const struct recording_parts *parts;
    char id[RECORDING_ID_SIZE];
    json_t *head; /* the fields of the timeline's first line */

    const char *cause; /* a literal; NULL until it begins to end */
    bool has_ended;    /* its last line is written, or waits to be */
    bool has_failed;
    struct error error;
    uint64_t duration_ms;
    uint64_t size;

    struct storage *storage; /* NULL once the files are closed, and with it what follows */
    struct timeline timeline;
    struct video_track track;
    bool has_video;
    bool is_persons_turn; /* as the timeline has it */
    bool is_private;
    char request[REQUEST_ID_LENGTH + 1]; /* that the timeline has as open; or "" */
    TAILQ_ENTRY(recording) entry;
};

/* Starts a recording, of a window of the newest tree if one is given. `label` may be NULL. */
struct recording *recording_new(const struct recording_parts *parts, uint32_t window,
                                const char *label);

/* Frees it. What has yet to be written is lost. No frame of it may be with the encoder. */
void recording_free(struct recording *self);

/* Catches up with the display, the stream's target and the turn. Call it after a change of any. */
void recording_update(struct recording *self);

/* Lets go of the display, which is about to be closed. */
void recording_on_lost(struct recording *self);

/* Adds a line to the timeline, unless it is ending. Takes `fields`. */
void recording_note(struct recording *self, enum line_type type, json_t *fields);

/* Begins to end it. With `looks_again`, it first takes what is new on the screen. */
void recording_stop(struct recording *self, const char *cause, bool looks_again);

/* Describes it as the API does. */
json_t *recording_describe(const struct recording *self);
