/*
 * x11/window/activate.h: gets a window to where input can reach it.
 *
 * It goes through the window manager if there is one.
 */
#pragma once

#include "util/clock.h"
#include "x11/window/tree_watcher.h"

#define X11_FOCUS_TIMEOUT_US (250 * MILLISECOND_US) /* some windows take clicks, but no focus */
#define X11_ACTIVATE_TIMEOUT_US SECOND_US           /* for a window manager on a busy machine */

/* The width of the strip along the screen's edges where a task bar may stay on top. */
enum {
    X11_PANEL_MARGIN = 48
};

/*
 * Restores, raises and focuses a window; with `insists`, also behind the window manager's back. The
 * window is from the tree watcher's newest tree, and NULL does nothing.
 */
void x11_activate(struct x11_connection *connection, const struct x11_tree_watcher *watcher,
                  const struct window *window, bool insists);

/*
 * Moves a window so that its point (x, y), now at (screen_x, screen_y), is X11_PANEL_MARGIN clear
 * of the screen's edges. The window is from the tree watcher's newest tree, and NULL does nothing.
 */
void x11_bring_on_screen(struct x11_connection *connection, const struct x11_tree_watcher *watcher,
                         const struct window *window, box_t screen, int screen_x, int screen_y,
                         int x, int y);
