#include "x11/input.h"

#include <string.h>
#include <xcb/xtest.h>

enum {
    MAX_UNCONFIRMED = 32,    /* the socket polls as full after about 70 small writes */
    MAX_QUEUED = 256 * 1024, /* typing out a text of 100 kB */
};

bool x11_input_init(struct x11_input *self, struct x11_connection *connection, struct error *error)
{
    *self = (struct x11_input){.connection = connection};
    x11_keyboard_init(&self->keyboard, connection);
    return x11_extension(connection, &xcb_test_id) ||
           error_set(error, "the X server lacks the XTEST extension");
}

static void fake_button(struct x11_input *self, uint32_t button, bool down)
{
    uint32_t bit = UINT32_C(1) << button;
    self->buttons_down = down ? self->buttons_down | bit : self->buttons_down & ~bit;
    xcb_test_fake_input(self->connection->xcb, down ? XCB_BUTTON_PRESS : XCB_BUTTON_RELEASE,
                        (uint8_t)button, XCB_CURRENT_TIME, XCB_NONE, 0, 0, 0);
}

void x11_input_destroy(struct x11_input *self)
{
    x11_keyboard_release_all(&self->keyboard);
    while (self->buttons_down)
        fake_button(self, (uint32_t)__builtin_ctz(self->buttons_down), false);
    buffer_destroy(&self->queue);
}

bool x11_input_is_full(const struct x11_input *self)
{
    return self->queue.length - self->queue_start >= MAX_QUEUED * sizeof(struct x11_action);
}

void x11_input_add(struct x11_input *self, struct x11_action action)
{
    buffer_put(&self->queue, &action, sizeof action);
}

static void perform(struct x11_input *self, const struct x11_action *action)
{
    switch (action->type) {
    case X11_KEY:
        if (action->down)
            x11_keyboard_press(&self->keyboard, action->code);
        else
            x11_keyboard_release(&self->keyboard, action->code);
        break;
    case X11_BUTTON:
        fake_button(self, action->code, action->down);
        break;
    case X11_MOTION:
        xcb_test_fake_input(self->connection->xcb, XCB_MOTION_NOTIFY, false, XCB_CURRENT_TIME,
                            self->connection->screen->root, action->x, action->y, 0);
        break;
    }
}

static void on_confirmed(void *context, const void *reply)
{
    (void)reply;
    struct x11_input *self = context;
    self->unconfirmed -= self->being_confirmed;
    self->being_confirmed = 0;
}

/* Once half of the queue has been sent, moves the rest to the front. */
static void compact(struct x11_input *self)
{
    size_t left = self->queue.length - self->queue_start;
    if (left > self->queue_start)
        return;
    memmove(self->queue.data, self->queue.data + self->queue_start, left);
    self->queue.length = left;
    self->queue_start = 0;
}

void x11_input_send(struct x11_input *self)
{
    if (self->queue.length == 0)
        return;
    while (self->queue_start < self->queue.length && self->unconfirmed < MAX_UNCONFIRMED &&
           x11_keyboard_prepare(&self->keyboard)) {
        perform(self, (const struct x11_action *)(self->queue.data + self->queue_start));
        self->queue_start += sizeof(struct x11_action);
        self->unconfirmed++;
    }
    compact(self);

    if (self->unconfirmed >= MAX_UNCONFIRMED / 2 && self->being_confirmed == 0) {
        self->being_confirmed = self->unconfirmed;
        x11_await(self->connection, xcb_get_input_focus(self->connection->xcb).sequence,
                  on_confirmed, self);
    }
    x11_flush(self->connection);
}
