#include "x11/window/window_group_rule.h"

/* How many pixels from a member a popup may be: a tooltip for the last row opens below it. */
enum {
    NEAR = 32
};

static bool is_member(const struct x11_group_members *group, const struct window *window)
{
    for (int i = 0; i < group->count; i++)
        if (group->members[i] == window)
            return true;
    return false;
}

/*
 * Whether a member's program made the window. That goes by its connection, which the server vouches
 * for, and not by the process id that it claims.
 */
static bool is_same_program(const struct x11_group_members *group, const struct window *window)
{
    for (int i = 0; i < group->count; i++)
        if (((group->members[i]->id ^ window->id) & ~group->id_mask) == 0)
            return true;
    return false;
}

static bool is_near(const struct x11_group_members *group, const struct window *window)
{
    box_t reach = {window->box.x1 - NEAR, window->box.y1 - NEAR, window->box.x2 + NEAR,
                   window->box.y2 + NEAR};
    for (int i = 0; i < group->count; i++)
        if (!box_is_empty(box_intersection(group->members[i]->box, reach)))
            return true;
    return false;
}

/*
 * Whether the pointer is over a window of the same program that is not a member. A tooltip or a
 * context menu follows the pointer and not the focus, and may open under the pointer.
 */
static bool points_at_sibling(const struct x11_group_members *group)
{
    const struct window_tree *tree = group->tree;
    const struct window *under = NULL;
    for (const struct window *top = tree->windows;
         top < tree->windows + tree->count && !top->parent; top++)
        if (top->is_viewable && top->app && !top->app->is_override_redirect &&
            box_contains(top->box, box_at(tree->pointer_x, tree->pointer_y, 1, 1)))
            under = top->app;
    return under && !is_member(group, under) && is_same_program(group, under);
}

bool x11_belongs_to_group(const struct x11_group_members *group, const struct window *window,
                          bool had_focus)
{
    if (window->transient_for) {
        const struct window *owner = window_tree_find_app(group->tree, window->transient_for);
        return owner && is_member(group, owner);
    }
    if (!had_focus || !is_same_program(group, window))
        return false;
    if (!window->is_override_redirect)
        return window->has_pop_up_role;
    return !window->is_notification && is_near(group, window) && !points_at_sibling(group);
}

bool x11_is_own_top(const struct window_tree *tree, const struct window *window,
                    const struct window *top, uint32_t id_mask)
{
    struct x11_group_members group = {tree, &window, 1, id_mask};
    return top->app && top->app->is_viewable && x11_belongs_to_group(&group, top->app, true);
}

region_t x11_find_cover(const struct window_tree *tree, const struct window *window,
                        uint32_t id_mask)
{
    region_t cover = region_empty();
    for (const struct window *top = window->top + 1;
         top < tree->windows + tree->count && !top->parent; top++) {
        if (!top->is_viewable || top->is_input_only)
            continue;
        box_t outer = {top->box.x1 - top->border, top->box.y1 - top->border,
                       top->box.x2 + top->border, top->box.y2 + top->border};
        box_t box = box_intersection(outer, window_content(window));
        if (x11_is_own_top(tree, window, top, id_mask))
            region_subtract_box(&cover, box);
        else
            region_add_box(&cover, box);
    }
    return cover;
}
