#include "x11/window/snapshot.h"

#include <stdlib.h>

#include "x11/window/window_group_rule.h"

struct x11_snapshot {
    struct snapshot base;
    struct x11_snapshots *owner;
    struct x11_capture capture;
    xcb_window_t window;               /* XCB_NONE for the desktop */
    box_t box;                         /* of the picture, on the screen */
    xcb_window_t tops[X11_MAX_LAYERS]; /* the frames of the windows that it shows */
    uint64_t opened_us;
    uint64_t waiting_since_us; /* for a window to paint; or 0 */
    uint64_t missing_since;    /* the scan that first lacked the window; or 0 */
    bool is_destroyed;
    bool needs_repaint;
    struct frame *pointer_frame; /* borrowed, while the pointer's place is being asked for */
    struct callback on_pointer_drawn;
    TAILQ_ENTRY(x11_snapshot) entry;
};

static struct x11_snapshot *from_base(const struct snapshot *base)
{
    return CONTAINER_OF(base, struct x11_snapshot, base);
}

/* Lists the window, and then its menus and dialogs that lie over it. Returns how many that is. */
static int find_shown(const struct x11_snapshot *self, const struct window *window,
                      const struct window *shown[static X11_MAX_LAYERS])
{
    const struct window_tree *tree = self->owner->watcher->tree;
    int count = 0;
    shown[count++] = window;
    for (const struct window *top = window->top + 1;
         top < tree->windows + tree->count && !top->parent && count < X11_MAX_LAYERS; top++)
        if (x11_is_own_top(tree, window, top, x11_id_mask(self->capture.connection)) &&
            !box_is_empty(box_intersection(window_content(top->app), self->box)))
            shown[count++] = top->app;
    return count;
}

static void aim_at_window(struct x11_snapshot *self, const struct window *window)
{
    struct x11_capture *capture = &self->capture;
    box_t content = window_content(window);
    self->box =
        box_intersection(content, box_at(content.x1, content.y1, FRAME_MAX_SIDE, FRAME_MAX_SIDE));
    const struct window *shown[X11_MAX_LAYERS];
    int count = find_shown(self, window, shown);

    struct x11_layer layers[X11_MAX_LAYERS];
    uint64_t since_us = self->waiting_since_us ? self->waiting_since_us : clock_now_us();
    bool may_wait = clock_now_us() - since_us < X11_REPAINT_TIMEOUT_US;
    self->waiting_since_us = 0;
    capture->is_paused = false;
    for (int i = 0; i < count; i++) {
        bool is_ready;
        const struct x11_backing *backing =
            x11_backing_cache_get(&self->owner->backings, shown[i], &is_ready);
        layers[i] = x11_backing_layer(backing, shown[i], self->box);
        self->tops[i] = shown[i]->top->id;
        self->waiting_since_us = is_ready ? self->waiting_since_us : since_us;
        capture->is_paused |= backing->pixmap == XCB_NONE || (!is_ready && may_wait);
        self->needs_repaint |= backing->wiped_us + X11_REPAINT_TIMEOUT_US > self->opened_us;
    }
    x11_capture_show(capture, layers, count, box_width(self->box), box_height(self->box));
    if (capture->is_paused)
        x11_tree_watcher_scan_later(self->owner->watcher);
    x11_flush(capture->connection);
}

/* Finds out about a window that went before we listened to it. One scan can miss a window. */
static void note_if_missing(struct x11_snapshot *self)
{
    struct x11_tree_watcher *watcher = self->owner->watcher;
    if (window_tree_find(watcher->tree, self->window)) {
        self->missing_since = 0;
    } else if (!self->missing_since) {
        self->missing_since = watcher->finished;
        x11_tree_watcher_scan(watcher);
    } else if (watcher->finished > self->missing_since) {
        self->is_destroyed = true;
    }
}

static bool aim(struct snapshot *base)
{
    struct x11_snapshot *self = from_base(base);
    if (self->window == XCB_NONE) {
        x11_capture_show_desktop(&self->capture);
        return true;
    }
    const struct window *window = window_tree_find_open(self->owner->watcher->tree, self->window);
    note_if_missing(self);
    if (self->is_destroyed || !window || !window->is_viewable)
        return false;
    aim_at_window(self, window);
    return true;
}

static bool needs_repaint(const struct snapshot *base)
{
    return from_base(base)->needs_repaint;
}

static bool can_capture(const struct snapshot *base)
{
    return x11_capture_can_start(&from_base(base)->capture);
}

/* The reads of closed snapshots count too, or they would pile up before a frozen server. */
static bool is_capturing(const struct snapshot *base)
{
    const struct x11_capture *capture = &from_base(base)->capture;
    return x11_capture_is_busy(capture) || capture->is_paused || capture->connection->abandoned > 0;
}

static void start_capture(struct snapshot *base)
{
    x11_capture_start(&from_base(base)->capture);
}

static void on_pointer(void *context, const void *reply)
{
    struct x11_snapshot *self = context;
    const xcb_query_pointer_reply_t *pointer = reply;
    if (pointer)
        frame_draw_cursor(self->pointer_frame, &self->owner->cursor->cursor,
                          pointer->root_x - self->box.x1, pointer->root_y - self->box.y1);
    callback_run(self->on_pointer_drawn);
}

static void draw_pointer(struct snapshot *base, struct frame *frame, struct callback on_drawn)
{
    struct x11_snapshot *self = from_base(base);
    struct x11_connection *connection = self->capture.connection;
    self->pointer_frame = frame;
    self->on_pointer_drawn = on_drawn;
    x11_cursor_refresh(self->owner->cursor);
    x11_await(connection, xcb_query_pointer(connection->xcb, connection->screen->root).sequence,
              on_pointer, self);
    x11_flush(connection);
}

static void close_snapshot(struct snapshot *base)
{
    struct x11_snapshot *self = from_base(base);
    struct x11_connection *connection = self->capture.connection;
    TAILQ_REMOVE(&self->owner->all, self, entry);
    x11_forget(connection, self);
    x11_capture_destroy(&self->capture);
    x11_flush(connection);
    free(self);
}

static bool is_destroyed(const struct snapshot *base)
{
    return from_base(base)->is_destroyed;
}

static struct pointer_place find_pointer(const struct snapshot *base)
{
    const struct x11_snapshot *self = from_base(base);
    const struct x11_pointer *pointer = self->owner->pointer;
    struct pointer_place place = {pointer->serial, self->window == XCB_NONE,
                                  pointer->x - self->box.x1, pointer->y - self->box.y1};
    for (int i = 0; self->window != XCB_NONE && i < self->capture.layer_count; i++)
        place.is_in_picture |= self->tops[i] == pointer->top;
    return place;
}

struct snapshot *x11_snapshots_open(struct x11_snapshots *self, xcb_window_t window,
                                    frame_callback *on_frame, void *context)
{
    struct x11_snapshot *snapshot = must_calloc(1, sizeof *snapshot);
    *snapshot = (struct x11_snapshot){
        .base = {aim, needs_repaint, can_capture, is_capturing, start_capture, draw_pointer,
                 close_snapshot, is_destroyed, find_pointer},
        .owner = self,
        .window = window,
        .opened_us = clock_now_us(),
    };
    x11_capture_init_like(&snapshot->capture, self->model, on_frame, context);
    snapshot->capture.pool.spares = &self->spares;
    TAILQ_INSERT_TAIL(&self->all, snapshot, entry);
    return &snapshot->base;
}

void x11_snapshots_init(struct x11_snapshots *self, const struct x11_capture *model,
                        const struct x11_window_group *group, struct x11_cursor *cursor,
                        const struct x11_pointer *pointer)
{
    *self = (struct x11_snapshots){.model = model,
                                   .watcher = group->watcher,
                                   .cursor = cursor,
                                   .pointer = pointer,
                                   .spares = {group->connection}};
    TAILQ_INIT(&self->all);
    x11_backing_cache_init(&self->backings, group);
}

void x11_snapshots_destroy(struct x11_snapshots *self)
{
    x11_spares_clear(&self->spares);
    x11_backing_cache_destroy(&self->backings);
}

static bool may_change_tree(const struct x11_snapshots *self, const xcb_generic_event_t *event)
{
    const xcb_property_notify_event_t *change = (const void *)event;
    uint8_t type = event->response_type;
    return type == XCB_MAP_NOTIFY || type == XCB_UNMAP_NOTIFY || type == XCB_DESTROY_NOTIFY ||
           type == XCB_CONFIGURE_NOTIFY || type == XCB_REPARENT_NOTIFY ||
           (type == XCB_PROPERTY_NOTIFY &&
            change->atom == self->watcher->atoms[ATOM_GTK_FRAME_EXTENTS]);
}

void x11_snapshots_on_event(struct x11_snapshots *self, const xcb_generic_event_t *event)
{
    x11_backing_cache_on_event(&self->backings, event);
    struct x11_snapshot *snapshot;
    TAILQ_FOREACH (snapshot, &self->all, entry) {
        x11_capture_on_event(&snapshot->capture, event);
        if (snapshot->window == XCB_NONE || !may_change_tree(self, event))
            continue;
        snapshot->is_destroyed |=
            event->response_type == XCB_DESTROY_NOTIFY &&
            ((const xcb_destroy_notify_event_t *)event)->window == snapshot->window;
        x11_tree_watcher_scan(self->watcher);
    }
}
