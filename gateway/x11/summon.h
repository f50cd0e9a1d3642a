/* x11/summon.h: gets a window to where input can reach it, through the window manager if there is
 * one. */
#pragma once

#include "x11/family.h"

enum {
    X11_PANEL_MARGIN = 48
}; /* along the screen's edges, where a task bar may stay on top */

/* Restores, raises and focuses it. With `insists`, also behind the window manager's back. */
void x11_summon(const struct x11_family *family, const struct x11_member *member, bool insists);

/* Moves it so that its point (x, y), now at (screen_x, screen_y), is clear of those margins. */
void x11_bring_on_screen(const struct x11_family *family, const struct x11_member *member,
                         box_t screen, int screen_x, int screen_y, int x, int y);
