/* x11/frames_interface.h: display/frames.h, on an X display. */
#pragma once

#include "x11/display.h"

struct display_frames x11_frames_interface(struct x11_display *display);
