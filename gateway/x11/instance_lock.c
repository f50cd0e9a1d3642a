#include "x11/instance_lock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/text.h"

enum {
    MAX_DESCRIPTION = 200
};

static void set_description(struct x11_instance_lock *self, const char *description)
{
    xcb_change_property(self->connection->xcb, XCB_PROP_MODE_REPLACE, self->window, self->name,
                        XCB_ATOM_STRING, 8, (uint32_t)strlen(description), description);
}

static bool name_the_holder(const struct x11_instance_lock *self, xcb_window_t holder,
                            struct error *error)
{
    xcb_connection_t *xcb = self->connection->xcb;
    xcb_get_property_reply_t *property = xcb_get_property_reply(
        xcb,
        xcb_get_property(xcb, false, holder, self->name, XCB_ATOM_STRING, 0, MAX_DESCRIPTION / 4),
        NULL);
    char description[MAX_DESCRIPTION + 1] = "it has just left";
    if (property)
        snprintf(description, sizeof description, "%.*s", xcb_get_property_value_length(property),
                 (const char *)xcb_get_property_value(property));
    free(property);

    struct buffer safe = {0};
    text_put_escaped(&safe, description, TEXT_PLAIN);
    error_set(error, "another gateway has it (%s); use that one, or stop it", buffer_text(&safe));
    buffer_destroy(&safe);
    return false;
}

bool x11_instance_lock_init(struct x11_instance_lock *self, struct x11_connection *connection,
                            struct error *error)
{
    xcb_connection_t *xcb = connection->xcb;
    *self = (struct x11_instance_lock){connection, x11_make_hidden_window(connection, 0),
                                       x11_intern(connection, "_PORTHOLE_GATEWAY")};
    char description[32];
    snprintf(description, sizeof description, "process %d", getpid());
    set_description(self, description);

    /* Setting an owner would take the selection from the one before, so look first, alone. */
    xcb_grab_server(xcb);
    xcb_get_selection_owner_reply_t *reply =
        xcb_get_selection_owner_reply(xcb, xcb_get_selection_owner(xcb, self->name), NULL);
    xcb_window_t holder = reply ? reply->owner : XCB_NONE;
    free(reply);
    if (holder == XCB_NONE)
        xcb_set_selection_owner(xcb, self->window, self->name, XCB_CURRENT_TIME);
    xcb_ungrab_server(xcb);
    xcb_flush(xcb);
    return holder == XCB_NONE || name_the_holder(self, holder, error);
}

void x11_instance_lock_describe(struct x11_instance_lock *self, const char *description)
{
    set_description(self, description);
    x11_flush(self->connection);
}
