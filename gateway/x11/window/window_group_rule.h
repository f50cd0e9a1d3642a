/*
 * x11/window/window_group_rule.h: the rule for which other windows belong to a streamed one.
 *
 * docs/windows.md gives it in words.
 */
#pragma once

#include "display/window_tree.h"

struct x11_group_members {
    const struct window_tree *tree;
    const struct window *const *members; /* so far */
    int count;
    uint32_t id_mask; /* the bits in which the ids of one X connection differ */
};

/*
 * Whether the window belongs to the group. `had_focus` is whether a member had the keyboard's focus
 * when the window appeared.
 */
bool x11_belongs_to_group(const struct x11_group_members *group, const struct window *window,
                          bool had_focus);

/* Whether a child of the root shows a menu or dialog of the window, taking it to have had the
 * focus. */
bool x11_is_own_top(const struct window_tree *tree, const struct window *window,
                    const struct window *top, uint32_t id_mask);

/* What lies over a window's content, on the screen, apart from its own menus and dialogs. */
region_t x11_find_cover(const struct window_tree *tree, const struct window *window,
                        uint32_t id_mask);
