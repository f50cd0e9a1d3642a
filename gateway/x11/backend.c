#include "x11/backend.h"

#include <string.h>

#include "util/log.h"
#include "x11/clipboard_interface.h"
#include "x11/core/compound_text.h"
#include "x11/frames_interface.h"
#include "x11/input_interface.h"
#include "x11/resizer_interface.h"
#include "x11/setup.h"
#include "x11/windows_interface.h"

static void close_display(struct x11_backend *self)
{
    x11_display_close(self->open);
    self->open = NULL;
    *self->display =
        (struct display){.name = self->display->name, .listener = self->display->listener};
}

static void on_lost(void *context)
{
    struct x11_backend *self = context;
    self->display->listener.on_lost(self->display->listener.context);
    close_display(self);
    self->why_not_open = (struct error){""};
    x11_reconnect_start(self->reconnect);
}

static void on_stall(void *context)
{
    const struct x11_backend *self = context;
    self->display->is_stalled = self->open->connection.is_stalled;
    if (self->display->is_stalled)
        log_warning("display %s takes no requests; some program may have grabbed it",
                    self->display->name);
}

static void on_open(void *context, struct x11_display *open)
{
    struct x11_backend *self = context;
    struct display *display = self->display;
    self->open = open;
    display->is_open = true;
    display->frames = x11_frames_interface(open);
    display->resizer = x11_resizer_interface(open);
    display->input = x11_input_interface(open);
    display->windows = x11_windows_interface(open);
    display->clipboard = x11_clipboard_interface(open);
    display->note = x11_note_interface(&open->note);
    open->on_stall = (struct callback){on_stall, self};
    x11_display_start(open, self->loop, display->listener, (struct callback){on_lost, self});
    if (self->guest) {
        xcb_discard_reply(open->connection.xcb,
                          x11_admit_user(open->connection.xcb, self->guest->uid).sequence);
        x11_flush(&open->connection);
    }
    if (self->description)
        x11_instance_lock_describe(&open->instance_lock, self->description);

    box_t screen = display->frames.picture(&display->frames);
    if (!self->was_open)
        log_info("display %s is open, at %dx%d", display->name, screen.x2, screen.y2);
    self->was_open = true;
    display->listener.on_open(display->listener.context);
}

static void on_open_failure(void *context, enum x11_failure failure, const char *why)
{
    struct x11_backend *self = context;
    bool is_new_cause = strcmp(why, self->why_not_open.text) != 0;
    if (is_new_cause && (self->was_open || failure == X11_NOT_THERE))
        log_info("waiting for display %s: %s", self->display->name, why);
    self->failure = failure;
    error_set(&self->why_not_open, "%s", why);
}

bool x11_backend_init(struct x11_backend *self, struct loop *loop, struct display *display,
                      const struct account *guest, struct error *error)
{
    *self = (struct x11_backend){.loop = loop,
                                 .display = display,
                                 .guest = guest,
                                 .failure = X11_NOT_THERE,
                                 .why_not_open = {"the X server does not answer"}};
    x11_compound_text_init();
    self->reconnect =
        x11_reconnect_new(loop, display->name,
                          (struct x11_reconnect_listener){on_open, on_open_failure, self}, error);
    if (self->reconnect)
        x11_reconnect_start(self->reconnect);
    return self->reconnect != NULL;
}

void x11_backend_destroy(struct x11_backend *self)
{
    x11_reconnect_free(self->reconnect);
    if (self->open)
        close_display(self);
}

void x11_backend_describe_gateway(struct x11_backend *self, const char *description)
{
    self->description = description;
    if (self->open)
        x11_instance_lock_describe(&self->open->instance_lock, description);
}
