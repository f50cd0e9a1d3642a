/* record/timeline.h: the lines of timeline.jsonl. docs/recordings.md has the format. */
#pragma once

#include <jansson.h>

#include "access/rights.h"
#include "record/storage.h"

enum {
    TIMELINE_VERSION = 1
};

/* The kinds of line. Each has a row in timeline.c, with its name and the right that it needs. */
enum line_type {
    LINE_SIZE,
    LINE_KEYFRAME,
    LINE_IDLE,
    LINE_ACTION,
    LINE_COMMAND,
    LINE_COMMAND_ENDED,
    LINE_LAUNCH,
    LINE_PAGE,
    LINE_REQUEST,
    LINE_TURN,
    LINE_END,
    LINE_TYPE_COUNT,
};

struct timeline {
    struct storage *storage;
    const struct situation *situation;
    uint64_t started_us;
    uint64_t active_ms; /* when something last happened */
};

/* Begins the clock, and writes the first line: the version, and then the fields, which it takes. */
void timeline_init(struct timeline *self, struct storage *storage,
                   const struct situation *situation, json_t *fields);

/* The time on the video's clock. */
uint64_t timeline_now_ms(const struct timeline *self);

/* What the recorder may see at this moment, which is what an observer may. */
rights_t timeline_rights(const struct timeline *self);

/* Adds a line for now, or for another time, unless the recorder lacks its right. Takes `fields`. */
void timeline_add(struct timeline *self, enum line_type type, json_t *fields);
void timeline_add_at(struct timeline *self, enum line_type type, uint64_t time_ms, json_t *fields);

/* Notes that something has happened. If nothing had for a while, a line says so. */
void timeline_note_activity(struct timeline *self, uint64_t time_ms);
