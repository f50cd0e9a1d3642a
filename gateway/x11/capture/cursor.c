#include "x11/capture/cursor.h"

#include <stdlib.h>
#include <string.h>
#include <xcb/xfixes.h>

bool x11_cursor_init(struct x11_cursor *self, struct x11_connection *connection,
                     struct error *error)
{
    *self = (struct x11_cursor){.connection = connection, .outdated = true};
    const xcb_query_extension_reply_t *xfixes = x11_extension(connection, &xcb_xfixes_id);
    if (!xfixes)
        return error_set(error, "the X server lacks the XFIXES extension");
    self->notify_event = (uint8_t)(xfixes->first_event + XCB_XFIXES_CURSOR_NOTIFY);

    xcb_discard_reply(connection->xcb, xcb_xfixes_query_version(connection->xcb, 4, 0).sequence);
    xcb_xfixes_select_cursor_input(connection->xcb, connection->screen->root,
                                   XCB_XFIXES_CURSOR_NOTIFY_MASK_DISPLAY_CURSOR);
    return true;
}

void x11_cursor_destroy(struct x11_cursor *self)
{
    free(self->cursor.pixels);
}

void x11_cursor_on_event(struct x11_cursor *self, const xcb_generic_event_t *event)
{
    if (event->response_type == self->notify_event)
        self->outdated = true;
}

static void on_image(void *context, const void *reply)
{
    struct x11_cursor *self = context;
    const xcb_xfixes_get_cursor_image_reply_t *image = reply;
    self->fetching = false;
    /* The server withholds a cursor whose maker has left. Viewers keep the one before. */
    if (!image || image->width == 0 || image->height == 0)
        return;

    int width = MIN(image->width, CURSOR_MAX_SIDE);
    int height = MIN(image->height, CURSOR_MAX_SIDE);
    size_t row_size = (size_t)width * sizeof(uint32_t);
    self->cursor = (struct cursor){
        .width = width,
        .height = height,
        .hot_x = MIN(image->xhot, width - 1),
        .hot_y = MIN(image->yhot, height - 1),
        .pixels = must_realloc(self->cursor.pixels, row_size * (size_t)height),
        .serial = self->cursor.serial + 1,
    };
    const uint32_t *rows = xcb_xfixes_get_cursor_image_cursor_image(image);
    for (ptrdiff_t y = 0; y < height; y++)
        memcpy(self->cursor.pixels + y * width, rows + y * image->width, row_size);
    for (int i = 0; i < width * height; i++)
        self->cursor.is_visible |= self->cursor.pixels[i] != 0;
}

void x11_cursor_forget(struct x11_cursor *self)
{
    x11_forget(self->connection, self);
    free(self->cursor.pixels);
    self->cursor = (struct cursor){.serial = self->cursor.serial};
    self->outdated = true;
    self->fetching = false;
}

void x11_cursor_refresh(struct x11_cursor *self)
{
    if (!self->outdated || self->fetching)
        return;
    self->outdated = false;
    self->fetching = true;
    x11_await(self->connection, xcb_xfixes_get_cursor_image(self->connection->xcb).sequence,
              on_image, self);
    x11_flush(self->connection);
}
