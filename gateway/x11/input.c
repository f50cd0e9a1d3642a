#include "x11/input.h"

#include <string.h>
#include <xcb/xtest.h>

#include "util/log.h"

enum {
    MAX_UNCONFIRMED = 32,    /* the socket polls as full after about 70 small writes */
    MAX_QUEUED = 256 * 1024, /* typing out a text of 100 kB */
};

static void fake_button(struct x11_input *self, uint32_t button, bool down)
{
    uint32_t bit = UINT32_C(1) << button;
    if (!down && !(self->buttons_down & bit)) /* its press was dropped */
        return;
    self->buttons_down = down ? self->buttons_down | bit : self->buttons_down & ~bit;
    xcb_test_fake_input(self->connection->xcb, down ? XCB_BUTTON_PRESS : XCB_BUTTON_RELEASE,
                        (uint8_t)button, XCB_CURRENT_TIME, XCB_NONE, 0, 0, 0);
}

void x11_input_reset(struct x11_input *self)
{
    timer_stop(&self->resume);
    x11_guard_cancel(&self->guard);
    x11_keyboard_release_all(&self->keyboard);
    while (self->buttons_down)
        fake_button(self, (uint32_t)__builtin_ctz(self->buttons_down), false);
    buffer_destroy(&self->queue);
    self->queue_start = 0;
}

void x11_input_destroy(struct x11_input *self)
{
    x11_input_reset(self);
    x11_keyboard_destroy(&self->keyboard);
}

bool x11_input_is_full(const struct x11_input *self)
{
    return self->queue.length - self->queue_start >= MAX_QUEUED * sizeof(struct x11_action);
}

void x11_input_add(struct x11_input *self, struct x11_action action)
{
    buffer_put(&self->queue, &action, sizeof action);
}

static bool is_release(const struct x11_action *action)
{
    return action->type != X11_MOTION && !action->down;
}

void x11_input_withdraw(struct x11_input *self, unsigned owner)
{
    if (self->guard.action.owner == owner)
        x11_guard_cancel(&self->guard);
    size_t kept = self->queue_start;
    for (size_t at = kept; at < self->queue.length; at += sizeof(struct x11_action)) {
        const struct x11_action *action = (const struct x11_action *)(self->queue.data + at);
        if (action->owner != owner || is_release(action)) {
            memmove(self->queue.data + kept, action, sizeof *action);
            kept += sizeof *action;
        }
    }
    self->queue.length = kept;
}

static void perform(struct x11_input *self, const struct x11_action *action)
{
    if (action->type == X11_MOTION || (action->type == X11_BUTTON && action->down))
        xcb_test_fake_input(self->connection->xcb, XCB_MOTION_NOTIFY, false, XCB_CURRENT_TIME,
                            self->connection->screen->root, action->x, action->y, 0);
    if (action->type == X11_BUTTON)
        fake_button(self, action->code, action->down);
    else if (action->type == X11_KEY && action->down)
        x11_keyboard_press(&self->keyboard, action->code);
    else if (action->type == X11_KEY)
        x11_keyboard_release(&self->keyboard, action->code);
    self->unconfirmed++;
}

static void on_verdict(void *context, enum x11_verdict verdict, const struct x11_action *action)
{
    struct x11_input *self = context;
    if (verdict == X11_GO) {
        perform(self, action);
    } else if (verdict == X11_UNREACHABLE) {
        log_warning("input was dropped: the streamed window could not be raised or focused");
        x11_input_reset(self);
    }
}

bool x11_input_init(struct x11_input *self, struct x11_family *family,
                    const struct x11_capture *capture, struct error *error)
{
    *self = (struct x11_input){.connection = family->connection,
                               .guard = {family, &self->keyboard, capture, on_verdict, self}};
    if (!x11_extension(self->connection, &xcb_test_id))
        return error_set(error, "the X server lacks the XTEST extension");
    return x11_keyboard_init(&self->keyboard, self->connection, error);
}

static void resume(void *context)
{
    x11_input_send(context);
}

static bool next_is_ready(struct x11_input *self)
{
    const struct x11_action *action =
        (const struct x11_action *)(self->queue.data + self->queue_start);
    uint64_t wait_us = 0;
    if (action->type != X11_KEY || !action->down ||
        x11_keyboard_prepare(&self->keyboard, action->code, &wait_us))
        return true;
    if (wait_us && !timer_is_running(&self->resume)) {
        timer_init(&self->resume, self->connection->watch.loop, resume, self);
        timer_start(&self->resume, wait_us);
    }
    return false;
}

static void start_next(struct x11_input *self)
{
    struct x11_action action = *(const struct x11_action *)(self->queue.data + self->queue_start);
    self->queue_start += sizeof action;
    if (self->guard.family->count > 0 && !is_release(&action))
        x11_guard_check(&self->guard, &action, self->buttons_down != 0);
    else
        perform(self, &action);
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
           self->guard.state == X11_GUARD_IDLE && next_is_ready(self))
        start_next(self);
    compact(self);

    if (self->unconfirmed >= MAX_UNCONFIRMED / 2 && self->being_confirmed == 0) {
        self->being_confirmed = self->unconfirmed;
        x11_await(self->connection, xcb_get_input_focus(self->connection->xcb).sequence,
                  on_confirmed, self);
    }
    x11_flush(self->connection);
}
