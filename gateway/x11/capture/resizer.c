#include "x11/capture/resizer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "screen/frame.h"
#include "util/clock.h"
#include "util/log.h"

#define MODE_PREFIX "porthole-"

enum {
    MIN_SIDE = 200, /* below that a window manager has no room for a window */
    DOTS_PER_INCH = 96,
};

box_t x11_resizer_fit(const struct x11_resizer *self, int width, int height)
{
    if (self->crtc == XCB_NONE || width == 0 || height == 0)
        return (box_t){0};
    double scale = MIN(1, MIN((double)self->largest.x2 / width, (double)self->largest.y2 / height));
    return box_intersection(self->largest, box_at(0, 0, MAX((int)lround(width * scale), MIN_SIDE),
                                                  MAX((int)lround(height * scale), MIN_SIDE)));
}

static unsigned set_crtc(const struct x11_resizer *self, xcb_randr_mode_t mode)
{
    return xcb_randr_set_crtc_config(self->connection->xcb, self->crtc, XCB_CURRENT_TIME,
                                     XCB_CURRENT_TIME, 0, 0, mode, XCB_RANDR_ROTATION_ROTATE_0,
                                     mode != XCB_NONE, &self->output)
        .sequence;
}

static void on_switched(void *context, const void *reply)
{
    struct x11_resizer *self = context;
    const xcb_randr_set_crtc_config_reply_t *result = reply;
    self->awaited--;
    if (!result || result->status != XCB_RANDR_SET_CONFIG_SUCCESS)
        log_warning("the X server refused to change the screen's size");
}

static uint32_t millimetres(int pixels)
{
    return (uint32_t)pixels * 254 / (10 * DOTS_PER_INCH);
}

/*
 * Sets a mode and a size, and returns the number of the last request. The output is off meanwhile,
 * since it may never be larger than the screen.
 */
static unsigned set_mode(const struct x11_resizer *self, xcb_randr_mode_t mode, box_t size)
{
    struct x11_connection *connection = self->connection;
    xcb_discard_reply(connection->xcb, set_crtc(self, XCB_NONE));
    xcb_randr_set_screen_size(connection->xcb, connection->screen->root, (uint16_t)size.x2,
                              (uint16_t)size.y2, millimetres(size.x2), millimetres(size.y2));
    return set_crtc(self, mode);
}

static void remove_mode(const struct x11_resizer *self, xcb_randr_mode_t mode)
{
    xcb_randr_delete_output_mode(self->connection->xcb, self->output, mode);
    xcb_randr_destroy_mode(self->connection->xcb, mode);
}

/* Switches to a mode and a size, and keeps the screen's own mode on record while it is not set. */
static void switch_to(struct x11_resizer *self, xcb_randr_mode_t mode, box_t size)
{
    struct x11_connection *connection = self->connection;
    xcb_window_t root = connection->screen->root;
    x11_grab_server(connection);
    if (self->mode == XCB_NONE)
        xcb_change_property(connection->xcb, XCB_PROP_MODE_REPLACE, root, self->record,
                            XCB_ATOM_CARDINAL, 32, 1, &self->own_mode);
    x11_await(connection, set_mode(self, mode, size), on_switched, self);
    self->awaited++;
    if (self->mode != XCB_NONE)
        remove_mode(self, self->mode);
    self->mode = mode == self->own_mode ? XCB_NONE : mode;
    if (self->mode == XCB_NONE)
        xcb_delete_property(connection->xcb, root, self->record);
    x11_ungrab_server(connection);
}

static void on_crtc(void *context, const void *reply)
{
    struct x11_resizer *self = context;
    const xcb_randr_get_crtc_info_reply_t *crtc = reply;
    self->own_mode = crtc ? crtc->mode : XCB_NONE;
    self->own_size = crtc ? box_at(0, 0, crtc->width, crtc->height) : (box_t){0};
}

static void on_mode(void *context, const void *reply)
{
    struct x11_resizer *self = context;
    const xcb_randr_create_mode_reply_t *made = reply;
    box_t size = self->making;
    self->making = (box_t){0};
    self->awaited--;
    if (!made || self->own_mode == XCB_NONE) {
        log_warning("the X server refused a mode of %dx%d", size.x2, size.y2);
    } else if (size.x2 == self->wanted.x2 && size.y2 == self->wanted.y2) {
        xcb_randr_add_output_mode(self->connection->xcb, self->output, made->mode);
        switch_to(self, made->mode, size);
    } else {
        xcb_randr_destroy_mode(self->connection->xcb, made->mode);
        x11_resizer_set(self, self->wanted);
    }
}

static void make_mode(struct x11_resizer *self)
{
    struct x11_connection *connection = self->connection;
    if (self->mode == XCB_NONE)
        x11_await(connection,
                  xcb_randr_get_crtc_info(connection->xcb, self->crtc, XCB_CURRENT_TIME).sequence,
                  on_crtc, self);

    char name[48]; /* no other mode has it */
    int length = snprintf(name, sizeof name, MODE_PREFIX "%" PRIx64, clock_wall_us());
    self->making = self->wanted;
    xcb_randr_mode_info_t mode = {.width = (uint16_t)self->making.x2,
                                  .height = (uint16_t)self->making.y2,
                                  .name_len = (uint16_t)length};
    x11_await(connection,
              xcb_randr_create_mode(connection->xcb, connection->screen->root, mode,
                                    (uint32_t)length, name)
                  .sequence,
              on_mode, self);
    self->awaited++;
}

void x11_resizer_set(struct x11_resizer *self, box_t size)
{
    self->wanted = size;
    if (box_is_empty(size) && self->mode != XCB_NONE)
        switch_to(self, self->own_mode, self->own_size);
    else if (!box_is_empty(size) && box_is_empty(self->making))
        make_mode(self);
    x11_flush(self->connection);
}

/* The mode that is on record as the screen's own, or XCB_NONE. Any program may have written it. */
static xcb_randr_mode_t read_record(const struct x11_resizer *self)
{
    xcb_connection_t *xcb = self->connection->xcb;
    xcb_get_property_reply_t *record =
        xcb_get_property_reply(xcb,
                               xcb_get_property(xcb, false, self->connection->screen->root,
                                                self->record, XCB_ATOM_CARDINAL, 0, 1),
                               NULL);
    bool is_valid = record && record->format == 32 && record->value_len == 1;
    xcb_randr_mode_t mode = is_valid ? *(const uint32_t *)xcb_get_property_value(record) : XCB_NONE;
    free(record);
    return mode;
}

static xcb_randr_mode_t read_current_mode(const struct x11_resizer *self)
{
    xcb_connection_t *xcb = self->connection->xcb;
    xcb_randr_get_crtc_info_reply_t *crtc = xcb_randr_get_crtc_info_reply(
        xcb, xcb_randr_get_crtc_info(xcb, self->crtc, XCB_CURRENT_TIME), NULL);
    xcb_randr_mode_t mode = crtc ? crtc->mode : XCB_NONE;
    free(crtc);
    return mode;
}

/* Whether a gateway has made the mode at this index, as its name tells. */
static bool is_ours(const xcb_randr_get_screen_resources_current_reply_t *parts, int index)
{
    const xcb_randr_mode_info_t *modes = xcb_randr_get_screen_resources_current_modes(parts);
    const uint8_t *name = xcb_randr_get_screen_resources_current_names(parts);
    for (int i = 0; i < index; i++)
        name += modes[i].name_len;
    return modes[index].name_len > strlen(MODE_PREFIX) &&
           memcmp(name, MODE_PREFIX, strlen(MODE_PREFIX)) == 0;
}

/*
 * Removes the modes that a killed gateway has left. If one is in use, or it was killed with the
 * output off, the screen goes back to the mode on record, or else to its first.
 */
static void recover(struct x11_resizer *self,
                    const xcb_randr_get_screen_resources_current_reply_t *parts)
{
    struct x11_connection *connection = self->connection;
    const xcb_randr_mode_info_t *modes = xcb_randr_get_screen_resources_current_modes(parts);
    xcb_randr_mode_t recorded = read_record(self);
    xcb_randr_mode_t current = read_current_mode(self);
    xcb_randr_mode_info_t own = {0};
    bool goes_back = current == XCB_NONE && recorded != XCB_NONE;
    for (int i = 0; i < parts->num_modes; i++) {
        if (is_ours(parts, i))
            goes_back |= modes[i].id == current;
        else if (own.id == XCB_NONE || modes[i].id == recorded)
            own = modes[i];
    }

    if (goes_back && own.id != XCB_NONE) {
        x11_grab_server(connection);
        xcb_discard_reply(connection->xcb,
                          set_mode(self, own.id, box_at(0, 0, own.width, own.height)));
        x11_ungrab_server(connection);
    }
    for (int i = 0; i < parts->num_modes; i++)
        if (is_ours(parts, i))
            remove_mode(self, modes[i].id);
    xcb_delete_property(connection->xcb, connection->screen->root, self->record);
}

void x11_resizer_init(struct x11_resizer *self, struct x11_connection *connection)
{
    *self = (struct x11_resizer){.connection = connection,
                                 .record = x11_intern(connection, "_PORTHOLE_OWN_MODE")};
    if (!x11_extension(connection, &xcb_randr_id))
        return;
    xcb_connection_t *xcb = connection->xcb;
    xcb_window_t root = connection->screen->root;
    xcb_discard_reply(xcb, xcb_randr_query_version(xcb, 1, 3).sequence);
    xcb_randr_get_screen_size_range_reply_t *range = xcb_randr_get_screen_size_range_reply(
        xcb, xcb_randr_get_screen_size_range(xcb, root), NULL);
    xcb_randr_get_screen_resources_current_reply_t *parts =
        xcb_randr_get_screen_resources_current_reply(
            xcb, xcb_randr_get_screen_resources_current(xcb, root), NULL);
    if (range && parts && parts->num_crtcs == 1 && parts->num_outputs == 1) {
        self->crtc = *xcb_randr_get_screen_resources_current_crtcs(parts);
        self->output = *xcb_randr_get_screen_resources_current_outputs(parts);
        self->largest = box_at(0, 0, MIN(range->max_width, FRAME_MAX_SIDE),
                               MIN(range->max_height, FRAME_MAX_SIDE));
        recover(self, parts);
    }
    free(range);
    free(parts);
}
