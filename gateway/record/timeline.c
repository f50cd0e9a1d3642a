#include "record/timeline.h"

#include <stdlib.h>

enum {
    MIN_IDLE_MS = 3000
};

/* clang-format off */
static const struct {
    const char *name;
    rights_t needs;
    bool ends_idleness;
} types[LINE_TYPE_COUNT] = {
    [LINE_SIZE]          = {"size",          RIGHT_CONNECT,      false},
    [LINE_KEYFRAME]      = {"keyframe",      RIGHT_CONNECT,      false},
    [LINE_IDLE]          = {"idle",          RIGHT_CONNECT,      false},
    [LINE_ACTION]        = {"action",        RIGHT_SEE_ACTIVITY, true},
    [LINE_COMMAND]       = {"command",       RIGHT_SEE_ACTIVITY, true},
    [LINE_COMMAND_ENDED] = {"command_ended", RIGHT_SEE_ACTIVITY, true},
    [LINE_LAUNCH]        = {"launch",        RIGHT_SEE_ACTIVITY, true},
    [LINE_PAGE]          = {"page",          RIGHT_SEE_WORDS,    true},
    [LINE_REQUEST]       = {"request",       RIGHT_SEE_TURN,     true},
    [LINE_TURN]          = {"turn",          RIGHT_SEE_TURN,     true},
    [LINE_END]           = {"end",           RIGHT_CONNECT,      true},
};
/* clang-format on */

/* Writes `start` with `fields` added to it, and takes both. */
static void write_line(struct timeline *self, json_t *start, json_t *fields)
{
    json_object_update_new(start, fields);
    char *text = must_have(json_dumps(start, JSON_REAL_PRECISION(13)));
    storage_add_line(self->storage, text);
    storage_flush(self->storage);
    free(text);
    json_decref(start);
}

void timeline_init(struct timeline *self, struct storage *storage,
                   const struct situation *situation, json_t *fields)
{
    *self = (struct timeline){storage, situation, clock_now_us(), 0};
    write_line(self, json_pack("{si}", "version", TIMELINE_VERSION), fields);
}

uint64_t timeline_now_ms(const struct timeline *self)
{
    return (clock_now_us() - self->started_us) / MILLISECOND_US;
}

rights_t timeline_rights(const struct timeline *self)
{
    return rights_of((struct caller){.kind = CALLER_OBSERVER}, self->situation);
}

static void write_entry(struct timeline *self, enum line_type type, uint64_t time_ms,
                        json_t *fields)
{
    write_line(self, json_pack("{sf ss}", "t", (double)time_ms / 1000, "type", types[type].name),
               fields);
}

void timeline_note_activity(struct timeline *self, uint64_t time_ms)
{
    if (time_ms >= self->active_ms + MIN_IDLE_MS)
        write_entry(self, LINE_IDLE, time_ms,
                    json_pack("{sf}", "since", (double)self->active_ms / 1000));
    self->active_ms = MAX(self->active_ms, time_ms);
}

void timeline_add_at(struct timeline *self, enum line_type type, uint64_t time_ms, json_t *fields)
{
    if (!rights_allow(timeline_rights(self), types[type].needs)) {
        json_decref(fields);
        return;
    }
    if (types[type].ends_idleness)
        timeline_note_activity(self, time_ms);
    write_entry(self, type, time_ms, fields);
}

void timeline_add(struct timeline *self, enum line_type type, json_t *fields)
{
    timeline_add_at(self, type, timeline_now_ms(self), fields);
}
