/* x11/resizer_interface.h: display/resizer.h, on an X display. */
#pragma once

#include "x11/display.h"

struct display_resizer x11_resizer_interface(struct x11_display *display);
