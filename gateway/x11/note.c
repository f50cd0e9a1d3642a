#include "x11/note.h"

#include <stdlib.h>
#include <string.h>

void x11_note_init(struct x11_note *self, struct x11_connection *connection)
{
    *self = (struct x11_note){connection, x11_intern(connection, "_PORTHOLE_TURN"), NULL};
    xcb_get_property_reply_t *reply = xcb_get_property_reply(
        connection->xcb,
        xcb_get_property(connection->xcb, false, connection->screen->root, self->property,
                         XCB_ATOM_ANY, 0, NOTE_MAX_LENGTH / 4),
        NULL);
    if (reply && reply->type != XCB_NONE)
        self->found = must_have(
            strndup(xcb_get_property_value(reply), (size_t)xcb_get_property_value_length(reply)));
    free(reply);
}

void x11_note_destroy(struct x11_note *self)
{
    free(self->found);
}

static const char *read_note(const struct display_note *note)
{
    const struct x11_note *self = note->backend;
    return self->found;
}

static void write_note(struct display_note *note, const char *text)
{
    struct x11_note *self = note->backend;
    struct x11_connection *connection = self->connection;
    if (text)
        xcb_change_property(connection->xcb, XCB_PROP_MODE_REPLACE, connection->screen->root,
                            self->property, XCB_ATOM_STRING, 8, (uint32_t)strlen(text), text);
    else
        xcb_delete_property(connection->xcb, connection->screen->root, self->property);
    x11_flush(connection);
}

struct display_note x11_note_interface(struct x11_note *self)
{
    return (struct display_note){self, read_note, write_note};
}
