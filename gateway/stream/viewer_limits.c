#include "stream/viewer_limits.h"

#include "stream/stream.h"

#define MAX_UNREAD_PIXELS (128 * MIB) /* or four raw frames, if that is more */

/* The oldest goes, since refusing the newest would let idle sockets shut everyone out. */
void viewer_limits_check_unproven(struct stream *stream)
{
    struct viewer *oldest = NULL;
    int count = 0;
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &stream->viewers, entry)
        if (!viewer->is_admitted && count++ == 0)
            oldest = viewer;
    if (count >= ADMISSION_MAX_UNPROVEN)
        viewer_close(oldest, CLOSE_TRY_LATER, "too many viewers are waiting to give a password");
}

static bool is_too_much_unread(const struct stream *stream)
{
    return stream->broadcast.encoder.live_bytes >
           MAX(MAX_UNREAD_PIXELS, 4 * sizeof(uint32_t) * box_area(stream_screen(stream)));
}

void viewer_limits_close_stalest(void *context)
{
    struct stream *stream = context;
    while (is_too_much_unread(stream)) {
        struct viewer *stalest = NULL;
        struct viewer *viewer;
        TAILQ_FOREACH (viewer, &stream->viewers, entry)
            if (viewer->state == VIEWER_WATCHING && timer_is_running(&viewer->deadline) &&
                (!stalest || viewer->deadline.deadline_us < stalest->deadline.deadline_us))
                stalest = viewer;
        if (!stalest)
            return;
        viewer_close(stalest, CLOSE_TOO_SLOW, "viewer too slow");
    }
}

/* Not at once, since the broadcast may be going through its list. */
void viewer_limits_check_unread(struct stream *stream)
{
    if (is_too_much_unread(stream) && !timer_is_running(&stream->shedding))
        timer_start(&stream->shedding, 0);
}
