#include "access/events.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "util/clock.h"
#include "util/log.h"

/* clang-format off */
static const struct {
    const char *name;
    rights_t needs;
} types[EVENT_TYPE_COUNT] = {
    [EVENT_STREAM_STARTED]        = {"stream_started",        RIGHT_MANAGE},
    [EVENT_STREAM_SWITCHED]       = {"stream_switched",       RIGHT_MANAGE},
    [EVENT_STREAM_ENDED]          = {"stream_ended",          RIGHT_MANAGE},
    [EVENT_WINDOW_MINIMISED]      = {"window_minimised",      RIGHT_SEE_ACTIVITY},
    [EVENT_WINDOW_RESTORED]       = {"window_restored",       RIGHT_SEE_ACTIVITY},
    [EVENT_VIEWER_JOINED]         = {"viewer_joined",         RIGHT_MANAGE},
    [EVENT_VIEWER_LEFT]           = {"viewer_left",           RIGHT_MANAGE},
    [EVENT_LINK_CREATED]          = {"link_created",          RIGHT_MANAGE},
    [EVENT_LINK_REVOKED]          = {"link_revoked",          RIGHT_MANAGE},
    [EVENT_LINK_EXPIRED]          = {"link_expired",          RIGHT_MANAGE},
    [EVENT_CONTROL_REQUESTED]     = {"control_requested",     RIGHT_SEE_TURN},
    [EVENT_CONTROL_TAKEN]         = {"control_taken",         RIGHT_SEE_TURN},
    [EVENT_CONTROL_RETURNED]      = {"control_returned",      RIGHT_SEE_TURN},
    [EVENT_CONTROL_REQUEST_ENDED] = {"control_request_ended", RIGHT_SEE_TURN},
    [EVENT_CURTAIN_KEPT]          = {"curtain_kept",          RIGHT_SEE_TURN},
    [EVENT_DISPLAY_LOST]          = {"display_lost",          RIGHT_MANAGE},
    [EVENT_DISPLAY_RESTORED]      = {"display_restored",      RIGHT_MANAGE},
    [EVENT_RECORDING_STARTED]     = {"recording_started",     RIGHT_RECORD},
    [EVENT_RECORDING_ENDED]       = {"recording_ended",       RIGHT_RECORD},
};
/* clang-format on */

void events_init(struct events *self, const struct situation *situation, struct callback on_added)
{
    *self = (struct events){.situation = situation, .on_added = on_added};
}

static void forget(struct event *event)
{
    for (const struct field *field = event->fields; field && field->name; field++)
        free((char *)field->text);
    free(event->fields);
}

void events_destroy(struct events *self)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->kept); i++)
        forget(&self->kept[i]);
}

void events_add(struct events *self, enum event_type type, const struct field *fields)
{
    if (!rights_allow(rights_of((struct caller){.kind = CALLER_APP}, self->situation),
                      types[type].needs))
        return;
    size_t count = 0;
    while (fields[count].name)
        count++;
    struct event *event = &self->kept[++self->last_seq % EVENTS_KEPT];
    forget(event);
    *event = (struct event){clock_wall_us(), types[type].name,
                            must_calloc(1 + count + 1, sizeof *fields)};

    event->fields[0] = number_field("seq", (int64_t)self->last_seq);
    for (size_t i = 0; i < count; i++) {
        event->fields[1 + i] = fields[i];
        if (fields[i].text)
            event->fields[1 + i].text = must_have(strdup(fields[i].text));
    }
    log_event(event->type, event->fields);
    callback_run(self->on_added);
}

uint64_t events_first_seq(const struct events *self)
{
    return self->last_seq < EVENTS_KEPT ? 1 : self->last_seq - EVENTS_KEPT + 1;
}

uint64_t events_last_seq(const struct events *self)
{
    return self->last_seq;
}

const struct event *events_get(const struct events *self, uint64_t seq)
{
    assert(seq >= events_first_seq(self) && seq <= self->last_seq);
    return &self->kept[seq % EVENTS_KEPT];
}
