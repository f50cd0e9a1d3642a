#include "x11/capture.h"

#include <stdlib.h>

#include "util/log.h"

enum {
    MAX_DAMAGE_BOXES = 64
}; /* keeps each event cheap, however a client draws */

/* Forgets every frame, the one being read included. */
static void start_afresh(struct x11_capture *self)
{
    x11_pool_clear(&self->pool);
    region_clear(&self->damage);
    region_add_box(&self->damage, box_at(0, 0, self->width, self->height));
}

static void set_size(struct x11_capture *self, int width, int height)
{
    width = MIN(width, FRAME_MAX_SIDE);
    height = MIN(height, FRAME_MAX_SIDE);
    if (width == self->width && height == self->height)
        return;
    self->width = width;
    self->height = height;
    start_afresh(self);
}

static void on_read(void *context, struct frame *frame)
{
    struct x11_capture *self = context;
    if (self->damage_id == XCB_NONE)
        x11_reader_shrink(&self->reader);
    if (!frame) /* the screen shrank under the request; the event that says so is on its way */
        start_afresh(self);
    else if (frame == self->pool.newest)
        self->on_frame(self->context, frame, &self->being_read);
}

/* RandR announces a new size as a change of the root window, which may precede our asking. */
static bool follow_size(struct x11_capture *self, struct error *error)
{
    xcb_connection_t *xcb = self->connection->xcb;
    xcb_window_t root = self->connection->screen->root;
    uint32_t events = XCB_EVENT_MASK_STRUCTURE_NOTIFY;
    xcb_change_window_attributes(xcb, root, XCB_CW_EVENT_MASK, &events);

    xcb_get_geometry_reply_t *size = xcb_get_geometry_reply(xcb, xcb_get_geometry(xcb, root), NULL);
    bool fits = size && size->width <= FRAME_MAX_SIDE && size->height <= FRAME_MAX_SIDE;
    if (fits)
        set_size(self, size->width, size->height);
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
    return follow_size(self, error);
}

void x11_capture_destroy(struct x11_capture *self)
{
    x11_reader_destroy(&self->reader);
    x11_pool_clear(&self->pool);
    region_destroy(&self->damage);
    region_destroy(&self->being_read);
}

/* An event that a client made up has the top bit of its type set, and so matches neither. */
void x11_capture_on_event(struct x11_capture *self, const xcb_generic_event_t *event)
{
    if (event->response_type == self->damage_event) {
        xcb_rectangle_t area = ((const xcb_damage_notify_event_t *)event)->area;
        region_add_box(&self->damage,
                       box_intersection(box_at(area.x, area.y, area.width, area.height),
                                        box_at(0, 0, self->width, self->height)));
        region_simplify(&self->damage, MAX_DAMAGE_BOXES);
    } else if (event->response_type == XCB_CONFIGURE_NOTIFY) {
        const xcb_configure_notify_event_t *change = (const void *)event;
        if (change->window == self->connection->screen->root)
            set_size(self, change->width, change->height);
    }
}

bool x11_capture_can_start(const struct x11_capture *self)
{
    return !region_is_empty(&self->damage) && !x11_capture_is_busy(self) &&
           x11_pool_has_free(&self->pool);
}

void x11_capture_start(struct x11_capture *self)
{
    xcb_connection_t *xcb = self->connection->xcb;
    xcb_window_t root = self->connection->screen->root;

    /*
     * Events bring each newly damaged box, so there is no need to ask for the region. The server's
     * copy is emptied before the read: whatever is drawn after that brings a new event, and so did
     * whatever was drawn since the last event that we saw.
     */
    if (self->damage_id == XCB_NONE) {
        self->damage_id = xcb_generate_id(xcb);
        xcb_damage_create(xcb, self->damage_id, root, XCB_DAMAGE_REPORT_LEVEL_DELTA_RECTANGLES);
    }
    xcb_damage_subtract(xcb, self->damage_id, XCB_NONE, XCB_NONE);

    region_destroy(&self->being_read);
    self->being_read = self->damage;
    self->damage = region_empty();
    x11_reader_widen(&self->being_read, self->width);
    x11_reader_start(&self->reader, root, &self->being_read,
                     x11_pool_next(&self->pool, self->width, self->height, &self->being_read));
    x11_flush(self->connection);
}

void x11_capture_rest(struct x11_capture *self)
{
    if (self->damage_id == XCB_NONE)
        return;
    xcb_damage_destroy(self->connection->xcb, self->damage_id);
    self->damage_id = XCB_NONE;
    start_afresh(self);
    if (!x11_capture_is_busy(self))
        x11_reader_shrink(&self->reader);
    x11_flush(self->connection);
}
