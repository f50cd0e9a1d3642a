#include "x11/window/properties.h"

#include <stdlib.h>
#include <string.h>
#include <xcb/shape.h>

#include "util/text.h"
#include "x11/core/compound_text.h"

enum {
    NAME,
    OLD_NAME,
    CLASS,
    ROLE,
    PID,
    OWNER,
    TYPE,
    SHADOW,
    PROPERTY_COUNT
};

enum {
    MAX_PROPERTY_WORDS = 256, /* a kilobyte of title */
    MAX_SHAPE_BOXES = 1024,   /* a more intricate shape is taken as a plain box */
};

struct questions {
    xcb_get_property_cookie_t properties[PROPERTY_COUNT];
    xcb_shape_get_rectangles_cookie_t shape;
};

uint32_t x11_property_number(const xcb_get_property_reply_t *property, uint32_t index)
{
    bool has_it = property && property->format == 32 && index < property->value_len;
    return has_it ? ((const uint32_t *)xcb_get_property_value(property))[index] : 0;
}

/* A UTF-8 copy of the string at `index` among those that zeros separate; "" if there is none. */
static char *text_of(const xcb_get_property_reply_t *property, int index, const xcb_atom_t *atoms)
{
    size_t length = property && property->format == 8 ? property->value_len : 0;
    const char *bytes = length ? xcb_get_property_value(property) : "";
    for (; index > 0; index--) {
        size_t skipped = MIN(strnlen(bytes, length) + 1, length);
        bytes += skipped;
        length -= skipped;
    }
    struct buffer text = {0};
    if (length &&
        (property->type == XCB_ATOM_STRING || property->type == atoms[ATOM_COMPOUND_TEXT]))
        x11_put_compound_text(&text, bytes, length);
    else
        text_put_valid(&text, bytes, length);
    return buffer_text(&text);
}

/* A window's box less its shadow, whose width GTK gives on the left, right, top and bottom. */
static box_t content_of(box_t box, const xcb_get_property_reply_t *shadow)
{
    int margins[4];
    for (uint32_t i = 0; i < ARRAY_LENGTH(margins); i++)
        margins[i] = (int)MIN(x11_property_number(shadow, i), UINT16_MAX);
    box_t content = {margins[0], margins[2], box_width(box) - margins[1],
                     box_height(box) - margins[3]};
    return box_is_empty(content) ? box_at(0, 0, box_width(box), box_height(box)) : content;
}

static void take_shape(struct window *window, xcb_shape_get_rectangles_reply_t *reply)
{
    for (uint32_t i = 0;
         reply && reply->rectangles_len <= MAX_SHAPE_BOXES && i < reply->rectangles_len; i++) {
        xcb_rectangle_t part = xcb_shape_get_rectangles_rectangles(reply)[i];
        region_add_box(&window->shape, box_at(part.x, part.y, part.width, part.height));
    }
    region_clip(&window->shape, window->content);
    window->is_shaped =
        !region_is_empty(&window->shape) && region_area(&window->shape) < box_area(window->content);
    free(reply);
}

static void take_answers(struct window *window, xcb_connection_t *xcb,
                         const struct questions *asked, const xcb_atom_t *atoms)
{
    xcb_get_property_reply_t *replies[PROPERTY_COUNT];
    for (int i = 0; i < PROPERTY_COUNT; i++)
        replies[i] = xcb_get_property_reply(xcb, asked->properties[i], NULL);

    window->title =
        text_of(replies[replies[NAME] && replies[NAME]->value_len ? NAME : OLD_NAME], 0, atoms);
    window->instance_name = text_of(replies[CLASS], 0, atoms);
    window->class_name = text_of(replies[CLASS], 1, atoms);
    window->pid = x11_property_number(replies[PID], 0);
    window->transient_for = x11_property_number(replies[OWNER], 0);
    window->is_notification =
        x11_property_number(replies[TYPE], 0) == atoms[ATOM_NET_WM_WINDOW_TYPE_NOTIFICATION];
    window->content = content_of(window->box, replies[SHADOW]);
    char *role = text_of(replies[ROLE], 0, atoms);
    window->has_pop_up_role = strcmp(role, "pop-up") == 0;
    free(role);

    for (int i = 0; i < PROPERTY_COUNT; i++)
        free(replies[i]);
    if (asked->shape.sequence)
        take_shape(window, xcb_shape_get_rectangles_reply(xcb, asked->shape, NULL));
}

void x11_read_properties(struct window_tree *tree, struct x11_connection *connection,
                         const xcb_atom_t *atoms)
{
    const xcb_atom_t names[PROPERTY_COUNT] = {
        [NAME] = atoms[ATOM_NET_WM_NAME],
        [OLD_NAME] = XCB_ATOM_WM_NAME,
        [CLASS] = XCB_ATOM_WM_CLASS,
        [ROLE] = atoms[ATOM_WM_WINDOW_ROLE],
        [PID] = atoms[ATOM_NET_WM_PID],
        [OWNER] = XCB_ATOM_WM_TRANSIENT_FOR,
        [TYPE] = atoms[ATOM_NET_WM_WINDOW_TYPE],
        [SHADOW] = atoms[ATOM_GTK_FRAME_EXTENTS],
    };
    xcb_connection_t *xcb = connection->xcb;
    bool has_shapes = x11_extension(connection, &xcb_shape_id);
    struct questions *asked = must_calloc((size_t)tree->count, sizeof *asked);

    for (int i = 0; i < tree->count; i++) {
        const struct window *window = &tree->windows[i];
        if (window->app != window)
            continue;
        for (int p = 0; p < PROPERTY_COUNT; p++)
            asked[i].properties[p] = xcb_get_property(xcb, false, window->id, names[p],
                                                      XCB_ATOM_ANY, 0, MAX_PROPERTY_WORDS);
        if (has_shapes)
            asked[i].shape = xcb_shape_get_rectangles(xcb, window->id, XCB_SHAPE_SK_BOUNDING);
    }
    for (int i = 0; i < tree->count; i++)
        if (tree->windows[i].app == &tree->windows[i])
            take_answers(&tree->windows[i], xcb, &asked[i], atoms);
    free(asked);
}
