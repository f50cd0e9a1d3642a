#include "stream/attachment.h"

#include <string.h>

#include "stream/target.h"
#include "util/log.h"

static void on_frame(void *context, struct frame *frame, const region_t *read)
{
    struct stream *self = context;
    broadcast_on_frame(&self->broadcast, frame, read);
}

static void on_tree(void *context)
{
    struct stream *self = context;
    batches_advance(&self->batches);
    screenshots_on_tree(&self->screenshots);
    events_wake(&self->events);
}

static void on_news(void *context)
{
    struct stream *self = context;
    if (self->window)
        target_follow(self);
    broadcast_on_activity(&self->broadcast);
    batches_advance(&self->batches);
    screenshots_on_activity(&self->screenshots);
}

static void on_copy(void *context)
{
    clipboard_on_copy(context);
}

static void on_clipboard_fetched(void *context)
{
    clipboard_on_fetched(context);
}

static void on_lost(void *context)
{
    struct stream *self = context;
    events_add(&self->events, "display_lost",
               FIELDS(text_field("display", self->settings.display)));
    turns_cancel(self, "display_lost");
    batches_interrupt(&self->batches, BATCH_DISPLAY_LOST);
    screenshots_on_lost(&self->screenshots);
    stream_close_viewers(self, CLOSE_DISPLAY_LOST, "display lost");
    if (self->window) /* which will not come back, and the desktop must not take its place */
        stream_stop(self, ENDED_WITH_DISPLAY);

    clipboard_forget(&self->clipboard);
}

static void on_restored(void *context)
{
    struct stream *self = context;
    events_add(&self->events, "display_restored",
               FIELDS(text_field("display", self->settings.display)));
}

struct display_listener attachment_listener(struct stream *self)
{
    return (struct display_listener){on_frame, on_news,     on_tree, on_copy, on_clipboard_fetched,
                                     on_lost,  on_restored, self};
}
