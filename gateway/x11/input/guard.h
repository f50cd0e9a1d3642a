/*
 * x11/input/guard.h: while one window is streamed, lets input land only in its window group.
 *
 * XTest input goes wherever the focus and the pointer happen to be. So each press or move is
 * checked first, and the server stays grabbed from the check until it is made: no other program can
 * take the focus, or raise a window, in between. A press that would miss has the window restored,
 * raised, focused or moved onto the screen, and is checked again.
 *
 * One thing does happen during a grab: the server removes the windows of a program that has died,
 * and the press would then go to the window under the pointer. So the other windows are shielded
 * while it is made. A press that reaches one comes to us instead, and so does its release.
 */
#pragma once

#include "display/input_action.h"
#include "x11/capture/capture.h"
#include "x11/input/keyboard.h"
#include "x11/window/window_group.h"

enum x11_verdict {
    X11_GO,
    X11_DROP,
    X11_UNREACHABLE, /* and so is whatever waits behind it */
};

struct x11_guard {
    struct x11_window_group *group;
    const struct x11_keyboard *keyboard;
    const struct x11_capture *capture;

    /*
     * Receives the verdict. For X11_GO, the action's point is on the screen, and the action must
     * be made during the call.
     */
    void (*on_verdict)(void *context, enum x11_verdict verdict, const struct input_action *action);
    void *context;

    enum {
        X11_GUARD_IDLE,
        X11_GUARD_ASKING,
        X11_GUARD_WAITING
    } state;
    bool is_cancelled;
    struct input_action action;
    bool is_dragging;
    xcb_window_t aim; /* the member that a pointer action is for; its point is relative to that */
    uint64_t started_us; /* of the first answer, which a grab by another program may hold up */
    struct timer retry;

    struct x11_findings {
        int x;
        int y;
        xcb_window_t top; /* at that point */
        bool is_taken;    /* another program has grabbed the pointer, or this key */
    } found;
};

/*
 * Starts to check where an action would land. The guard must be idle. `is_dragging` says that a
 * button is down. The verdict may come during the call.
 */
void x11_guard_check(struct x11_guard *self, const struct input_action *action, bool is_dragging);

/* Cancels the check, so that no verdict comes for the action being checked. */
void x11_guard_cancel(struct x11_guard *self);
