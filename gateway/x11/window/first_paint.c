#include "x11/window/first_paint.h"

#include "util/clock.h"

#define BEGIN_TIMEOUT_US (250 * MILLISECOND_US) /* a window may be hung, or all background */
#define PAINTING_US (20 * MILLISECOND_US)       /* from a program's first stroke to its last */

static void stop_listening(struct x11_first_paint *self)
{
    if (self->damage != XCB_NONE)
        xcb_damage_destroy(self->capture->connection->xcb, self->damage);
    self->damage = XCB_NONE;
}

void x11_first_paint_stop(struct x11_first_paint *self)
{
    stop_listening(self);
    timer_stop(&self->over);
}

static void on_over(void *context)
{
    struct x11_first_paint *self = context;
    stop_listening(self);
    callback_run(self->on_over);
}

void x11_first_paint_await(struct x11_first_paint *self, xcb_window_t window)
{
    struct x11_connection *connection = self->capture->connection;
    x11_first_paint_stop(self);
    self->damage = x11_new_id(connection);
    /* A new damage object reports the whole window at once, which says nothing of its program. */
    xcb_damage_create(connection->xcb, self->damage, window, XCB_DAMAGE_REPORT_LEVEL_NON_EMPTY);
    self->after = xcb_damage_subtract(connection->xcb, self->damage, XCB_NONE, XCB_NONE).sequence;
    timer_init(&self->over, connection->watch.loop, on_over, self);
    timer_start(&self->over, BEGIN_TIMEOUT_US);
}

void x11_first_paint_on_event(struct x11_first_paint *self, const xcb_generic_event_t *event)
{
    const xcb_damage_notify_event_t *notice = (const void *)event;
    if (event->response_type != self->capture->damage_event || notice->damage != self->damage ||
        (int32_t)(event->full_sequence - self->after) < 0)
        return;
    stop_listening(self);
    timer_start(&self->over, PAINTING_US);
}
