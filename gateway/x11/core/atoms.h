/* x11/core/atoms.h: the names that windows and window managers talk in. */
#pragma once

#include "x11/core/connection.h"

enum x11_atom {
    ATOM_WM_STATE,
    ATOM_WM_WINDOW_ROLE,
    ATOM_NET_WM_NAME,
    ATOM_NET_WM_PID,
    ATOM_NET_WM_WINDOW_TYPE,
    ATOM_NET_WM_WINDOW_TYPE_NOTIFICATION,
    ATOM_NET_ACTIVE_WINDOW,
    ATOM_NET_MOVERESIZE_WINDOW,
    ATOM_GTK_FRAME_EXTENTS,
    ATOM_CLIPBOARD,
    ATOM_TARGETS,
    ATOM_TIMESTAMP,
    ATOM_UTF8_STRING,
    ATOM_COMPOUND_TEXT,
    ATOM_IMAGE_PNG,
    ATOM_INCR,
    ATOM_COUNT,
};

/* Looks up the server's atom for each name in enum x11_atom. Blocks. */
void x11_intern_atoms(struct x11_connection *connection, xcb_atom_t atoms[static ATOM_COUNT]);
