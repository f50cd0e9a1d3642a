#include "x11/window/snapshot.h"

#include "x11/display.h"
#include "x11/window/window_group_rule.h"

void x11_snapshot_init(struct x11_snapshot *self, struct x11_display *display, xcb_window_t window,
                       frame_callback *on_frame, void *context)
{
    *self = (struct x11_snapshot){.watcher = &display->watcher, .window = window};
    x11_capture_init_like(&self->capture, &display->capture, on_frame, context);
    TAILQ_INSERT_TAIL(&display->snapshots, self, entry);
}

void x11_snapshot_destroy(struct x11_snapshot *self, struct x11_display *display)
{
    TAILQ_REMOVE(&display->snapshots, self, entry);
    x11_forget(&display->connection, self);
    x11_capture_destroy(&self->capture);
    if (x11_snapshot_needs_repaint(self))
        x11_backing_destroy(&self->backing);
    x11_flush(&display->connection);
}

/* `area` is on the screen. */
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
        x11_snapshot_aim(self);
}

/* The first call asks for it. */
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
        x11_find_cover(self->watcher->tree, window, x11_id_mask(capture->connection));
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

bool x11_snapshot_aim(struct x11_snapshot *self)
{
    if (self->window == XCB_NONE) {
        x11_capture_show_desktop(&self->capture);
        return true;
    }
    const struct window *window = window_tree_find_open(self->watcher->tree, self->window);
    if (!window || !window->is_viewable)
        return false;
    aim_at_window(self, window);
    return true;
}
