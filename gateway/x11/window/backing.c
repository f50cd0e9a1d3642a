#include "x11/window/backing.h"

#include <xcb/composite.h>

#include "util/clock.h"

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
    /* These are never turned off, since several parts may be listening to one window. */
    uint32_t events = XCB_EVENT_MASK_STRUCTURE_NOTIFY | XCB_EVENT_MASK_FOCUS_CHANGE |
                      XCB_EVENT_MASK_PROPERTY_CHANGE;
    xcb_change_window_attributes(connection->xcb, window, XCB_CW_EVENT_MASK, &events);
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

void x11_backing_on_event(struct x11_backing *self, xcb_window_t top,
                          const xcb_generic_event_t *event)
{
    const xcb_map_notify_event_t *shown = (const void *)event;
    const xcb_configure_notify_event_t *change = (const void *)event;
    if (event->response_type == XCB_MAP_NOTIFY)
        self->is_outdated |= shown->window == self->window || shown->window == top;
    else if (event->response_type == XCB_CONFIGURE_NOTIFY && change->window == self->window)
        self->is_outdated |= change->width + 2 * change->border_width != self->width ||
                             change->height + 2 * change->border_width != self->height;
}

void x11_backing_ask(struct x11_backing *self)
{
    xcb_connection_t *xcb = self->connection->xcb;
    self->is_outdated = false;
    self->next = x11_new_id(self->connection);
    xcb_composite_name_window_pixmap(xcb, self->window, self->next);
    self->request = xcb_get_geometry(xcb, self->next).sequence;
}

/* Makes a drawable black and clear, and then copies in the pixmap `kept`, unless that is XCB_NONE.
 */
static void wipe(const struct x11_backing *self, xcb_drawable_t drawable, xcb_pixmap_t kept)
{
    xcb_connection_t *xcb = self->connection->xcb;
    xcb_gcontext_t gc = x11_new_id(self->connection);
    xcb_create_gc(xcb, gc, drawable, XCB_GC_SUBWINDOW_MODE | XCB_GC_GRAPHICS_EXPOSURES,
                  (uint32_t[]){XCB_SUBWINDOW_MODE_INCLUDE_INFERIORS, false});
    xcb_poly_fill_rectangle(xcb, drawable, gc, 1, &(xcb_rectangle_t){0, 0, INT16_MAX, INT16_MAX});
    if (kept != XCB_NONE)
        xcb_copy_area(xcb, kept, drawable, gc, 0, 0, 0, 0, (uint16_t)self->width,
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
        if (!above || part->is_input_only)
            continue;
        /* A part of another depth has its own pixmap, which began as a copy of its parent's. */
        if (part->depth != part->parent->depth)
            wipe(self, part->id, XCB_NONE);
        xcb_clear_area(self->connection->xcb, true, part->id, 0, 0, 0, 0);
    }
}

void x11_backing_renew(struct x11_backing *self, const xcb_get_geometry_reply_t *geometry,
                       const struct window_tree *tree)
{
    if (geometry) {
        /* The pixmap before is known to be the window's own. With it, a resize does not flash. */
        wipe(self, self->next, self->pixmap);
        ask_to_repaint(self, tree);
        self->wiped_us = clock_now_us();
        free_pixmap(self, self->pixmap);
        self->pixmap = self->next;
        self->width = geometry->width;
        self->height = geometry->height;
        self->depth = geometry->depth;
    }
    self->next = XCB_NONE;
}

struct x11_layer x11_backing_layer(const struct x11_backing *self, const struct window *window,
                                   box_t bounds)
{
    box_t box = window->box;
    struct x11_layer layer = {
        .window = window->id,
        .drawable = self->pixmap,
        .depth = self->depth,
        .x = box.x1 - bounds.x1,
        .y = box.y1 - bounds.y1,
        .border = window->border,
        .area = window->is_shaped ? region_copy(&window->shape) : region_of_box(window->content),
    };
    region_clip(&layer.area, box_at(-window->border, -window->border, self->width, self->height));
    region_clip(&layer.area, box_shifted(bounds, -box.x1, -box.y1));
    region_shift(&layer.area, layer.x, layer.y);
    return layer;
}
