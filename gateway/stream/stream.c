#include "stream/stream.h"

#include "util/log.h"

void stream_close_viewers(struct stream *self, enum close_code code, const char *reason)
{
    while (!TAILQ_EMPTY(&self->viewers))
        viewer_close(TAILQ_FIRST(&self->viewers), code, reason);
}

static void on_frame(void *context, struct frame *frame, const region_t *read)
{
    struct stream *self = context;
    broadcast_on_frame(&self->broadcast, frame, read);
}

static void on_news(void *context)
{
    struct stream *self = context;
    broadcast_on_news(&self->broadcast);
}

static void on_lost(void *context)
{
    struct stream *self = context;
    log_warning("display %s is gone; waiting for it to return", self->settings.display);
    stream_close_viewers(self, CLOSE_DISPLAY_LOST, "display lost");
    x11_display_close(self->display);
    self->display = self->broadcast.display = NULL;
    x11_opener_start(self->opener);
}

static void on_open(void *context, struct x11_display *display)
{
    struct stream *self = context;
    self->has_tried = true;
    self->display = self->broadcast.display = display;
    x11_display_start(display, self->loop,
                      (struct x11_display_listener){on_frame, on_news, on_lost, self});
    log_info("display %s is open, at %dx%d", self->settings.display, display->capture.width,
             display->capture.height);
}

static void on_open_failure(void *context, enum x11_failure failure, const char *why)
{
    struct stream *self = context;
    if (failure == X11_NOT_THERE && !self->has_tried)
        log_info("waiting for display %s", self->settings.display);
    self->has_tried = true;
    self->failure = failure;
    error_set(&self->why_not_open, "%s", why);
}

bool stream_init(struct stream *self, struct loop *loop, const struct stream_settings *settings,
                 struct error *error)
{
    *self = (struct stream){.loop = loop, .settings = *settings, .failure = X11_NOT_THERE};
    TAILQ_INIT(&self->viewers);
    error_set(&self->why_not_open, "the X server does not answer");
    if (!broadcast_init(&self->broadcast, loop, error))
        return false;
    self->opener =
        x11_opener_new(loop, settings->display,
                       (struct x11_opener_listener){on_open, on_open_failure, self}, error);
    if (!self->opener) {
        broadcast_destroy(&self->broadcast);
        return false;
    }
    links_init(&self->links);
    for (enum role role = ROLE_VIEW; role <= ROLE_CONTROL; role++)
        self->standing_links[role] = links_add(&self->links, role, settings->standing_keys[role]);
    x11_opener_start(self->opener);
    return true;
}

void stream_destroy(struct stream *self)
{
    x11_opener_free(self->opener);
    broadcast_destroy(&self->broadcast);
    if (self->display)
        x11_display_close(self->display);
    links_destroy(&self->links);
}

bool stream_admit(const struct stream *self, const char *key, enum role *role)
{
    const struct link *link = key ? links_find(&self->links, key) : NULL;
    if (!link && self->settings.require_auth)
        return false;
    *role = self->settings.view_only ? ROLE_VIEW : link ? link->role : ROLE_CONTROL;
    return true;
}

box_t stream_screen(const struct stream *self)
{
    return box_at(0, 0, self->display->capture.width, self->display->capture.height);
}

void stream_take_input(struct stream *self, struct viewer *viewer,
                       const struct rfb_message *message)
{
    if (viewer->role != ROLE_CONTROL)
        return;
    struct x11_input *input = &self->display->input;
    if (x11_input_is_full(input)) {
        viewer_close(viewer, CLOSE_POLICY, "input came faster than the display takes it");
        return;
    }
    bool is_press = message->type == RFB_KEY_EVENT
                        ? message->key.down
                        : message->pointer.buttons & ~viewer->hands.buttons;
    if (is_press)
        broadcast_on_input(&self->broadcast, &viewer->feed);

    if (message->type == RFB_KEY_EVENT)
        hands_key(&viewer->hands, input, message->key.keysym, message->key.down);
    else
        hands_pointer(&viewer->hands, input, stream_screen(self), message->pointer.x,
                      message->pointer.y, message->pointer.buttons);
}

void stream_send_input(struct stream *self)
{
    x11_input_send(&self->display->input);
}

void stream_release_input(struct stream *self, struct viewer *viewer)
{
    hands_release(&viewer->hands, &self->display->input);
    stream_send_input(self);
}
