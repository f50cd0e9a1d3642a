/* x11/input_interface.h: display/input.h, on an X display. */
#pragma once

#include "x11/display.h"

struct display_input x11_input_interface(struct x11_display *display);
