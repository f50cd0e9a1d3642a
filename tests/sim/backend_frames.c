/* The fake display's pictures: the stream's, screenshots, the cursor and the pointer. */
#include "movie.h"
#include "world.h"

static box_t box_of(const struct capture *self)
{
    return self->window ? WINDOW_BOX : self->backend->heard.screen;
}

static box_t size_of(const struct capture *self)
{
    return box_at(0, 0, box_width(box_of(self)), box_height(box_of(self)));
}

static void start_afresh(struct capture *self)
{
    frame_unref(self->newest);
    self->newest = NULL;
    self->is_void = true;
    region_clear(&self->damage);
    region_add_box(&self->damage, size_of(self));
}

/* Outside the damage the frame keeps the old pixels, however the screen has changed since. */
static void on_pixels(struct backend *backend, const struct message *reply)
{
    struct capture *self = reply->capture;
    self->is_busy = false;
    if (self->is_void)
        return;
    if (self->newest) {
        region_t unread = region_of_box(frame_box(self->newest));
        region_subtract(&unread, &self->being_read);
        frame_copy_region(reply->frame, self->newest, &unread);
        region_destroy(&unread);
    }
    if (self != &backend->heard.stream)
        *frame_at(reply->frame, STAMP_X, STAMP_Y) = MAX(self->window, STAMP_OF_DESKTOP);
    frame_unref(self->newest);
    self->newest = frame_ref(reply->frame);
    self->on_frame(self->context, reply->frame, &self->being_read);
}

static void read_pixels(struct backend *backend, const struct message *request)
{
    backend_notify(backend,
                   (struct message){on_pixels, .capture = request->capture,
                                    .frame = desktop_read(backend->desktop, request->box)});
}

static struct capture *capture_of(const struct snapshot *snapshot)
{
    return CONTAINER_OF(snapshot, struct capture, base);
}

static bool is_showing(struct snapshot *snapshot)
{
    const struct capture *self = capture_of(snapshot);
    return !self->window || windows_find_state(self->backend, self->window) == TARGET_SHOWING;
}

static bool needs_repaint(const struct snapshot *snapshot)
{
    return capture_of(snapshot)->window % 2;
}

static bool can_start(const struct snapshot *snapshot)
{
    struct capture *self = capture_of(snapshot);
    return !self->is_busy && !region_is_empty(&self->damage) && is_showing(&self->base);
}

static bool is_busy(const struct snapshot *snapshot)
{
    return capture_of(snapshot)->is_busy;
}

static void start(struct snapshot *snapshot)
{
    struct capture *self = capture_of(snapshot);
    CHECK(can_start(snapshot), "a capture was started that can_capture does not allow");
    region_destroy(&self->being_read);
    self->being_read = self->damage;
    self->damage = region_empty();
    self->is_busy = true;
    self->is_void = false;
    backend_request(self->backend,
                    (struct message){read_pixels, .box = box_of(self), .capture = self});
}

static void on_pointer_found(struct backend *backend, const struct message *reply)
{
    (void)backend;
    callback_run(reply->capture->on_drawn);
}

static void query_pointer(struct backend *backend, const struct message *request)
{
    backend_notify(backend, (struct message){on_pointer_found, .capture = request->capture});
}

/* Takes its round trip, and draws nothing. */
static void draw_pointer(struct snapshot *snapshot, struct frame *frame, struct callback on_drawn)
{
    (void)frame;
    struct capture *self = capture_of(snapshot);
    self->on_drawn = on_drawn;
    backend_request(self->backend, (struct message){query_pointer, .capture = self});
}

static bool is_destroyed(const struct snapshot *snapshot)
{
    const struct capture *self = capture_of(snapshot);
    return self->window && windows_find_state(self->backend, self->window) == TARGET_CLOSED;
}

static struct pointer_place find_pointer_in(const struct snapshot *snapshot)
{
    struct pointer_place place = capture_of(snapshot)->backend->heard.pointer;
    box_t box = box_of(capture_of(snapshot));
    return (struct pointer_place){place.serial, box_contains(box, box_at(place.x, place.y, 1, 1)),
                                  place.x - box.x1, place.y - box.y1};
}

static void destroy(struct capture *self)
{
    backend_cancel(self->backend, self);
    LIST_REMOVE(self, entry);
    frame_unref(self->newest);
    region_destroy(&self->damage);
    region_destroy(&self->being_read);
}

static void close_snapshot(struct snapshot *snapshot)
{
    destroy(capture_of(snapshot));
    free(capture_of(snapshot));
}

static void init(struct capture *self, struct backend *backend, uint32_t window,
                 frame_callback *on_frame, void *context)
{
    *self = (struct capture){{is_showing, needs_repaint, can_start, is_busy, start, draw_pointer,
                              close_snapshot, is_destroyed, find_pointer_in},
                             backend,
                             window,
                             on_frame,
                             context,
                             .damage = region_empty(),
                             .being_read = region_empty()};
    LIST_INSERT_HEAD(&backend->heard.captures, self, entry);
    start_afresh(self);
}

static struct snapshot *open_snapshot(struct display_frames *frames, uint32_t window,
                                      frame_callback *on_frame, void *context)
{
    struct capture *self = must_calloc(1, sizeof *self);
    init(self, BACKEND_OF(frames), window, on_frame, context);
    return &self->base;
}

static struct capture *stream_of(const struct display_frames *frames)
{
    return &BACKEND_OF(frames)->heard.stream;
}

static box_t screen(const struct display_frames *frames)
{
    return BACKEND_OF(frames)->heard.screen;
}

static box_t picture(const struct display_frames *frames)
{
    return size_of(stream_of(frames));
}

static bool can_capture(const struct display_frames *frames)
{
    return can_start(&stream_of(frames)->base);
}

static bool is_capturing(const struct display_frames *frames)
{
    return stream_of(frames)->is_busy;
}

static void capture(struct display_frames *frames)
{
    start(&stream_of(frames)->base);
}

static void rest(struct display_frames *frames)
{
    struct heard *heard = &BACKEND_OF(frames)->heard;
    start_afresh(stream_of(frames));
    heard->cursor = (struct cursor){.serial = heard->cursor.serial};
    heard->is_cursor_stale = true;
    heard->cursor_epoch++;
}

static const struct cursor *cursor(const struct display_frames *frames)
{
    return &BACKEND_OF(frames)->heard.cursor;
}

/* A cursor is one clear pixel, with its mark as the hot spot. */
static void on_cursor(struct backend *self, const struct message *reply)
{
    struct cursor *heard = &self->heard.cursor;
    if (reply->serial != self->heard.cursor_epoch)
        return;
    *heard = (struct cursor){
        1, 1, (int)reply->number, 0, &self->heard.cursor_pixel, .serial = heard->serial + 1};
}

static void read_cursor(struct backend *self, const struct message *request)
{
    backend_notify(self,
                   (struct message){on_cursor, self->desktop->cursor, .serial = request->serial});
}

static void refresh_cursor(struct display_frames *frames)
{
    struct backend *self = BACKEND_OF(frames);
    if (self->heard.is_cursor_stale)
        backend_request(self, (struct message){read_cursor, .serial = self->heard.cursor_epoch});
    self->heard.is_cursor_stale = false;
}

static struct pointer_place find_pointer(const struct display_frames *frames)
{
    return find_pointer_in(&stream_of(frames)->base);
}

void frames_on_damage(struct backend *self, const struct message *event)
{
    struct capture *each;
    LIST_FOREACH (each, &self->heard.captures, entry) {
        box_t box = box_of(each);
        region_add_box(&each->damage,
                       box_shifted(box_intersection(event->box, box), -box.x1, -box.y1));
    }
}

void frames_on_new_size(struct backend *self, const struct message *event)
{
    self->heard.screen = event->box;
    struct capture *each;
    LIST_FOREACH (each, &self->heard.captures, entry)
        start_afresh(each);
}

void frames_on_new_cursor(struct backend *self, const struct message *event)
{
    (void)event;
    self->heard.is_cursor_stale = true;
}

void frames_on_motion(struct backend *self, const struct message *event)
{
    self->heard.pointer =
        (struct pointer_place){self->heard.pointer.serial + 1, true, event->box.x1, event->box.y1};
}

void frames_show(struct backend *self, uint32_t window)
{
    self->heard.stream.window = window;
    start_afresh(&self->heard.stream);
}

void frames_open(struct backend *self)
{
    struct display *display = self->display;
    self->heard.screen = self->desktop->screen;
    self->heard.is_cursor_stale = true;
    init(&self->heard.stream, self, 0, display->listener.on_frame, display->listener.context);
    display->frames = (struct display_frames){
        .backend = self,
        .screen = screen,
        .picture = picture,
        .can_capture = can_capture,
        .is_capturing = is_capturing,
        .capture = capture,
        .rest = rest,
        .cursor = cursor,
        .refresh_cursor = refresh_cursor,
        .find_pointer = find_pointer,
        .open_snapshot = open_snapshot,
    };
}

void frames_close(struct backend *self)
{
    destroy(&self->heard.stream);
    CHECK(LIST_EMPTY(&self->heard.captures), "a snapshot has outlived its display");
}
