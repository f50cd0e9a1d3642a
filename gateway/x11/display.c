#include "x11/display.h"

#include <stdlib.h>

struct x11_display *x11_display_open(const char *name, enum x11_failure *failure,
                                     struct error *error)
{
    struct x11_display *self = must_calloc(1, sizeof *self);
    if (!x11_connection_open(&self->connection, name, failure, error)) {
        free(self);
        return NULL;
    }
    if (x11_claim_init(&self->claim, &self->connection, error) &&
        x11_input_init(&self->input, &self->connection, error) &&
        x11_cursor_init(&self->cursor, &self->connection, error) &&
        x11_capture_init(&self->capture, &self->connection, error))
        return self;

    *failure = X11_UNUSABLE;
    if (xcb_connection_has_error(self->connection.xcb)) {
        *failure = X11_NOT_THERE;
        error_set(error, "the X server hung up");
    }
    x11_display_close(self);
    return NULL;
}

static void on_event(void *context, const xcb_generic_event_t *event)
{
    struct x11_display *self = context;
    x11_capture_on_event(&self->capture, event);
    x11_cursor_on_event(&self->cursor, event);
    x11_keyboard_on_event(&self->input.keyboard, event);
}

static void on_quiet(void *context)
{
    struct x11_display *self = context;
    x11_input_send(&self->input);
    self->listener.on_news(self->listener.context);
}

static void on_lost(void *context)
{
    struct x11_display *self = context;
    self->listener.on_lost(self->listener.context);
}

void x11_display_start(struct x11_display *self, struct loop *loop,
                       struct x11_display_listener listener)
{
    self->listener = listener;
    self->capture.on_frame = listener.on_frame;
    self->capture.context = listener.context;
    x11_connection_start(&self->connection, loop,
                         (struct x11_connection_listener){on_event, on_quiet, on_lost, self});
}

void x11_display_close(struct x11_display *self)
{
    x11_input_destroy(&self->input);
    x11_cursor_destroy(&self->cursor);
    x11_capture_destroy(&self->capture);
    x11_connection_destroy(&self->connection);
    free(self);
}
