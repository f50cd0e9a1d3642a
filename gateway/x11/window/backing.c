#include "x11/window/backing.h"

#include <xcb/composite.h>

bool x11_composite_works(struct x11_connection *connection)
{
    if (!x11_extension(connection, &xcb_composite_id))
        return false;
    xcb_discard_reply(connection->xcb, xcb_composite_query_version(connection->xcb, 0, 4).sequence);
    return true;
}

void x11_backing_init(struct x11_backing *self, struct x11_connection *connection,
                      xcb_window_t window)
{
    *self = (struct x11_backing){.connection = connection, .window = window, .is_outdated = true};
    xcb_composite_redirect_window(connection->xcb, window, XCB_COMPOSITE_REDIRECT_AUTOMATIC);
}

static void free_pixmap(const struct x11_backing *self, xcb_pixmap_t pixmap)
{
    if (pixmap != XCB_NONE)
        xcb_free_pixmap(self->connection->xcb, pixmap);
}

void x11_backing_destroy(struct x11_backing *self)
{
    free_pixmap(self, self->pixmap);
    free_pixmap(self, self->next);
    xcb_composite_unredirect_window(self->connection->xcb, self->window,
                                    XCB_COMPOSITE_REDIRECT_AUTOMATIC);
}

void x11_backing_ask(struct x11_backing *self)
{
    xcb_connection_t *xcb = self->connection->xcb;
    self->is_outdated = false;
    self->next = x11_new_id(self->connection);
    xcb_composite_name_window_pixmap(xcb, self->window, self->next);
    self->request = xcb_get_geometry(xcb, self->next).sequence;
}

/*
 * Wipes the new pixmap, and copies in the one before, which is known to be the window's own, so
 * that a resize does not flash.
 */
static void wipe(const struct x11_backing *self, const xcb_get_geometry_reply_t *geometry)
{
    xcb_connection_t *xcb = self->connection->xcb;
    xcb_gcontext_t gc = x11_new_id(self->connection);
    uint32_t no_exposures = false;
    xcb_create_gc(xcb, gc, self->next, XCB_GC_GRAPHICS_EXPOSURES, &no_exposures);
    xcb_poly_fill_rectangle(xcb, self->next, gc, 1,
                            &(xcb_rectangle_t){0, 0, geometry->width, geometry->height});
    if (self->pixmap != XCB_NONE)
        xcb_copy_area(xcb, self->pixmap, self->next, gc, 0, 0, 0, 0, (uint16_t)self->width,
                      (uint16_t)self->height);
    xcb_free_gc(xcb, gc);
}

static void ask_to_repaint(const struct x11_backing *self, const struct window_tree *tree)
{
    xcb_clear_area(self->connection->xcb, true, self->window, 0, 0, 0, 0);
    for (const struct window *part = tree->windows; part < tree->windows + tree->count; part++) {
        const struct window *above = part->parent;
        while (above && above->id != self->window)
            above = above->parent;
        if (above && !part->is_input_only)
            xcb_clear_area(self->connection->xcb, true, part->id, 0, 0, 0, 0);
    }
}

void x11_backing_renew(struct x11_backing *self, const xcb_get_geometry_reply_t *geometry,
                       const struct window_tree *tree)
{
    if (geometry && tree) {
        wipe(self, geometry);
        ask_to_repaint(self, tree);
    }
    if (geometry) {
        free_pixmap(self, self->pixmap);
        self->pixmap = self->next;
        self->width = geometry->width;
        self->height = geometry->height;
        self->depth = geometry->depth;
    }
    self->next = XCB_NONE;
}
