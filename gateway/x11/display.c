#include "x11/display.h"

#include <stdlib.h>
#include <xcb/composite.h>
#include <xcb/shape.h>
#include <xcb/shm.h>
#include <xcb/xc_misc.h>
#include <xcb/xfixes.h>
#include <xcb/xinput.h>
#include <xcb/xkb.h>
#include <xcb/xtest.h>

/* The parts would otherwise take a round trip for each. */
static void ask_for_extensions(xcb_connection_t *xcb)
{
    xcb_extension_t *const all[] = {
        &xcb_xc_misc_id, &xcb_shape_id, &xcb_damage_id, &xcb_composite_id, &xcb_randr_id,
        &xcb_test_id,    &xcb_input_id, &xcb_xkb_id,    &xcb_xfixes_id,    &xcb_shm_id};
    for (size_t i = 0; i < ARRAY_LENGTH(all); i++)
        xcb_prefetch_extension_data(xcb, all[i]);
}

/* Builds the parts that may undo what a killed gateway has left, which takes the instance lock. */
static bool init_parts(struct x11_display *self, const char *name, struct error *error)
{
    x11_resizer_init(&self->resizer, &self->connection); /* before anything reads the size */
    if (!x11_tree_watcher_init(&self->watcher, name, error) ||
        !x11_input_init(&self->input, &self->group, &self->capture, error) ||
        !x11_cursor_init(&self->cursor, &self->connection, error) ||
        !x11_capture_init(&self->capture, &self->connection, error))
        return false;
    x11_clipboard_init(&self->clipboard, &self->connection, self->watcher.atoms);
    x11_note_init(&self->note, &self->connection);
    x11_pointer_init(&self->pointer, &self->connection);
    self->input.selection = &self->clipboard.selection;
    return true;
}

static void on_first_paint(void *context)
{
    struct x11_display *self = context;
    x11_layout_update(&self->layout);
    self->listener.on_activity(self->listener.context);
}

struct x11_display *x11_display_open(const char *name, enum x11_failure *failure,
                                     struct error *error)
{
    struct x11_display *self = must_calloc(1, sizeof *self);
    if (!x11_connection_open(&self->connection, name, failure, error)) {
        free(self);
        return NULL;
    }
    ask_for_extensions(self->connection.xcb);
    if (!x11_connection_prepare(&self->connection, error)) {
        *failure = X11_NOT_THERE;
        x11_connection_destroy(&self->connection);
        free(self);
        return NULL;
    }
    x11_window_group_init(&self->group, &self->connection, &self->watcher);
    x11_snapshots_init(&self->snapshots, &self->capture, &self->group, &self->cursor,
                       &self->pointer);
    self->layout = (struct x11_layout){.group = &self->group,
                                       .capture = &self->capture,
                                       .first_paint = {&self->capture, {on_first_paint, self}},
                                       .buttons_down = &self->input.buttons_down};
    self->has_composite = x11_composite_works(&self->connection);
    if (x11_instance_lock_init(&self->instance_lock, &self->connection, error) &&
        init_parts(self, name, error))
        return self;

    *failure = X11_UNUSABLE;
    if (xcb_connection_has_error(self->connection.xcb)) {
        *failure = X11_NOT_THERE;
        error_set(error, "the X server hung up");
    }
    x11_display_close(self);
    return NULL;
}

static void on_event(void *context, const xcb_generic_event_t *event)
{
    struct x11_display *self = context;
    x11_capture_on_event(&self->capture, event);
    x11_snapshots_on_event(&self->snapshots, event);
    x11_first_paint_on_event(&self->layout.first_paint, event);
    x11_cursor_on_event(&self->cursor, event);
    x11_pointer_on_event(&self->pointer, event);
    x11_keyboard_on_event(&self->input.keyboard, event);

    if (x11_clipboard_on_event(&self->clipboard, event, x11_input_lingers(&self->input))) {
        if (self->clipboard.was_copied)
            x11_input_on_copy(&self->input);
        self->listener.on_copy(self->listener.context);
    }

    bool had_focus = self->group.has_focus;
    x11_window_group_on_event(&self->group, event);
    if (had_focus && !self->group.has_focus &&
        !self->input.is_agents) /* or another program would find a key held */
        x11_keyboard_release_typing(&self->input.keyboard);
}

static void on_quiet(void *context)
{
    struct x11_display *self = context;
    if (self->group.has_shrunk || (self->layout.is_held_back && !self->input.buttons_down))
        x11_layout_update(&self->layout);
    x11_keyboard_refresh(&self->input.keyboard);
    x11_input_send(&self->input);
    self->listener.on_activity(self->listener.context);
}

static void on_tree(void *context)
{
    struct x11_display *self = context;
    x11_window_group_on_tree(&self->group);
    x11_layout_update(&self->layout);
    self->listener.on_tree(self->listener.context);
    self->listener.on_activity(self->listener.context);
}

static void on_stall(void *context)
{
    struct x11_display *self = context;
    callback_run(self->on_stall);
}

static void on_connection_lost(void *context)
{
    struct x11_display *self = context;
    callback_run(self->on_lost);
}

void x11_display_start(struct x11_display *self, struct loop *loop,
                       struct display_listener listener, struct callback on_lost)
{
    self->listener = listener;
    self->on_lost = on_lost;
    self->capture.on_frame = listener.on_frame;
    self->capture.context = listener.context;
    self->clipboard.on_fetched = listener.on_fetched;
    self->clipboard.context = listener.context;
    x11_tree_watcher_start(&self->watcher, loop, on_tree, self);
    x11_connection_start(
        &self->connection, loop,
        (struct x11_connection_listener){on_event, on_quiet, on_connection_lost, on_stall, self});
}

void x11_display_close(struct x11_display *self)
{
    x11_snapshots_destroy(&self->snapshots);
    x11_first_paint_stop(&self->layout.first_paint);
    x11_tree_watcher_destroy(&self->watcher);
    x11_input_destroy(&self->input);
    x11_clipboard_destroy(&self->clipboard);
    x11_note_destroy(&self->note);
    x11_cursor_destroy(&self->cursor);
    x11_capture_destroy(&self->capture);
    x11_connection_destroy(&self->connection);
    free(self);
}
