#include "x11/core/atoms.h"

#include <stdlib.h>
#include <string.h>

void x11_intern_atoms(struct x11_connection *connection, xcb_atom_t atoms[static ATOM_COUNT])
{
    static const char *const names[ATOM_COUNT] = {
        [ATOM_WM_STATE] = "WM_STATE",
        [ATOM_WM_WINDOW_ROLE] = "WM_WINDOW_ROLE",
        [ATOM_NET_WM_NAME] = "_NET_WM_NAME",
        [ATOM_NET_WM_PID] = "_NET_WM_PID",
        [ATOM_NET_WM_WINDOW_TYPE] = "_NET_WM_WINDOW_TYPE",
        [ATOM_NET_WM_WINDOW_TYPE_NOTIFICATION] = "_NET_WM_WINDOW_TYPE_NOTIFICATION",
        [ATOM_NET_ACTIVE_WINDOW] = "_NET_ACTIVE_WINDOW",
        [ATOM_NET_MOVERESIZE_WINDOW] = "_NET_MOVERESIZE_WINDOW",
        [ATOM_GTK_FRAME_EXTENTS] = "_GTK_FRAME_EXTENTS",
        [ATOM_CLIPBOARD] = "CLIPBOARD",
        [ATOM_TARGETS] = "TARGETS",
        [ATOM_TIMESTAMP] = "TIMESTAMP",
        [ATOM_UTF8_STRING] = "UTF8_STRING",
        [ATOM_COMPOUND_TEXT] = "COMPOUND_TEXT",
        [ATOM_IMAGE_PNG] = "image/png",
        [ATOM_INCR] = "INCR",
    };
    xcb_intern_atom_cookie_t cookies[ATOM_COUNT];
    for (int i = 0; i < ATOM_COUNT; i++)
        cookies[i] = xcb_intern_atom(connection->xcb, false, (uint16_t)strlen(names[i]), names[i]);
    for (int i = 0; i < ATOM_COUNT; i++) {
        xcb_intern_atom_reply_t *reply = xcb_intern_atom_reply(connection->xcb, cookies[i], NULL);
        atoms[i] = reply ? reply->atom : XCB_NONE;
        free(reply);
    }
}
