#include "x11/frames_interface.h"

static struct x11_display *display_of(const struct display_frames *self)
{
    return self->backend;
}

static box_t screen(const struct display_frames *self)
{
    return display_of(self)->capture.screen;
}

static box_t picture(const struct display_frames *self)
{
    return box_at(0, 0, display_of(self)->capture.width, display_of(self)->capture.height);
}

static bool can_capture(const struct display_frames *self)
{
    return x11_capture_can_start(&display_of(self)->capture);
}

static bool is_capturing(const struct display_frames *self)
{
    return x11_capture_is_busy(&display_of(self)->capture);
}

static void capture(struct display_frames *self)
{
    x11_capture_start(&display_of(self)->capture);
}

static void rest(struct display_frames *self)
{
    x11_capture_rest(&display_of(self)->capture);
    x11_cursor_forget(&display_of(self)->cursor);
}

static const struct cursor *cursor(const struct display_frames *self)
{
    return &display_of(self)->cursor.cursor;
}

static void refresh_cursor(struct display_frames *self)
{
    x11_cursor_refresh(&display_of(self)->cursor);
}

static struct pointer_place find_pointer(const struct display_frames *self)
{
    const struct x11_display *display = display_of(self);
    const struct x11_pointer *pointer = &display->pointer;
    bool is_desktop = display->group.count == 0;
    box_t bounds = is_desktop ? display->capture.screen : display->layout.bounds;
    struct pointer_place place = {pointer->serial, is_desktop, pointer->x - bounds.x1,
                                  pointer->y - bounds.y1};
    for (int i = 0; i < display->group.count; i++)
        place.is_in_picture |= display->group.members[i].top == pointer->top;
    return place;
}

static struct snapshot *open_snapshot(struct display_frames *self, uint32_t window,
                                      frame_callback *on_frame, void *context)
{
    return x11_snapshots_open(&display_of(self)->snapshots, window, on_frame, context);
}

struct display_frames x11_frames_interface(struct x11_display *display)
{
    return (struct display_frames){
        .backend = display,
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
