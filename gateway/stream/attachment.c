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
    broadcast_on_news(&self->broadcast);
    batches_advance(&self->batches);
    screenshots_on_news(&self->screenshots);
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
    x11_display_close(self->display);
    self->display = self->broadcast.display = NULL;
    clipboard_forget(&self->clipboard);
    self->why_not_open = (struct error){""};
    x11_reconnect_start(self->reconnect);
}

static void on_open(void *context, struct x11_display *display)
{
    struct stream *self = context;
    self->display = self->broadcast.display = display;
    x11_display_start(display, self->loop,
                      (struct x11_display_listener){on_frame, on_news, on_tree, on_copy,
                                                    on_clipboard_fetched, on_lost, self});
    if (self->description)
        x11_instance_lock_describe(&display->instance_lock, self->description);
    if (self->was_open)
        events_add(&self->events, "display_restored",
                   FIELDS(text_field("display", self->settings.display)));
    else
        log_info("display %s is open, at %dx%d", self->settings.display, stream_screen(self).x2,
                 stream_screen(self).y2);
    self->was_open = true;
}

static void on_open_failure(void *context, enum x11_failure failure, const char *why)
{
    struct stream *self = context;
    bool is_news = strcmp(why, self->why_not_open.text) != 0;
    if (is_news && (self->was_open || failure == X11_NOT_THERE))
        log_info("waiting for display %s: %s", self->settings.display, why);
    self->failure = failure;
    error_set(&self->why_not_open, "%s", why);
}

struct x11_reconnect_listener attachment_listener(struct stream *self)
{
    return (struct x11_reconnect_listener){on_open, on_open_failure, self};
}
