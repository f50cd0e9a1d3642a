/*
 * x11/window/backing.h: a window's own pixels, whatever covers it, through Composite.
 *
 * The server gives a window a new pixmap whenever it is shown or resized, and fills that with what
 * was on the screen there: other programs' pixels, until the window has painted over them. So each
 * new pixmap is wiped before anything reads it, and the window is asked to paint again.
 */
#pragma once

#include "display/window_tree.h"
#include "x11/capture/reader.h"

struct x11_backing {
    struct x11_connection *connection;
    xcb_window_t window;
    bool is_outdated;

    xcb_pixmap_t pixmap; /* XCB_NONE before the first. It outlasts a minimising or a resize */
    int width;           /* with the window's border */
    int height;
    int depth;
    uint64_t wiped_us;
    xcb_pixmap_t next; /* while it is being named */
    unsigned request;
};

/* Greets the Composite extension, and returns whether the server has it. Blocks. */
bool x11_composite_works(struct x11_connection *connection);

/* Gives the window a pixmap of its own, and listens to its events from now on. */
void x11_backing_init(struct x11_backing *self, struct x11_connection *connection,
                      xcb_window_t window);
void x11_backing_destroy(struct x11_backing *self);

/* Notes whether the event means a new pixmap. `top` is the window's frame, or itself. */
void x11_backing_on_event(struct x11_backing *self, xcb_window_t top,
                          const xcb_generic_event_t *event);

/* Names the window's present pixmap. The reply to `request` is for x11_backing_renew. */
void x11_backing_ask(struct x11_backing *self);

/*
 * Takes the pixmap that x11_backing_ask named into use, wipes it and has the window repaint.
 * `geometry` is NULL if the window was not showing after all.
 */
void x11_backing_renew(struct x11_backing *self, const xcb_get_geometry_reply_t *geometry,
                       const struct window_tree *tree);

/* The layer that draws the window's content into a picture of this box of the screen. */
struct x11_layer x11_backing_layer(const struct x11_backing *self, const struct window *window,
                                   box_t bounds);
