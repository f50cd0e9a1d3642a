/* x11/input/shortcuts.h: the keys that window managers and desktops commonly keep. */
#pragma once

#include <X11/keysym.h>
#include <xcb/xproto.h>

#include "util/base.h"

/* Whether the key is commonly a desktop's shortcut. `modifiers` are those held, as an X mask. */
static inline bool x11_is_desktop_shortcut(uint32_t keysym, unsigned modifiers)
{
    /* Vendors' keysyms are for the volume, launchers and switching terminals. */
    enum {
        VENDOR_KEYSYMS = 0x10000000
    };
    bool has_alt = modifiers & XCB_MOD_MASK_1;
    bool has_control = modifiers & XCB_MOD_MASK_CONTROL;
    bool is_modifier = keysym >= XK_Shift_L && keysym <= XK_Alt_R;

    if ((keysym >= XK_Super_L && keysym <= XK_Hyper_R) || keysym == XK_Print ||
        keysym >= VENDOR_KEYSYMS || keysym == XK_Terminate_Server ||
        keysym == XK_Pointer_EnableKeys)
        return true;
    if (has_alt && has_control)
        return !is_modifier;
    return has_alt && (keysym == XK_Tab || keysym == XK_ISO_Left_Tab || keysym == XK_Escape ||
                       keysym == XK_space || (keysym >= XK_F1 && keysym <= XK_F12));
}
