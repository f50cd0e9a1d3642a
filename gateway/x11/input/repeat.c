#include "x11/input/repeat.h"

static void set_mode(const struct x11_repeat *self, uint32_t mode)
{
    xcb_change_keyboard_control(self->connection->xcb, XCB_KB_AUTO_REPEAT_MODE, &mode);
}

void x11_repeat_resume(struct x11_repeat *self)
{
    if (self->is_suspended && self->was_on)
        set_mode(self, XCB_AUTO_REPEAT_MODE_ON);
    self->is_suspended = false;
}

static void on_control(void *context, const void *reply)
{
    struct x11_repeat *self = context;
    const xcb_get_keyboard_control_reply_t *control = reply;
    self->was_on = control && control->global_auto_repeat == XCB_AUTO_REPEAT_MODE_ON;
    x11_repeat_resume(self);
    x11_flush(self->connection);
}

void x11_repeat_suspend(struct x11_repeat *self)
{
    if (self->is_suspended)
        return;
    self->is_suspended = true;
    x11_await(self->connection, xcb_get_keyboard_control(self->connection->xcb).sequence,
              on_control, self);
    set_mode(self, XCB_AUTO_REPEAT_MODE_OFF);
}
