#include "display/window_tree.h"

#include <stdlib.h>

#include "display/window_id.h"

void window_tree_free(struct window_tree *self)
{
    if (!self)
        return;
    for (struct window *window = self->windows; window < self->windows + self->count; window++) {
        free(window->title);
        free(window->class_name);
        free(window->instance_name);
        region_destroy(&window->shape);
    }
    free(self->windows);
    free(self);
}

const struct window *window_tree_find(const struct window_tree *self, uint32_t id)
{
    for (int i = 0; i < self->count; i++)
        if (self->windows[i].id == id)
            return &self->windows[i];
    return NULL;
}

const struct window *window_tree_find_app(const struct window_tree *self, uint32_t id)
{
    /* With no window manager, keys usually go to whatever is under the pointer. */
    if (id == WINDOW_ID_ACTIVE)
        id = self->focus == FOCUS_FOLLOWS_POINTER ? self->top_under_pointer : self->focus;
    const struct window *window = window_tree_find(self, id);
    return window ? window->app : NULL;
}

bool window_is_open(const struct window *self)
{
    return self->is_viewable || self->is_managed;
}

bool window_tree_lists(const struct window_tree *self, const struct window *window)
{
    if (window->app != window || window->is_override_redirect)
        return false;
    return self->has_window_manager ? window->is_managed : window->is_viewable;
}

box_t window_content(const struct window *self)
{
    return box_shifted(self->content, self->box.x1, self->box.y1);
}

const struct window *window_tree_find_open(const struct window_tree *self, uint32_t id)
{
    const struct window *window = window_tree_find_app(self, id);
    return window && window->id == id && window_is_open(window) ? window : NULL;
}

const struct window *window_tree_choose(const struct window_tree *self, uint32_t id,
                                        struct error *error)
{
    const struct window *window = window_tree_find_app(self, id);
    if (window && window_is_open(window))
        return window;
    if (id == WINDOW_ID_ACTIVE)
        error_set(error, "no window is active; `porthole windows` lists those that are open");
    else
        error_set(error, "window 0x%x (%u) is not open; `porthole windows` lists those that are",
                  id, id);
    return NULL;
}
