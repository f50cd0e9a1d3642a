#include "encode/text/animation.h"

#include "util/clock.h"

/* A page that loads is painted once or twice before its text is there. */
#define RECENT_US (500 * MILLISECOND_US)
enum {
    MIN_REPAINTS = 3
};

bool animation_add(struct animation *self, box_t box, uint64_t now_us)
{
    int repaints = 0;
    for (size_t i = 0; i < MIN(self->count, ARRAY_LENGTH(self->recent)); i++)
        repaints += now_us - self->recent[i].time_us < RECENT_US &&
                    2 * box_area(box_intersection(self->recent[i].box, box)) > box_area(box);
    size_t next = self->count++ % ARRAY_LENGTH(self->recent);
    self->recent[next].box = box;
    self->recent[next].time_us = now_us;
    return repaints >= MIN_REPAINTS;
}
