#include "x11/window/layout.h"

#include <stdlib.h>

struct placed {
    struct x11_member *member;
    const struct window *window;
};

/* Orders windows from the bottom up, which is how their tops come in the tree. */
static int by_stacking(const void *left, const void *right)
{
    const struct window *a = ((const struct placed *)left)->window->top;
    const struct window *b = ((const struct placed *)right)->window->top;
    return (a > b) - (a < b);
}

/*
 * Lists the members to draw, and returns how many, or 0 if the streamed window is not in the tree.
 * That window comes first, since whatever belongs to it is drawn over it.
 */
static int find_shown(struct x11_window_group *group,
                      struct placed placed[static X11_WINDOW_GROUP_MAX])
{
    int count = 0;
    for (int i = 0; i < group->count; i++) {
        struct x11_member *member = &group->members[i];
        const struct window *window = x11_window_group_window(group, member);
        if (i == 0 && !window)
            return 0;
        member->shown = (box_t){0};
        if (window && (i == 0 || (member->is_viewable && member->backing.pixmap != XCB_NONE)))
            placed[count++] = (struct placed){member, window};
    }
    if (count > 1)
        qsort(placed + 1, (size_t)count - 1, sizeof *placed, by_stacking);
    return count;
}

/* The picture's bounds on the screen. What lies so far off that no frame holds it is left out. */
static box_t find_bounds(const struct placed *placed, int count)
{
    box_t bounds = window_content(placed[0].window);
    bounds = box_intersection(bounds, box_at(bounds.x1, bounds.y1, FRAME_MAX_SIDE, FRAME_MAX_SIDE));
    for (int i = 1; i < count; i++) {
        box_t grown = box_around(bounds, window_content(placed[i].window));
        if (box_width(grown) <= FRAME_MAX_SIDE && box_height(grown) <= FRAME_MAX_SIDE)
            bounds = grown;
    }
    return bounds;
}

/* The bounds that the picture may take now, of those that it would like. */
static box_t hold_back(struct x11_layout *self, box_t wanted, box_t leader)
{
    box_t bounds = wanted;
    if (*self->buttons_down && !box_is_empty(self->around_leader)) {
        box_t old = box_shifted(self->around_leader, leader.x1, leader.y1);
        bounds = box_intersection(box_around(old, wanted),
                                  box_at(old.x1, old.y1, FRAME_MAX_SIDE, FRAME_MAX_SIDE));
    }
    self->is_held_back = !box_equal(bounds, wanted);
    self->around_leader = box_shifted(bounds, -leader.x1, -leader.y1);
    return bounds;
}

static struct x11_layer place(struct placed placed, box_t bounds)
{
    placed.member->shown = box_shifted(box_intersection(window_content(placed.window), bounds),
                                       -bounds.x1, -bounds.y1);
    return x11_backing_layer(&placed.member->backing, placed.window, bounds);
}

static void arrange(struct x11_layout *self)
{
    struct placed placed[X11_WINDOW_GROUP_MAX];
    int count = find_shown(self->group, placed);
    self->is_held_back = false;
    if (count == 0)
        return;
    box_t bounds = self->bounds =
        hold_back(self, find_bounds(placed, count), window_content(placed[0].window));
    struct x11_layer layers[X11_WINDOW_GROUP_MAX];
    for (int i = 0; i < count; i++)
        layers[i] = place(placed[i], bounds);
    x11_capture_show(self->capture, layers, count, box_width(bounds), box_height(bounds));
}

static void on_named(void *context, const void *reply)
{
    struct x11_layout *self = context;
    struct x11_window_group *group = self->group;
    for (int i = 0; i < group->count; i++) {
        struct x11_backing *backing = &group->members[i].backing;
        if (backing->request != group->connection->answering)
            continue;
        bool is_first = reply && backing->pixmap == XCB_NONE;
        x11_backing_renew(backing, reply, group->watcher->tree);
        if (is_first)
            x11_first_paint_await(&self->first_paint, backing->window);
    }
    if (--self->awaited_count == 0)
        x11_layout_update(self);
}

void x11_layout_update(struct x11_layout *self)
{
    struct x11_window_group *group = self->group;
    bool is_naming = self->awaited_count > 0;
    for (int i = 0; i < group->count && !is_naming; i++) {
        struct x11_backing *backing = &group->members[i].backing;
        if (!backing->is_outdated || !group->members[i].is_viewable)
            continue;
        x11_backing_ask(backing);
        x11_await(group->connection, backing->request, on_named, self);
        self->awaited_count++;
    }
    group->has_shrunk = false;
    arrange(self);
    bool lacks_pixels = self->awaited_count > 0 || x11_first_paint_is_awaited(&self->first_paint);
    self->capture->is_paused = group->count > 0 && lacks_pixels;
    x11_flush(group->connection);
}
