#include "x11/window/backing_cache.h"

#include <stdlib.h>

#define KEEP_US (30 * SECOND_US) /* longer than most steps of an agent */

struct x11_cached_backing {
    struct x11_backing backing;
    struct x11_tree_watcher *watcher;
    xcb_window_t top;
    xcb_damage_damage_t damage; /* from the wipe until the program paints */
    struct timer expiry;
    LIST_ENTRY(x11_cached_backing) entry;
};

void x11_backing_cache_init(struct x11_backing_cache *self, const struct x11_window_group *group)
{
    const xcb_query_extension_reply_t *damage = x11_extension(group->connection, &xcb_damage_id);
    *self = (struct x11_backing_cache){
        .group = group,
        .damage_event = (uint8_t)(damage ? damage->first_event + XCB_DAMAGE_NOTIFY : 0)};
}

static void stop_awaiting_paint(struct x11_cached_backing *self)
{
    if (self->damage != XCB_NONE)
        xcb_damage_destroy(self->backing.connection->xcb, self->damage);
    self->damage = XCB_NONE;
}

static void drop(void *context)
{
    struct x11_cached_backing *self = context;
    LIST_REMOVE(self, entry);
    timer_stop(&self->expiry);
    stop_awaiting_paint(self);
    x11_forget(self->backing.connection, self);
    x11_backing_destroy(&self->backing);
    x11_flush(self->backing.connection);
    free(self);
}

void x11_backing_cache_destroy(struct x11_backing_cache *self)
{
    for (struct x11_cached_backing *cached = LIST_FIRST(&self->all), *next; cached; cached = next) {
        next = LIST_NEXT(cached, entry);
        drop(cached);
    }
}

void x11_backing_cache_on_event(struct x11_backing_cache *self, const xcb_generic_event_t *event)
{
    const xcb_destroy_notify_event_t *destroyed = (const void *)event;
    const xcb_damage_notify_event_t *painted = (const void *)event;
    for (struct x11_cached_backing *cached = LIST_FIRST(&self->all), *next; cached; cached = next) {
        next = LIST_NEXT(cached, entry);
        x11_backing_on_event(&cached->backing, cached->top, event);
        if (event->response_type == XCB_DESTROY_NOTIFY &&
            destroyed->window == cached->backing.window) {
            drop(cached);
        } else if (event->response_type == self->damage_event &&
                   painted->damage == cached->damage) {
            stop_awaiting_paint(cached);
            x11_tree_watcher_scan(cached->watcher);
        }
    }
}

static void on_named(void *context, const void *reply)
{
    struct x11_cached_backing *self = context;
    struct x11_connection *connection = self->backing.connection;
    x11_tree_watcher_scan(self->watcher);
    stop_awaiting_paint(self);
    x11_backing_renew(&self->backing, reply, self->watcher->tree);
    if (!reply) { /* it is hidden, or was gone before we listened to it */
        drop(self);
        return;
    }
    self->damage = x11_new_id(connection);
    xcb_damage_create(connection->xcb, self->damage, self->backing.pixmap,
                      XCB_DAMAGE_REPORT_LEVEL_NON_EMPTY);
}

static struct x11_cached_backing *find_or_add(struct x11_backing_cache *self, xcb_window_t window)
{
    struct x11_cached_backing *cached;
    LIST_FOREACH (cached, &self->all, entry)
        if (cached->backing.window == window)
            return cached;
    cached = must_calloc(1, sizeof *cached);
    cached->watcher = self->group->watcher;
    x11_backing_init(&cached->backing, self->group->connection, window);
    timer_init(&cached->expiry, self->group->connection->watch.loop, drop, cached);
    LIST_INSERT_HEAD(&self->all, cached, entry);
    return cached;
}

static bool is_current(const struct x11_backing *backing)
{
    return backing->pixmap != XCB_NONE && backing->next == XCB_NONE && !backing->is_outdated;
}

const struct x11_backing *x11_backing_cache_get(struct x11_backing_cache *self,
                                                const struct window *window, bool *is_ready)
{
    const struct x11_member *member = x11_window_group_find(self->group, window->id);
    if (member && member->id == window->id) {
        *is_ready = is_current(&member->backing);
        return &member->backing;
    }
    struct x11_cached_backing *cached = find_or_add(self, window->id);
    struct x11_backing *backing = &cached->backing;
    cached->top = window->top->id;
    timer_start(&cached->expiry, KEEP_US);
    if (backing->is_outdated && backing->next == XCB_NONE) {
        x11_backing_ask(backing);
        x11_await(backing->connection, backing->request, on_named, cached);
    }
    *is_ready =
        is_current(backing) &&
        (cached->damage == XCB_NONE || clock_now_us() - backing->wiped_us > X11_REPAINT_TIMEOUT_US);
    return backing;
}
