/*
 * display/display.h: what the gateway needs of a display, as a few small interfaces.
 *
 * The struct stays where it is for the gateway's whole life, so a part can keep a pointer to one
 * interface. A backend fills them in whenever the display opens. No function in them ever waits for
 * the display, and none may be called while it is away.
 */
#pragma once

#include "display/clipboard.h"
#include "display/frames.h"
#include "display/input.h"
#include "display/note.h"
#include "display/resizer.h"
#include "display/windows.h"

struct display_listener {
    frame_callback *on_frame;

    /* There may be damage, a new cursor, a motion, confirmed input or a change of the target. */
    loop_callback *on_activity;
    loop_callback *on_tree;    /* a scan of the windows has finished */
    loop_callback *on_copy;    /* the clipboard has a new owner */
    loop_callback *on_fetched; /* the clipboard's text is known, or cannot be had */
    loop_callback *on_lost;    /* the interfaces still work during this call, to no effect */
    loop_callback *on_open;    /* at first, and each time after it was lost */
    void *context;
};

struct display {
    const char *name;
    struct display_listener listener;

    bool is_open;
    bool is_stalled; /* it is far behind with what was asked of it, so new work is to be refused */
    struct display_frames frames;
    struct display_resizer resizer;
    struct display_input input;
    struct display_windows windows;
    struct display_clipboard clipboard;
    struct display_note note;
};
