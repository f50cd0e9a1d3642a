#include "x11/input/leftovers.h"

#include <stdlib.h>

#include "util/log.h"
#include "x11/input/keymap.h"
#include "x11/window/properties.h"

/*
 * Whether the key is just as x11_xtest_bind left it. The layout may have changed since, and any
 * program can write to the list.
 */
static bool is_in_place(xcb_connection_t *xcb, struct x11_binding binding)
{
    if (binding.code >= X11_KEYCODES || !binding.keysym)
        return false;
    xcb_get_keyboard_mapping_reply_t *key = xcb_get_keyboard_mapping_reply(
        xcb, xcb_get_keyboard_mapping(xcb, (xcb_keycode_t)binding.code, 1), NULL);
    int count = key ? xcb_get_keyboard_mapping_keysyms_length(key) : 0;
    bool matches = count >= 2;
    for (int column = 0; column < count; column++) {
        xcb_keysym_t keysym = xcb_get_keyboard_mapping_keysyms(key)[column];
        matches &= keysym == binding.keysym || (column >= 2 && !keysym);
    }
    free(key);
    return matches;
}

static void undo(const struct x11_xtest *xtest, const xcb_get_property_reply_t *list)
{
    log_info("releasing the keys and buttons of a gateway that did not exit in order");
    x11_xtest_release_everything(xtest);
    for (uint32_t i = 0; list->format == 32 && i < list->value_len; i += 2) {
        struct x11_binding binding = {x11_property_number(list, i),
                                      x11_property_number(list, i + 1)};
        if (is_in_place(xtest->connection->xcb, binding))
            x11_xtest_bind(xtest, (int)binding.code, 0);
    }
}

void x11_leftovers_init(struct x11_leftovers *self, const struct x11_xtest *xtest)
{
    struct x11_connection *connection = xtest->connection;
    xcb_connection_t *xcb = connection->xcb;
    xcb_window_t root = connection->screen->root;
    *self = (struct x11_leftovers){.connection = connection,
                                   .property = x11_intern(connection, "_PORTHOLE_KEYS")};
    xcb_get_property_reply_t *list = xcb_get_property_reply(
        xcb, xcb_get_property(xcb, false, root, self->property, XCB_ATOM_ANY, 0, 2 * X11_KEYCODES),
        NULL);
    if (list && list->type != XCB_NONE) {
        undo(xtest, list);
        xcb_delete_property(xcb, root, self->property);
    }
    free(list);
}

void x11_leftovers_destroy(struct x11_leftovers *self)
{
    if (self->is_written)
        xcb_delete_property(self->connection->xcb, self->connection->screen->root, self->property);
}

void x11_leftovers_note_press(struct x11_leftovers *self)
{
    if (!self->is_written)
        x11_leftovers_note_bindings(self, NULL, 0);
}

void x11_leftovers_note_bindings(struct x11_leftovers *self, const struct x11_binding *bindings,
                                 size_t count)
{
    xcb_change_property(self->connection->xcb, XCB_PROP_MODE_REPLACE,
                        self->connection->screen->root, self->property, XCB_ATOM_CARDINAL, 32,
                        (uint32_t)(2 * count), bindings);
    self->is_written = true;
}
