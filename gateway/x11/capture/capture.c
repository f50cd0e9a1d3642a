#include "x11/capture/capture.h"

#include <assert.h>
#include <stdlib.h>

#include "util/log.h"

/* The most boxes of damage. It keeps each event cheap, however a client draws. */
enum {
    MAX_DAMAGE_BOXES = 64
};

static void damage_all(struct x11_capture *self)
{
    region_clear(&self->damage);
    region_add_box(&self->damage, box_at(0, 0, self->width, self->height));
}

/* Forgets every frame, the one being read included. */
static void start_afresh(struct x11_capture *self)
{
    x11_pool_clear(&self->pool);
    damage_all(self);
}

static void stop_following(struct x11_capture *self)
{
    for (int i = 0; self->follows_damage && i < self->layer_count; i++)
        xcb_damage_destroy(self->connection->xcb, self->damage_ids[i]);
    self->follows_damage = false;
}

static bool is_showing(const struct x11_capture *self, const struct x11_layer *layers, int count)
{
    for (int i = 0; count == self->layer_count && i < count; i++) {
        const struct x11_layer *old = &self->layers[i];
        if (old->window != layers[i].window || old->drawable != layers[i].drawable ||
            old->x != layers[i].x || old->y != layers[i].y ||
            !region_equal(&old->area, &layers[i].area))
            return false;
    }
    return count == self->layer_count;
}

static void free_layers(struct x11_layer *layers, int count)
{
    for (int i = 0; i < count; i++)
        region_destroy(&layers[i].area);
}

void x11_capture_show(struct x11_capture *self, struct x11_layer *layers, int count, int width,
                      int height)
{
    assert(count <= X11_MAX_LAYERS);
    self->shows_desktop = false;
    bool is_same_size = width == self->width && height == self->height;
    if (is_same_size && is_showing(self, layers, count)) {
        free_layers(layers, count);
        return;
    }
    stop_following(self);
    self->reader.failed = true;
    free_layers(self->layers, self->layer_count);
    for (int i = 0; i < count; i++)
        self->layers[i] = layers[i];
    self->layer_count = count;
    self->width = width;
    self->height = height;
    if (is_same_size)
        damage_all(self);
    else
        start_afresh(self);
}

void x11_capture_show_desktop(struct x11_capture *self)
{
    const xcb_screen_t *screen = self->connection->screen;
    box_t box = box_intersection(self->screen, box_at(0, 0, FRAME_MAX_SIDE, FRAME_MAX_SIDE));
    struct x11_layer root = {screen->root, screen->root, screen->root_depth,
                             .area = region_of_box(box)};
    x11_capture_show(self, &root, 1, box.x2, box.y2);
    self->shows_desktop = true;
    self->is_paused = false;
}

static void on_read(void *context, struct frame *frame)
{
    struct x11_capture *self = context;
    if (!self->follows_damage)
        x11_reader_shrink(&self->reader);
    if (!frame) /* what it was reading has changed under it */
        start_afresh(self);
    else if (frame == self->pool.newest)
        self->on_frame(self->context, frame, &self->being_read);
}

/*
 * Listens to the root window, and then reads its size and shows the desktop. RandR announces a new
 * size as a change of the root window, which may precede our asking.
 */
static bool follow_root(struct x11_capture *self, struct error *error)
{
    xcb_connection_t *xcb = self->connection->xcb;
    xcb_window_t root = self->connection->screen->root;
    /* The substructure events are for the window group. */
    uint32_t events = XCB_EVENT_MASK_STRUCTURE_NOTIFY | XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY;
    xcb_change_window_attributes(xcb, root, XCB_CW_EVENT_MASK, &events);

    xcb_get_geometry_reply_t *size = xcb_get_geometry_reply(xcb, xcb_get_geometry(xcb, root), NULL);
    bool fits = size && size->width <= FRAME_MAX_SIDE && size->height <= FRAME_MAX_SIDE;
    if (fits) {
        self->screen = box_at(0, 0, size->width, size->height);
        x11_capture_show_desktop(self);
    }
    free(size);
    return fits || error_set(error, "its screen is over %d pixels wide or high", FRAME_MAX_SIDE);
}

bool x11_capture_init(struct x11_capture *self, struct x11_connection *connection,
                      struct error *error)
{
    *self = (struct x11_capture){
        .connection = connection, .damage = region_empty(), .being_read = region_empty()};
    const xcb_query_extension_reply_t *damage = x11_extension(connection, &xcb_damage_id);
    if (!damage)
        return error_set(error, "the X server lacks the DAMAGE extension");
    self->damage_event = (uint8_t)(damage->first_event + XCB_DAMAGE_NOTIFY);
    xcb_discard_reply(connection->xcb, xcb_damage_query_version(connection->xcb, 1, 1).sequence);

    if (!x11_reader_init(&self->reader, connection, on_read, self, error))
        return false;
    struct error why_not;
    bool shared = x11_shm_works(connection, &why_not);
    if (!shared)
        log_warning("%s, so the screen is read through the socket, which is slower", why_not.text);
    x11_pool_init(&self->pool, connection, shared);
    return follow_root(self, error);
}

void x11_capture_init_like(struct x11_capture *self, const struct x11_capture *other,
                           frame_callback *on_frame, void *context)
{
    *self = (struct x11_capture){
        .connection = other->connection,
        .reader = {.connection = other->connection,
                   .format = other->reader.format,
                   .on_done = on_read,
                   .context = self},
        .on_frame = on_frame,
        .context = context,
        .screen = other->screen,
        .damage_event = other->damage_event,
        .damage = region_empty(),
        .being_read = region_empty(),
    };
    x11_pool_init(&self->pool, self->connection, other->pool.shared);
}

void x11_capture_destroy(struct x11_capture *self)
{
    stop_following(self);
    x11_reader_destroy(&self->reader);
    x11_pool_clear(&self->pool);
    free_layers(self->layers, self->layer_count);
    region_destroy(&self->damage);
    region_destroy(&self->being_read);
}

static void on_damage(struct x11_capture *self, const xcb_damage_notify_event_t *event)
{
    for (int i = 0; self->follows_damage && i < self->layer_count; i++) {
        const struct x11_layer *layer = &self->layers[i];
        box_t box = box_at(layer->x + event->area.x, layer->y + event->area.y, event->area.width,
                           event->area.height);
        if (event->damage == self->damage_ids[i])
            region_add_box(&self->damage, box_intersection(box, region_extents(&layer->area)));
    }
    region_simplify(&self->damage, MAX_DAMAGE_BOXES);
}

/*
 * Handles damage and a new screen size. An event that a client made up has the top bit of its type
 * set, and so matches neither.
 */
void x11_capture_on_event(struct x11_capture *self, const xcb_generic_event_t *event)
{
    const xcb_configure_notify_event_t *change = (const void *)event;
    xcb_window_t root = self->connection->screen->root;
    if (event->response_type == self->damage_event) {
        on_damage(self, (const void *)event);
    } else if (event->response_type == XCB_CONFIGURE_NOTIFY && change->window == root) {
        self->screen = box_at(0, 0, change->width, change->height);
        if (self->shows_desktop)
            x11_capture_show_desktop(self);
    }
}

bool x11_capture_can_start(const struct x11_capture *self)
{
    return !region_is_empty(&self->damage) && !self->is_paused && !x11_capture_is_busy(self) &&
           x11_pool_has_free(&self->pool);
}

void x11_capture_start(struct x11_capture *self)
{
    xcb_connection_t *xcb = self->connection->xcb;

    /*
     * Events bring each newly damaged box, so there is no need to ask for the region. The server's
     * copy is emptied before the read: whatever is drawn after that brings a new event, and so did
     * whatever was drawn since the last event that we saw.
     */
    for (int i = 0; i < self->layer_count; i++) {
        if (!self->follows_damage) {
            self->damage_ids[i] = x11_new_id(self->connection);
            xcb_damage_create(xcb, self->damage_ids[i], self->layers[i].window,
                              XCB_DAMAGE_REPORT_LEVEL_DELTA_RECTANGLES);
        }
        xcb_damage_subtract(xcb, self->damage_ids[i], XCB_NONE, XCB_NONE);
    }
    self->follows_damage = true;

    region_destroy(&self->being_read);
    self->being_read = self->damage;
    self->damage = region_empty();
    x11_reader_widen(&self->being_read, self->width);
    x11_reader_start(&self->reader, self->layers, self->layer_count, &self->being_read,
                     x11_pool_next(&self->pool, self->width, self->height, &self->being_read));
    x11_flush(self->connection);
}

void x11_capture_rest(struct x11_capture *self)
{
    stop_following(self);
    start_afresh(self);
    if (!x11_capture_is_busy(self))
        x11_reader_shrink(&self->reader);
    x11_flush(self->connection);
}
