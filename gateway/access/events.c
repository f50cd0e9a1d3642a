#include "access/events.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "util/clock.h"
#include "util/log.h"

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

void events_add(struct events *self, const char *type, const struct field *fields)
{
    size_t count = 0;
    while (fields[count].name)
        count++;
    struct event *event = &self->kept[++self->last_seq % EVENTS_KEPT];
    forget(event);
    *event = (struct event){clock_wall_us(), type, must_calloc(1 + count + 1, sizeof *fields)};

    event->fields[0] = number_field("seq", (int64_t)self->last_seq);
    for (size_t i = 0; i < count; i++) {
        event->fields[1 + i] = fields[i];
        if (fields[i].text)
            event->fields[1 + i].text = must_have(strdup(fields[i].text));
    }
    log_event(type, event->fields);
    events_wake(self);
    if (self->on_added)
        timer_start(self->on_added, 0);
}

void events_wake(struct events *self)
{
    if (self->on_news && !timer_is_running(self->on_news))
        timer_start(self->on_news, 0);
}

uint64_t events_first_seq(const struct events *self)
{
    return self->last_seq < EVENTS_KEPT ? 1 : self->last_seq - EVENTS_KEPT + 1;
}

const struct event *events_get(const struct events *self, uint64_t seq)
{
    assert(seq >= events_first_seq(self) && seq <= self->last_seq);
    return &self->kept[seq % EVENTS_KEPT];
}
