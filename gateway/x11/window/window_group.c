#include "x11/window/window_group.h"

#include <string.h>
#include <xcb/shape.h>

#include "x11/window/window_group_rule.h"

void x11_window_group_init(struct x11_window_group *self, struct x11_connection *connection,
                           struct x11_tree_watcher *watcher)
{
    const xcb_query_extension_reply_t *shape = x11_extension(connection, &xcb_shape_id);
    *self = (struct x11_window_group){.connection = connection,
                                      .watcher = watcher,
                                      .shape_event = shape ? shape->first_event : -1};
}

static void follow_shape(const struct x11_window_group *self, xcb_window_t id, bool wanted)
{
    if (self->shape_event >= 0)
        xcb_shape_select_input(self->connection->xcb, id, wanted);
}

static void on_gone(struct x11_window_group *self, xcb_window_t id, bool is_destroyed);

/* Catches up on what happened to a new member between the scan and our listening to it. */
static void on_checked(void *context, const void *reply)
{
    struct x11_window_group *self = context;
    const xcb_get_window_attributes_reply_t *attributes = reply;
    for (int i = 0; i < self->count; i++) {
        if (self->members[i].check == self->connection->answering &&
            (!attributes || attributes->map_state != XCB_MAP_STATE_VIEWABLE)) {
            on_gone(self, self->members[i].id, !attributes);
            break;
        }
    }
    x11_tree_watcher_scan(self->watcher);
}

static void add_member(struct x11_window_group *self, const struct window *window)
{
    struct x11_member *member = &self->members[self->count++];
    *member = (struct x11_member){.id = window->id,
                                  .top = window->top->id,
                                  .is_popup = window->is_override_redirect,
                                  .is_viewable = window->is_viewable};
    follow_shape(self, window->id, true);
    x11_backing_init(&member->backing, self->connection, window->id);
    member->check = xcb_get_window_attributes(self->connection->xcb, window->id).sequence;
    x11_await(self->connection, member->check, on_checked, self);
}

static void remove_member(struct x11_window_group *self, struct x11_member *member)
{
    follow_shape(self, member->id, false);
    x11_backing_destroy(&member->backing);
    self->count--;
    self->has_shrunk = true;
    memmove(member, member + 1, (size_t)(self->members + self->count - member) * sizeof *member);
}

void x11_window_group_set_leader(struct x11_window_group *self, const struct window *window)
{
    while (self->count > 0)
        remove_member(self, &self->members[self->count - 1]);
    memset(self->newcomers, 0, sizeof self->newcomers);
    self->is_closed = self->has_focus = self->keyboard_is_grabbed = false;
    self->focus_known_until = 0;
    if (window)
        add_member(self, window);
}

const struct window *x11_window_group_window(const struct x11_window_group *self,
                                             const struct x11_member *member)
{
    const struct window *window = window_tree_find_app(self->watcher->tree, member->id);
    return window && window->id == member->id ? window : NULL;
}

static struct x11_member *find_by_id(const struct x11_window_group *self, xcb_window_t id)
{
    for (int i = 0; i < self->count; i++)
        if (self->members[i].id == id)
            return (struct x11_member *)&self->members[i];
    return NULL;
}

const struct x11_member *x11_window_group_find(const struct x11_window_group *self, xcb_window_t id)
{
    const struct window *part = window_tree_find(self->watcher->tree, id);
    for (; part; part = part->parent)
        if (find_by_id(self, part->id))
            return find_by_id(self, part->id);
    return NULL;
}

bool x11_window_group_has_popup(const struct x11_window_group *self)
{
    for (int i = 1; i < self->count; i++)
        if (self->members[i].is_popup)
            return true;
    return false;
}

/* Takes a window off the list of newcomers, and returns whether it was there. */
static bool forget_newcomer(struct x11_window_group *self, xcb_window_t id)
{
    bool found = false;
    for (size_t i = 0; i < ARRAY_LENGTH(self->newcomers); i++) {
        found |= self->newcomers[i] == id;
        self->newcomers[i] = self->newcomers[i] == id ? XCB_NONE : self->newcomers[i];
    }
    return found;
}

static void note_newcomer(struct x11_window_group *self, xcb_window_t id)
{
    forget_newcomer(self, id);
    if (self->has_focus)
        self->newcomers[self->next_newcomer++ % ARRAY_LENGTH(self->newcomers)] = id;
}

static void on_focus(struct x11_window_group *self, const xcb_focus_in_event_t *event)
{
    bool is_in = event->response_type == XCB_FOCUS_IN;
    if (event->detail == XCB_NOTIFY_DETAIL_POINTER || !find_by_id(self, event->event))
        return;
    bool stays_inside = is_in || event->detail == XCB_NOTIFY_DETAIL_INFERIOR;
    self->keyboard_is_grabbed = event->mode == XCB_NOTIFY_MODE_WHILE_GRABBED ||
                                (event->mode == XCB_NOTIFY_MODE_GRAB && !stays_inside);
    if (event->mode == XCB_NOTIFY_MODE_NORMAL || event->mode == XCB_NOTIFY_MODE_WHILE_GRABBED) {
        self->has_focus = stays_inside;
        self->focus_known_until = self->watcher->started;
    }
}

static void on_map(struct x11_window_group *self, const xcb_map_notify_event_t *event)
{
    /* Menus are made once and shown many times. Other windows are judged by when they were made. */
    if (event->override_redirect)
        note_newcomer(self, event->window);
}

/*
 * Handles a window that was unmapped or destroyed. A popup leaves the group either way, since it
 * may be shown next for another window. A destroyed one's id is forgotten, since it may be reused.
 */
static void on_gone(struct x11_window_group *self, xcb_window_t id, bool is_destroyed)
{
    struct x11_member *member = find_by_id(self, id);
    if (member == self->members)
        self->is_closed |= is_destroyed;
    else if (member && (is_destroyed || member->is_popup))
        remove_member(self, member);
    if (is_destroyed)
        forget_newcomer(self, id);
}

/*
 * Handles a changed property, and returns whether the picture depends on it. A new
 * title can wait a little.
 */
static bool on_property(const struct x11_window_group *self, xcb_atom_t property)
{
    if (property == XCB_ATOM_WM_NAME || property == self->watcher->atoms[ATOM_NET_WM_NAME])
        x11_tree_watcher_scan_later(self->watcher);
    return property == self->watcher->atoms[ATOM_GTK_FRAME_EXTENTS];
}

/* Handles an X event, and returns whether the tree may have changed. */
static bool take_event(struct x11_window_group *self, const xcb_generic_event_t *event)
{
    switch (event->response_type) {
    case XCB_FOCUS_IN:
    case XCB_FOCUS_OUT:
        on_focus(self, (const void *)event);
        return false;
    case XCB_CREATE_NOTIFY:
        if (!((const xcb_create_notify_event_t *)event)->override_redirect)
            note_newcomer(self, ((const xcb_create_notify_event_t *)event)->window);
        return false;
    case XCB_MAP_NOTIFY:
        on_map(self, (const void *)event);
        return true;
    case XCB_UNMAP_NOTIFY:
        on_gone(self, ((const xcb_unmap_notify_event_t *)event)->window, false);
        return true;
    case XCB_DESTROY_NOTIFY:
        on_gone(self, ((const xcb_destroy_notify_event_t *)event)->window, true);
        return true;
    case XCB_CONFIGURE_NOTIFY:
        return true;
    case XCB_PROPERTY_NOTIFY:
        return on_property(self, ((const xcb_property_notify_event_t *)event)->atom);
    default:
        return event->response_type == XCB_REPARENT_NOTIFY ||
               event->response_type == self->shape_event;
    }
}

void x11_window_group_on_event(struct x11_window_group *self, const xcb_generic_event_t *event)
{
    for (int i = 0; i < self->count; i++)
        x11_backing_on_event(&self->members[i].backing, self->members[i].top, event);
    if (self->count > 0 && take_event(self, event))
        x11_tree_watcher_scan(self->watcher);
}

/*
 * Updates the members from the newest tree, and removes none: a scan can miss a window while it is
 * being framed, so only an event says that one has gone.
 */
static void refresh_members(struct x11_window_group *self)
{
    for (int i = self->count - 1; i >= 0; i--) {
        struct x11_member *member = &self->members[i];
        const struct window *window = x11_window_group_window(self, member);
        member->is_viewable = window && window->is_viewable;
        member->top = window ? window->top->id : member->top;
    }
}

/*
 * Adds the windows that belong to the group. Returns whether any joined, since a new member may in
 * turn be the owner of another.
 */
static bool add_new_members(struct x11_window_group *self)
{
    const struct window_tree *tree = self->watcher->tree;
    const struct window *windows[X11_WINDOW_GROUP_MAX];
    struct x11_group_members group = {tree, windows, 0, x11_id_mask(self->connection)};
    for (int i = 0; i < self->count; i++)
        if ((windows[group.count] = x11_window_group_window(self, &self->members[i])))
            group.count++;

    int count_before = self->count;
    for (const struct window *window = tree->windows; window < tree->windows + tree->count;
         window++) {
        if (window->app != window || !window->is_viewable || find_by_id(self, window->id))
            continue;
        if (x11_belongs_to_group(&group, window, forget_newcomer(self, window->id)) &&
            self->count < X11_WINDOW_GROUP_MAX)
            add_member(self, window);
    }
    return self->count > count_before;
}

void x11_window_group_on_tree(struct x11_window_group *self)
{
    if (self->count == 0)
        return;
    refresh_members(self);
    while (add_new_members(self))
        continue;
    if (self->watcher->finished > self->focus_known_until)
        self->has_focus = x11_window_group_find(self, self->watcher->tree->focus) != NULL;
}

bool x11_window_group_made(const struct x11_window_group *self, uint32_t id)
{
    for (int i = 0; i < self->count; i++)
        if (((self->members[i].id ^ id) & ~x11_id_mask(self->connection)) == 0)
            return true;
    return false;
}
