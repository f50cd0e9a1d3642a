#include "x11/input/xtest.h"

#include <stdlib.h>
#include <string.h>
#include <xcb/xinput.h>
#include <xcb/xtest.h>

#include "util/log.h"

enum {
    LAST_BUTTON = 10 /* of the XTEST pointer */
};

static bool is_named(const xcb_input_xi_device_info_t *device, const char *name)
{
    return device->name_len == strlen(name) &&
           memcmp(xcb_input_xi_device_info_name(device), name, device->name_len) == 0;
}

static void find_devices(struct x11_xtest *self)
{
    xcb_connection_t *xcb = self->connection->xcb;
    xcb_discard_reply(xcb, xcb_input_xi_query_version(xcb, 2, 0).sequence);
    xcb_input_xi_query_device_reply_t *devices = xcb_input_xi_query_device_reply(
        xcb, xcb_input_xi_query_device(xcb, XCB_INPUT_DEVICE_ALL), NULL);
    if (!devices)
        return;
    for (xcb_input_xi_device_info_iterator_t device =
             xcb_input_xi_query_device_infos_iterator(devices);
         device.rem; xcb_input_xi_device_info_next(&device)) {
        if (is_named(device.data, "Virtual core XTEST pointer"))
            self->pointer = device.data->deviceid;
        else if (is_named(device.data, "Virtual core XTEST keyboard"))
            self->keyboard = device.data->deviceid;
    }
    free(devices);
}

bool x11_xtest_init(struct x11_xtest *self, struct x11_connection *connection, struct error *error)
{
    *self = (struct x11_xtest){.connection = connection};
    if (!x11_extension(connection, &xcb_test_id))
        return error_set(error, "the X server lacks the XTEST extension");
    if (x11_extension(connection, &xcb_input_id))
        find_devices(self);
    return true;
}

static void fake(const struct x11_xtest *self, uint8_t type, unsigned detail)
{
    xcb_test_fake_input(self->connection->xcb, type, (uint8_t)detail, XCB_CURRENT_TIME,
                        self->connection->screen->root, self->x, self->y, 0);
}

static unsigned grab(const struct x11_xtest *self, uint16_t device)
{
    return xcb_input_xi_grab_device(
               self->connection->xcb, self->connection->screen->root, XCB_CURRENT_TIME, XCB_NONE,
               device, XCB_INPUT_GRAB_MODE_22_ASYNC, XCB_INPUT_GRAB_MODE_22_ASYNC, false, 0, NULL)
        .sequence;
}

static void on_grabbed(void *context, const void *reply)
{
    (void)context;
    const xcb_input_xi_grab_device_reply_t *result = reply;
    if (!result || result->status != XCB_GRAB_STATUS_SUCCESS)
        log_warning("--lock-xtest has no effect: another program has grabbed an XTEST device");
}

void x11_xtest_release_everything(const struct x11_xtest *self)
{
    const xcb_setup_t *setup = xcb_get_setup(self->connection->xcb);
    for (unsigned code = setup->min_keycode; code <= setup->max_keycode; code++)
        fake(self, XCB_KEY_RELEASE, code);
    for (unsigned button = XCB_BUTTON_INDEX_1; button <= LAST_BUTTON; button++)
        fake(self, XCB_BUTTON_RELEASE, button);
}

void x11_xtest_lock(struct x11_xtest *self, bool is_locked)
{
    if (is_locked == self->is_locked)
        return;
    if (!self->pointer || !self->keyboard) {
        log_warning("--lock-xtest has no effect: the X server does not name its XTEST devices");
        return;
    }
    self->is_locked = is_locked;
    self->has_moved = false;
    if (is_locked) {
        /* What another program holds down would stay down, with its release swallowed. */
        x11_xtest_release_everything(self);
        x11_await(self->connection, grab(self, self->pointer), on_grabbed, self);
        x11_await(self->connection, grab(self, self->keyboard), on_grabbed, self);
    } else {
        xcb_input_xi_ungrab_device(self->connection->xcb, XCB_CURRENT_TIME, self->pointer);
        xcb_input_xi_ungrab_device(self->connection->xcb, XCB_CURRENT_TIME, self->keyboard);
    }
}

static void borrow(const struct x11_xtest *self, uint16_t device)
{
    if (!self->is_locked)
        return;
    x11_grab_server(self->connection);
    xcb_input_xi_ungrab_device(self->connection->xcb, XCB_CURRENT_TIME, device);
}

static void give_back(const struct x11_xtest *self, uint16_t device)
{
    if (!self->is_locked)
        return;
    xcb_discard_reply(self->connection->xcb, grab(self, device));
    x11_ungrab_server(self->connection);
}

void x11_xtest_key(const struct x11_xtest *self, int code, bool down)
{
    borrow(self, self->keyboard);
    fake(self, down ? XCB_KEY_PRESS : XCB_KEY_RELEASE, (unsigned)code);
    give_back(self, self->keyboard);
}

void x11_xtest_button(const struct x11_xtest *self, unsigned button, bool down)
{
    borrow(self, self->pointer);
    if (self->is_locked && self->has_moved) /* the device has followed the swallowed motion */
        fake(self, XCB_MOTION_NOTIFY, 0);
    fake(self, down ? XCB_BUTTON_PRESS : XCB_BUTTON_RELEASE, button);
    give_back(self, self->pointer);
}

void x11_xtest_move(struct x11_xtest *self, int16_t x, int16_t y)
{
    self->x = x;
    self->y = y;
    self->has_moved = true;
    borrow(self, self->pointer);
    fake(self, XCB_MOTION_NOTIFY, 0);
    give_back(self, self->pointer);
}

void x11_xtest_nudge(const struct x11_xtest *self, int16_t dx)
{
    struct x11_xtest beside = *self;
    x11_xtest_move(&beside, (int16_t)abs(self->x + dx), self->y);
}

void x11_xtest_bind(const struct x11_xtest *self, int code, uint32_t keysym)
{
    borrow(self, self->keyboard); /* a grabbed device would keep the old map */
    xcb_change_keyboard_mapping(self->connection->xcb, 1, (uint8_t)code, 2,
                                (uint32_t[]){keysym, keysym});
    give_back(self, self->keyboard);
}
