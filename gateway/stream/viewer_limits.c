#include "stream/viewer_limits.h"

#define MAX_UNREAD_PIXELS (128 * MIB) /* or four raw frames, if that is more */

enum {
    MAX_UNPROVEN = 64 /* viewers that have yet to give their password */
};

/* Rises with the places that the viewer's peer holds, and within one peer, with its client's. */
static int measure_share(struct viewer *const unproven[static MAX_UNPROVEN], struct source source)
{
    int share = 0;
    for (int i = 0; i < MAX_UNPROVEN; i++)
        if (unproven[i]->peer.source.peer == source.peer)
            share += MAX_UNPROVEN + source_equal(unproven[i]->peer.source, source);
    return share;
}

/*
 * The oldest viewer of whoever holds the most places goes. Refusing the newest would let idle
 * sockets shut everyone out.
 */
void viewer_limits_check_unproven(struct viewer_limits *self)
{
    struct viewer *unproven[MAX_UNPROVEN];
    int count = 0;
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers->all, entry)
        if (!viewer->is_admitted && count < MAX_UNPROVEN)
            unproven[count++] = viewer;
    if (count < MAX_UNPROVEN)
        return;
    int largest = 0;
    for (int i = 0; i < MAX_UNPROVEN; i++) {
        int share = measure_share(unproven, unproven[i]->peer.source);
        viewer = share > largest ? unproven[i] : viewer;
        largest = MAX(largest, share);
    }
    viewer_close(viewer, CLOSE_TRY_LATER, "too many viewers are waiting to give a password");
}

static bool is_too_much_unread(const struct viewer_limits *self)
{
    const struct display *display = self->viewers->display;
    box_t picture = display->is_open ? display->frames.picture(&display->frames) : (box_t){0};
    return broadcast_unread_bytes(self->viewers->broadcast) >
           MAX(MAX_UNREAD_PIXELS, 4 * sizeof(uint32_t) * box_area(picture));
}

static void close_stalest(void *context)
{
    struct viewer_limits *self = context;
    while (is_too_much_unread(self)) {
        struct viewer *stalest = NULL;
        struct viewer *viewer;
        TAILQ_FOREACH (viewer, &self->viewers->all, entry)
            if (viewer->state == VIEWER_WATCHING && timer_is_running(&viewer->deadline) &&
                (!stalest || viewer->deadline.deadline_us < stalest->deadline.deadline_us))
                stalest = viewer;
        if (!stalest)
            return;
        viewer_close(stalest, CLOSE_TOO_SLOW, "viewer too slow");
    }
}

/* The viewers are not closed at once, since the broadcast may be going through its list. */
void viewer_limits_check_unread(struct viewer_limits *self)
{
    if (is_too_much_unread(self) && !timer_is_running(&self->close_soon))
        timer_start(&self->close_soon, 0);
}

void viewer_limits_init(struct viewer_limits *self, struct viewers *viewers)
{
    self->viewers = viewers;
    timer_init(&self->close_soon, viewers->loop, close_stalest, self);
}

void viewer_limits_destroy(struct viewer_limits *self)
{
    timer_stop(&self->close_soon);
}
