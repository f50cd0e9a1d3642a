/*
 * x11/input/xtest.h: makes input events, and can keep other programs from making any.
 *
 * Every client's fake input comes from the same two devices, and a grab on those swallows it. So
 * while they are locked, each event of ours lifts the grab for a moment in which the server listens
 * to nobody else. Xvfb's other mouse is no way round: it has no wheel, and once it has been used,
 * xdotool's motion gets through as well.
 *
 * No function here flushes the connection: the caller does.
 */
#pragma once

#include "x11/core/connection.h"

struct x11_xtest {
    struct x11_connection *connection;
    uint16_t pointer; /* the two devices; 0 if the server does not name them */
    uint16_t keyboard;
    bool is_locked;
    bool has_moved; /* since it was locked, and then to here: */
    int16_t x;
    int16_t y;
};

/* Finds the XTest devices, and fails if the server lacks the extension. Blocks. */
bool x11_xtest_init(struct x11_xtest *self, struct x11_connection *connection, struct error *error);

void x11_xtest_lock(struct x11_xtest *self, bool is_locked);

/* Releases every key and button, whichever program has pressed it. Not while locked. */
void x11_xtest_release_everything(const struct x11_xtest *self);

void x11_xtest_key(const struct x11_xtest *self, int code, bool down);
void x11_xtest_button(const struct x11_xtest *self, unsigned button, bool down);
void x11_xtest_move(struct x11_xtest *self, int16_t x, int16_t y);

/* Moves sideways from where x11_xtest_move went. At the screen's edge it goes the other way. */
void x11_xtest_nudge(const struct x11_xtest *self, int16_t dx);

/* Gives the key this keysym in both columns, so that Shift makes no difference. */
void x11_xtest_bind(const struct x11_xtest *self, int code, uint32_t keysym);
