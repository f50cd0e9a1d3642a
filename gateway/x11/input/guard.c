#include "x11/input/guard.h"

#include <xcb/xinput.h>

#include "util/clock.h"
#include "x11/input/shortcuts.h"
#include "x11/window/activate.h"

#define RETRY_US (15 * MILLISECOND_US)

static void conclude(struct x11_guard *self, enum x11_verdict verdict)
{
    struct input_action action = self->action;
    action.x = (int16_t)self->found.x;
    action.y = (int16_t)self->found.y;
    self->state = X11_GUARD_IDLE;
    self->on_verdict(self->context, verdict, &action);
}

/*
 * Aims at the member that is drawn last at the action's point, and makes the point relative to it.
 * Returns false if there is none.
 */
static bool take_aim(struct x11_guard *self)
{
    const struct x11_capture *capture = self->capture;
    for (int i = capture->layer_count - 1; i >= 0; i--) {
        const struct x11_layer *layer = &capture->layers[i];
        if (i > 0 ? region_has_point(&layer->area, self->action.x, self->action.y)
                  : box_contains(self->group->members[0].shown,
                                 box_at(self->action.x, self->action.y, 1, 1))) {
            self->aim = layer->window;
            self->action.x = (int16_t)(self->action.x - layer->x);
            self->action.y = (int16_t)(self->action.y - layer->y);
            return true;
        }
    }
    return false;
}

static void on_place(void *context, const void *reply)
{
    struct x11_guard *self = context;
    const xcb_translate_coordinates_reply_t *place = reply;
    if (place)
        self->found = (struct x11_findings){place->dst_x, place->dst_y, place->child, false};
}

static void on_pointer_grab(void *context, const void *reply)
{
    struct x11_guard *self = context;
    const xcb_grab_pointer_reply_t *grab = reply;
    self->found.is_taken = grab && grab->status == XCB_GRAB_STATUS_ALREADY_GRABBED;
}

static void on_key_grab(void *context, const void *reply)
{
    struct x11_guard *self = context;
    self->found.is_taken = reply == NULL;
}

static void ask_about_point(struct x11_guard *self)
{
    struct x11_connection *connection = self->group->connection;
    xcb_connection_t *xcb = connection->xcb;
    x11_await(connection,
              xcb_translate_coordinates(xcb, self->aim, connection->screen->root, self->action.x,
                                        self->action.y)
                  .sequence,
              on_place, self);

    /* A drag, or a menu of the window group's own, has the pointer by right. */
    if (self->action.type == INPUT_MOTION || self->is_dragging ||
        x11_window_group_has_popup(self->group))
        return;
    x11_await(connection,
              xcb_grab_pointer(xcb, false, self->aim, 0, XCB_GRAB_MODE_ASYNC, XCB_GRAB_MODE_ASYNC,
                               XCB_NONE, XCB_NONE, XCB_CURRENT_TIME)
                  .sequence,
              on_pointer_grab, self);
    xcb_ungrab_pointer(xcb, XCB_CURRENT_TIME);
}

/*
 * Asks whether the key is another program's shortcut. Whatever its configuration, a program that
 * has the shortcut makes our own grab of it fail.
 */
static void ask_about_key(struct x11_guard *self)
{
    struct x11_connection *connection = self->group->connection;
    xcb_window_t root = connection->screen->root;
    struct x11_stroke stroke = x11_keyboard_stroke(self->keyboard, self->action.code);
    if (!stroke.code)
        return;
    x11_await(connection,
              xcb_grab_key_checked(connection->xcb, false, root, stroke.held, stroke.code,
                                   XCB_GRAB_MODE_ASYNC, XCB_GRAB_MODE_ASYNC)
                  .sequence,
              on_key_grab, self);
    xcb_ungrab_key(connection->xcb, stroke.code, root, stroke.held);
}

static bool is_on_screen(const struct x11_guard *self, int margin)
{
    return box_contains(
        self->capture->screen,
        box_at(self->found.x - margin, self->found.y - margin, 2 * margin + 1, 2 * margin + 1));
}

static bool would_land(const struct x11_guard *self, bool has_focus)
{
    const struct x11_window_group *group = self->group;
    if (self->action.type == INPUT_KEY)
        return has_focus && (!group->keyboard_is_grabbed || x11_window_group_has_popup(group));

    const struct x11_member *member = x11_window_group_find(group, self->aim);
    bool hits =
        member && self->found.top == member->top && is_on_screen(self, 0) && !self->found.is_taken;
    /* A click waits for the focus, since that makes the menu that it opens join the group. */
    return hits && (has_focus || self->action.type == INPUT_MOTION ||
                    clock_now_us() - self->started_us > X11_FOCUS_TIMEOUT_US);
}

static void activate(struct x11_guard *self)
{
    const struct x11_window_group *group = self->group;
    bool insists = clock_now_us() - self->started_us > X11_FOCUS_TIMEOUT_US / 2;
    const struct x11_member *member =
        self->action.type == INPUT_KEY ? NULL : x11_window_group_find(group, self->aim);
    bool is_under_panel = member && insists && self->found.top != member->top &&
                          !is_on_screen(self, X11_PANEL_MARGIN);
    if (member && member->is_viewable && (is_under_panel || !is_on_screen(self, 0))) {
        x11_bring_on_screen(group->connection, group->watcher,
                            x11_window_group_window(group, member), self->capture->screen,
                            self->found.x, self->found.y, self->action.x, self->action.y);
    }
    /* Keys are for the dialog that is drawn on top, if there is one. */
    for (int i = self->capture->layer_count - 1; i > 0 && (!member || member->is_popup); i--)
        member = x11_window_group_find(group, self->capture->layers[i].window);
    x11_activate(
        group->connection, group->watcher,
        x11_window_group_window(group, member && !member->is_popup ? member : group->members),
        insists);
}

static bool holds_member(const struct x11_window_group *group, const struct window *top)
{
    for (int i = 0; i < group->count; i++)
        if (group->members[i].top == top->id)
            return true;
    return false;
}

/*
 * Puts up or takes down a passive grab of every key, or every button, on each window outside the
 * group. XInput's grabs come before a window manager's core grabs, where ours would be refused.
 */
static void shield_others(const struct x11_guard *self, bool is_up)
{
    struct x11_connection *connection = self->group->connection;
    const struct window_tree *tree = self->group->watcher->tree;
    if (self->action.type == INPUT_MOTION || !x11_extension(connection, &xcb_input_id))
        return;
    uint8_t type =
        self->action.type == INPUT_KEY ? XCB_INPUT_GRAB_TYPE_KEYCODE : XCB_INPUT_GRAB_TYPE_BUTTON;
    uint32_t modifiers = XCB_INPUT_MODIFIER_MASK_ANY;
    for (const struct window *top = tree->windows;
         top < tree->windows + tree->count && !top->parent; top++) {
        if (!top->is_viewable || holds_member(self->group, top))
            continue;
        if (is_up)
            xcb_discard_reply(connection->xcb,
                              xcb_input_xi_passive_grab_device(
                                  connection->xcb, XCB_CURRENT_TIME, top->id, XCB_NONE,
                                  XCB_GRAB_ANY, XCB_INPUT_DEVICE_ALL_MASTER, 1, 0, type,
                                  XCB_INPUT_GRAB_MODE_22_ASYNC, XCB_INPUT_GRAB_MODE_22_ASYNC, false,
                                  NULL, &modifiers)
                                  .sequence);
        else
            xcb_input_xi_passive_ungrab_device(connection->xcb, top->id, XCB_GRAB_ANY,
                                               XCB_INPUT_DEVICE_ALL_MASTER, 1, type, &modifiers);
    }
}

static void on_focus(void *context, const void *reply)
{
    struct x11_guard *self = context;
    const xcb_get_input_focus_reply_t *focus = reply;
    bool is_shortcut = self->action.type == INPUT_KEY && self->found.is_taken;
    if (!self->started_us)
        self->started_us = clock_now_us();
    if (self->is_cancelled) {
        self->state = X11_GUARD_IDLE;
    } else if (!is_shortcut &&
               would_land(self, focus && x11_window_group_find(self->group, focus->focus))) {
        shield_others(self, true);
        conclude(self, X11_GO);
        shield_others(self, false);
    } else if (is_shortcut || self->action.type == INPUT_MOTION) { /* hovering rearranges nothing */
        conclude(self, X11_DROP);
    } else if (clock_now_us() - self->started_us > X11_ACTIVATE_TIMEOUT_US) {
        conclude(self, X11_UNREACHABLE);
    } else {
        activate(self);
        /* The focus may be in a part that is new to us. */
        x11_tree_watcher_scan(self->group->watcher);
        self->state = X11_GUARD_WAITING;
        timer_start(&self->retry, RETRY_US);
    }
    x11_ungrab_server(self->group->connection);
}

static void ask(void *context)
{
    struct x11_guard *self = context;
    struct x11_connection *connection = self->group->connection;
    self->state = X11_GUARD_ASKING;
    self->found = (struct x11_findings){0};
    x11_grab_server(connection);
    if (self->action.type == INPUT_KEY)
        ask_about_key(self);
    else
        ask_about_point(self);
    x11_await(connection, xcb_get_input_focus(connection->xcb).sequence, on_focus, self);
    x11_flush(connection);
}

void x11_guard_check(struct x11_guard *self, const struct input_action *action, bool is_dragging)
{
    self->action = *action;
    self->is_dragging = is_dragging;
    self->is_cancelled = false;
    self->started_us = 0;
    timer_init(&self->retry, self->group->connection->watch.loop, ask, self);

    /* With Alt, a window manager takes a button to move or resize the window. */
    unsigned modifiers = x11_keyboard_held(self->keyboard);
    bool is_possible =
        action->type == INPUT_KEY
            ? !x11_is_desktop_shortcut(action->code, modifiers)
            : take_aim(self) && !(action->type == INPUT_BUTTON && modifiers & X11_ALT);
    if (is_possible && !self->group->is_closed)
        ask(self);
    else
        conclude(self, X11_DROP);
}

void x11_guard_cancel(struct x11_guard *self)
{
    self->is_cancelled = true;
    timer_stop(&self->retry);
    if (self->state == X11_GUARD_WAITING)
        self->state = X11_GUARD_IDLE;
}
