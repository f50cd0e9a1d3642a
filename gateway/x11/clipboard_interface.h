/* x11/clipboard_interface.h: display/clipboard.h, on an X display. */
#pragma once

#include "x11/display.h"

struct display_clipboard x11_clipboard_interface(struct x11_display *display);
