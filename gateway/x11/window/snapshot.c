#include "x11/window/snapshot.h"

#include <stdlib.h>

#include "x11/window/backing.h"
#include "x11/window/window_group_rule.h"

struct x11_snapshot {
    struct snapshot base;
    struct x11_snapshots *owner;
    struct x11_capture capture;
    xcb_window_t window;         /* XCB_NONE for the desktop */
    box_t box;                   /* of the picture, on the screen */
    struct x11_backing backing;  /* all zero unless it was needed */
    struct frame *pointer_frame; /* borrowed, while the pointer's place is being asked for */
    struct callback on_pointer_drawn;
    TAILQ_ENTRY(x11_snapshot) entry;
};

static struct x11_snapshot *from_base(const struct snapshot *base)
{
    return CONTAINER_OF(base, struct x11_snapshot, base);
}

static bool aim(struct snapshot *base);

/* The layer that reads `area`, which is on the screen, off the root window. */
static struct x11_layer screen_layer(const struct x11_snapshot *self, const region_t *area)
{
    const xcb_screen_t *screen = self->capture.connection->screen;
    struct x11_layer layer = {screen->root,  screen->root,  screen->root_depth,
                              -self->box.x1, -self->box.y1, .area = region_copy(area)};
    region_clip(&layer.area, box_intersection(self->box, self->capture.screen));
    region_shift(&layer.area, layer.x, layer.y);
    return layer;
}

static void on_named(void *context, const void *reply)
{
    struct x11_snapshot *self = context;
    x11_backing_renew(&self->backing, reply, NULL);
    if (reply)
        aim(&self->base);
}

/* Whether the window's own pixmap is ready to read. The first call asks for it. */
static bool has_pixmap(struct x11_snapshot *self, const struct window *window)
{
    struct x11_backing *backing = &self->backing;
    struct x11_connection *connection = self->capture.connection;
    if (backing->window == XCB_NONE)
        x11_backing_init(backing, connection, window->id);
    bool fits = backing->width == box_width(window->box) + 2 * window->border &&
                backing->height == box_height(window->box) + 2 * window->border;
    if (backing->next == XCB_NONE &&
        (backing->pixmap == XCB_NONE || (!fits && backing->is_outdated))) {
        x11_backing_ask(backing);
        x11_await(connection, backing->request, on_named, self);
        x11_flush(connection);
        return false;
    }
    backing->is_outdated = true; /* for the next tree, if that has another size */
    return backing->next == XCB_NONE;
}

static struct x11_layer pixmap_layer(const struct x11_snapshot *self, const struct window *window)
{
    const struct x11_backing *backing = &self->backing;
    int x = window->box.x1 - self->box.x1;
    int y = window->box.y1 - self->box.y1;
    box_t pixmap = box_at(x - window->border, y - window->border, backing->width, backing->height);
    box_t picture = box_at(0, 0, box_width(self->box), box_height(self->box));
    return (struct x11_layer){window->id,
                              backing->pixmap,
                              backing->depth,
                              x,
                              y,
                              window->border,
                              region_of_box(box_intersection(pixmap, picture))};
}

static void aim_at_window(struct x11_snapshot *self, const struct window *window)
{
    struct x11_capture *capture = &self->capture;
    box_t content = window_content(window);
    self->box =
        box_intersection(content, box_at(content.x1, content.y1, FRAME_MAX_SIDE, FRAME_MAX_SIDE));
    struct x11_cover cover =
        x11_find_cover(self->owner->watcher->tree, window, x11_id_mask(capture->connection));
    struct x11_layer layers[2];
    int count = 0;
    if (region_is_empty(&cover.by_others) && box_contains(capture->screen, self->box)) {
        region_add_box(&cover.by_own, self->box);
        layers[count++] = screen_layer(self, &cover.by_own);
    } else if (has_pixmap(self, window)) {
        layers[count++] = pixmap_layer(self, window);
        layers[count++] = screen_layer(self, &cover.by_own);
    }
    x11_cover_destroy(&cover);
    if (count > 0)
        x11_capture_show(capture, layers, count, box_width(self->box), box_height(self->box));
    capture->is_paused = count == 0;
}

static bool aim(struct snapshot *base)
{
    struct x11_snapshot *self = from_base(base);
    if (self->window == XCB_NONE) {
        x11_capture_show_desktop(&self->capture);
        return true;
    }
    const struct window *window = window_tree_find_open(self->owner->watcher->tree, self->window);
    if (!window || !window->is_viewable)
        return false;
    aim_at_window(self, window);
    return true;
}

static bool needs_repaint(const struct snapshot *base)
{
    return from_base(base)->backing.window != XCB_NONE;
}

static bool can_capture(const struct snapshot *base)
{
    return x11_capture_can_start(&from_base(base)->capture);
}

/* The reads of closed snapshots count too, or they would pile up before a frozen server. */
static bool is_capturing(const struct snapshot *base)
{
    const struct x11_capture *capture = &from_base(base)->capture;
    return x11_capture_is_busy(capture) || capture->connection->abandoned > 0;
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
    if (needs_repaint(base))
        x11_backing_destroy(&self->backing);
    x11_flush(connection);
    free(self);
}

struct snapshot *x11_snapshots_open(struct x11_snapshots *self, xcb_window_t window,
                                    frame_callback *on_frame, void *context)
{
    struct x11_snapshot *snapshot = must_calloc(1, sizeof *snapshot);
    *snapshot = (struct x11_snapshot){
        .base = {aim, needs_repaint, can_capture, is_capturing, start_capture, draw_pointer,
                 close_snapshot},
        .owner = self,
        .window = window,
    };
    x11_capture_init_like(&snapshot->capture, self->model, on_frame, context);
    TAILQ_INSERT_TAIL(&self->all, snapshot, entry);
    return &snapshot->base;
}

void x11_snapshots_init(struct x11_snapshots *self, const struct x11_capture *model,
                        const struct x11_tree_watcher *watcher, struct x11_cursor *cursor)
{
    *self = (struct x11_snapshots){.model = model, .watcher = watcher, .cursor = cursor};
    TAILQ_INIT(&self->all);
}

void x11_snapshots_on_event(struct x11_snapshots *self, const xcb_generic_event_t *event)
{
    struct x11_snapshot *snapshot;
    TAILQ_FOREACH (snapshot, &self->all, entry)
        x11_capture_on_event(&snapshot->capture, event);
}
