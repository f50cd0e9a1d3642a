/* x11/windows_interface.h: display/windows.h, on an X display. */
#pragma once

#include "x11/display.h"

struct display_windows x11_windows_interface(struct x11_display *display);
