#include "x11/setup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/clock.h"

#define WINDOW_MANAGER_DEADLINE_US (5 * SECOND_US)

static const char scheme[] = "MIT-MAGIC-COOKIE-1";

void x11_put_authority(struct buffer *out, const uint8_t cookie[static X11_COOKIE_SIZE])
{
    buffer_put_u16(out, 0xffff); /* any address family */
    buffer_put_u16(out, 0);      /* no address */
    buffer_put_u16(out, 0);      /* no display number */
    buffer_put_u16(out, sizeof scheme - 1);
    buffer_put(out, scheme, sizeof scheme - 1);
    buffer_put_u16(out, X11_COOKIE_SIZE);
    buffer_put(out, cookie, X11_COOKIE_SIZE);
}

xcb_void_cookie_t x11_admit_user(xcb_connection_t *xcb, uid_t uid)
{
    char user[32];
    int length = snprintf(user, sizeof user, "localuser%c#%u", '\0', uid);
    return xcb_change_hosts_checked(xcb, XCB_HOST_MODE_INSERT, XCB_FAMILY_SERVER_INTERPRETED,
                                    (uint16_t)length, (const uint8_t *)user);
}

bool x11_admit_with_cookie(const char *display, const uint8_t cookie[static X11_COOKIE_SIZE],
                           uid_t uid, struct error *error)
{
    xcb_auth_info_t proof = {sizeof scheme - 1, (char *)scheme, X11_COOKIE_SIZE, (char *)cookie};
    xcb_connection_t *xcb = xcb_connect_to_display_with_auth_info(display, &proof, NULL);
    xcb_generic_error_t *refusal = xcb_request_check(xcb, x11_admit_user(xcb, uid));
    bool admitted = !refusal && !xcb_connection_has_error(xcb);
    free(refusal);
    xcb_disconnect(xcb);
    return admitted || error_set(error, "the new X server on %s does not let us in", display);
}

static bool has_window_manager(xcb_connection_t *xcb)
{
    static const char name[] = "_NET_SUPPORTING_WM_CHECK";
    xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(xcb)).data->root;
    xcb_intern_atom_reply_t *atom =
        xcb_intern_atom_reply(xcb, xcb_intern_atom(xcb, false, sizeof name - 1, name), NULL);
    xcb_get_property_reply_t *property = xcb_get_property_reply(
        xcb, xcb_get_property(xcb, false, root, atom ? atom->atom : XCB_NONE, XCB_ATOM_ANY, 0, 1),
        NULL);
    bool found = property && property->type != XCB_NONE;
    free(property);
    free(atom);
    return found;
}

void x11_wait_for_window_manager(const char *display)
{
    xcb_connection_t *xcb = xcb_connect(display, NULL);
    uint64_t deadline_us = clock_now_us() + WINDOW_MANAGER_DEADLINE_US;
    while (!xcb_connection_has_error(xcb) && !has_window_manager(xcb) &&
           clock_now_us() < deadline_us)
        usleep(10 * MILLISECOND_US);
    xcb_disconnect(xcb);
}
