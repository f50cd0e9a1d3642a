#include "x11/capture/pointer.h"

#include <stdlib.h>
#include <xcb/xinput.h>
#include <xcb/xtest.h>

static void note_place(struct x11_pointer *self, const xcb_query_pointer_reply_t *place)
{
    if (!place)
        return;
    self->x = place->root_x;
    self->y = place->root_y;
    self->top = place->child;
}

/*
 * The master pointer's motion goes to the window under it. That of its slaves reaches the root, and
 * xdotool's warps count as the last used slave's, so one has to have been used.
 */
void x11_pointer_init(struct x11_pointer *self, struct x11_connection *connection)
{
    const xcb_query_extension_reply_t *input = x11_extension(connection, &xcb_input_id);
    *self = (struct x11_pointer){.connection = connection,
                                 .extension = input ? input->major_opcode : 0};
    if (!input)
        return;
    bool is_relative = true;
    xcb_test_fake_input(connection->xcb, XCB_MOTION_NOTIFY, is_relative, XCB_CURRENT_TIME, XCB_NONE,
                        0, 0, 0);
    struct {
        xcb_input_event_mask_t head;
        uint32_t events;
    } mask = {{XCB_INPUT_DEVICE_ALL, 1}, XCB_INPUT_XI_EVENT_MASK_MOTION};
    xcb_input_xi_select_events(connection->xcb, connection->screen->root, 1, &mask.head);
    xcb_query_pointer_reply_t *place = xcb_query_pointer_reply(
        connection->xcb, xcb_query_pointer(connection->xcb, connection->screen->root), NULL);
    note_place(self, place);
    free(place);
}

static void ask(struct x11_pointer *self);

static void on_place(void *context, const void *reply)
{
    struct x11_pointer *self = context;
    self->is_asking = false;
    note_place(self, reply);
    self->serial++;
    if (self->has_moved)
        ask(self);
}

static void ask(struct x11_pointer *self)
{
    struct x11_connection *connection = self->connection;
    self->is_asking = true;
    self->has_moved = false;
    x11_await(connection, xcb_query_pointer(connection->xcb, connection->screen->root).sequence,
              on_place, self);
    x11_flush(connection);
}

/* A slave's event tells where the pointer was before, and over Chromium no other follows it. */
void x11_pointer_on_event(struct x11_pointer *self, const xcb_generic_event_t *event)
{
    const xcb_input_motion_event_t *motion = (const void *)event;
    if (event->response_type != XCB_GE_GENERIC || motion->extension != self->extension ||
        motion->event_type != XCB_INPUT_MOTION)
        return;
    self->has_moved = true;
    if (!self->is_asking)
        ask(self);
}
