#include "stream/stream.h"

#include <assert.h>
#include <stdlib.h>

#include "stream/viewer_limits.h"
#include "stream/viewer_reader.h"

#include "util/log.h"

#define MINIMISED_NAME FEED_NAME " (the window is minimised)"

struct stream {
    struct stream_parts parts;
    bool warns_of_no_auth; /* until it has, once */
    bool is_asked_for;
    bool is_minimised;
    struct stream_sizes public_sizes; /* as they were when the app could last see them */

    struct viewers viewers;
    struct viewer_reader reader;
    struct viewer_input input;
    struct viewer_clipboard clipboard;
    struct viewer_limits limits;
    struct handover handover;
};

static void on_leave(void *context, struct viewer *viewer, bool is_expelled)
{
    struct stream *self = context;
    viewer_input_on_leave(&self->input, viewer, is_expelled);
    handover_on_leave(&self->handover, viewer);
}

static void on_output(void *context)
{
    struct stream *self = context;
    viewer_limits_check_unread(&self->limits);
}

static void on_pasted(void *context, struct viewer *viewer)
{
    struct stream *self = context;
    viewer_reader_resume(&self->reader, viewer);
}

struct stream *stream_new(struct stream_parts parts, struct stream_settings settings)
{
    struct display *display = parts.display;
    struct stream *self = must_calloc(1, sizeof *self);
    *self = (struct stream){
        .parts = parts,
        .warns_of_no_auth = settings.is_exposed,
        .viewers = {parts.loop, display, parts.situation, parts.turns, &parts.access->links,
                    parts.events, parts.broadcast, .listener = {on_leave, on_output, self}},
        .reader = {parts.access,
                   &self->handover,
                   {&self->input, &self->clipboard, &self->handover}},
        .input = {&self->viewers, parts.turns, &display->input, &display->resizer, &display->frames,
                  settings.locks_xtest},
        .clipboard = {&self->viewers, &self->input, parts.clipboard, parts.text_worker, on_pasted,
                      .context = self},
    };
    TAILQ_INIT(&self->viewers.all);
    viewer_clipboard_init(&self->clipboard);
    viewer_limits_init(&self->limits, &self->viewers);
    handover_init(&self->handover, &self->viewers, parts.turns, &display->input);
    return self;
}

void stream_free(struct stream *self)
{
    assert(TAILQ_EMPTY(&self->viewers.all));
    viewer_limits_destroy(&self->limits);
    viewer_clipboard_withdraw_offer(&self->clipboard);
    free(self);
}

static struct field window_field(const struct stream *self)
{
    return id_field("window", self->parts.situation->window);
}

struct stream_sizes stream_sizes(const struct stream *self, rights_t granted)
{
    const struct display *display = self->parts.display;
    if (!display->is_open)
        return (struct stream_sizes){0};
    /* While the desktop is on its way back to its own size, it still has the last driver's. */
    if (!rights_allow(granted, RIGHT_SEE_ACTIVITY) || display->resizer.is_busy(&display->resizer))
        return self->public_sizes;
    return (struct stream_sizes){display->frames.screen(&display->frames),
                                 display->frames.picture(&display->frames), self->is_minimised};
}

/* Brings what the app knows of the sizes up to date, as far as its rights allow. */
static void publish_sizes(struct stream *self)
{
    bool was_minimised = self->public_sizes.is_minimised;
    self->public_sizes =
        stream_sizes(self, rights_of((struct caller){.kind = CALLER_APP}, self->parts.situation));
    if (self->public_sizes.is_minimised != was_minimised)
        events_add(self->parts.events,
                   was_minimised ? EVENT_WINDOW_RESTORED : EVENT_WINDOW_MINIMISED,
                   FIELDS(window_field(self)));
}

static void set_minimised(struct stream *self, bool is_minimised)
{
    self->is_minimised = is_minimised;
    broadcast_set_note(self->parts.broadcast, is_minimised ? MINIMISED_NAME : NULL);
}

static void set_target(struct stream *self, const struct window *window)
{
    struct display *display = self->parts.display;
    clipboard_on_new_target(self->parts.clipboard);
    if (display->is_open)
        display->windows.set_target(&display->windows, window);
    viewer_input_forget_held(&self->input);
    access_set_window(self->parts.access, window ? window->id : 0);
    viewers_update_curtains(&self->viewers, true);
    set_minimised(self, window && !window->is_viewable);
    self->public_sizes.is_minimised = self->is_minimised; /* which is no event for a new target */
}

void stream_start(struct stream *self, struct stream_rules rules, const struct window *window,
                  bool is_asked_for)
{
    self->is_asked_for = is_asked_for;
    access_open(self->parts.access, rules);
    set_target(self, window);
    rules = self->parts.situation->stream;
    events_add(self->parts.events, EVENT_STREAM_STARTED,
               FIELDS(window_field(self), boolean_field("require_auth", rules.require_auth),
                      boolean_field("view_only", rules.view_only)));

    if (!rules.require_auth && self->warns_of_no_auth) {
        log_warning("listening beyond loopback with no auth: whoever can reach the port can use "
                    "the desktop");
        self->warns_of_no_auth = false;
    }
}

void stream_switch(struct stream *self, const struct window *window)
{
    if (self->parts.situation->window == (window ? window->id : 0))
        return;
    set_target(self, window);
    events_add(self->parts.events, EVENT_STREAM_SWITCHED, FIELDS(window_field(self)));
}

static void close_viewers(struct stream *self, enum close_code code, const char *reason)
{
    sessions_disconnect_all(&self->parts.access->sessions, code, reason);
    viewers_close_all(&self->viewers, code, reason);
}

void stream_stop(struct stream *self, enum stream_ending ending)
{
    static const struct {
        const char *name;
        enum close_code code;
        const char *reason;
    } endings[] = {
        [ENDED_BY_REQUEST] = {"stopped", CLOSE_STREAM_STOPPED, "stream stopped"},
        [ENDED_BY_SHUTDOWN] = {"shutdown", CLOSE_GOING_AWAY, "the gateway is stopping"},
        [ENDED_BY_IDLENESS] = {"idle", CLOSE_GOING_AWAY, "the gateway is stopping"},
        [ENDED_WITH_WINDOW] = {"window_closed", CLOSE_WINDOW_CLOSED, "window closed"},
        [ENDED_WITH_DISPLAY] = {"display_lost", CLOSE_DISPLAY_LOST, "display lost"},
    };
    if (!self->parts.access->is_open)
        return;
    turns_cancel(self->parts.turns, "stream_ended");
    close_viewers(self, endings[ending].code, endings[ending].reason);
    access_close(self->parts.access, endings[ending].code, endings[ending].reason);
    set_target(self, NULL);
    events_add(self->parts.events, EVENT_STREAM_ENDED,
               FIELDS(text_field("reason", endings[ending].name)));
}

struct stream_status stream_status(const struct stream *self)
{
    const struct display *display = self->parts.display;
    const struct situation *situation = self->parts.situation;
    return (struct stream_status){
        .is_running = self->parts.access->is_open,
        .rules = situation->stream,
        .window = situation->window,

        .is_resizable = situation->gateway.allows_resize && !situation->window &&
                        display->is_open && display->resizer.is_available(&display->resizer),
    };
}

bool stream_is_unused(const struct stream *self)
{
    return !self->is_asked_for && self->viewers.admitted_count == 0 &&
           !turns_driver(self->parts.turns).id;
}

const struct viewers *stream_viewers(const struct stream *self)
{
    return &self->viewers;
}

struct admission stream_admit(struct stream *self, const struct credentials *credentials)
{
    return viewers_check_room(&self->viewers, admit(self->parts.access, credentials));
}

struct viewer *stream_add_viewer(struct stream *self, struct transport *transport,
                                 const struct admission *admission, const struct peer *peer)
{
    if (admission->verdict != ADMITTED)
        viewer_limits_check_unproven(&self->limits);
    return viewer_new(&self->viewers, transport, admission, peer);
}

void stream_receive(struct stream *self, struct viewer *viewer, const uint8_t *bytes, size_t length)
{
    viewer_reader_take(&self->reader, viewer, bytes, length);
}

bool stream_remove_viewer(struct stream *self, unsigned long id)
{
    static const char reason[] = "removed by the operator";
    struct viewer *viewer = viewers_find_id(&self->viewers, id);
    if (!viewer)
        return false;
    if (viewer->person == turns_driver(self->parts.turns).id)
        turns_cancel(self->parts.turns, "viewer_removed");
    if (viewer->session)
        session_end(viewer->session, CLOSE_REMOVED, reason);
    else
        viewer_close(viewer, CLOSE_REMOVED, reason);
    return true;
}

void stream_set_hidden(struct session *session, bool is_hidden)
{
    session->is_hidden = is_hidden;
    struct viewer *viewer = viewer_of_session(session);
    if (viewer) {
        viewer->feed.is_paused = is_hidden;
        viewer_serve(viewer);
    }
}

void stream_end_turn(struct stream *self, unsigned person, enum turn_ending ending, uint64_t after)
{
    handover_end_turn(&self->handover, person, ending, after);
}

void stream_on_turn(struct stream *self, struct turn_change change)
{
    if (change.is_new_driver) {
        handover_on_new_driver(&self->handover);
        viewer_input_on_new_driver(&self->input);
        broadcast_hide_overlay(self->parts.broadcast);
    }
    /* When a private turn ends, the newest frame may show what is no longer on the screen. */
    viewers_update_curtains(&self->viewers, change.is_new_privacy);
    if (change.is_new_privacy)
        viewers_forget_rates(&self->viewers);
    publish_sizes(self);
}

void stream_on_link_end(struct stream *self, const struct link *link, enum close_code code,
                        const char *reason)
{
    viewers_close_of_link(&self->viewers, link, code, reason);
}

static void follow_window(struct stream *self)
{
    const struct display_windows *windows = &self->parts.display->windows;
    enum target_state state = windows->target_state(windows);
    if (state == TARGET_CLOSED)
        stream_stop(self, ENDED_WITH_WINDOW);
    else if (self->is_minimised != (state == TARGET_MINIMISED))
        set_minimised(self, !self->is_minimised);
}

void stream_on_activity(struct stream *self)
{
    if (self->parts.situation->window)
        follow_window(self);
    publish_sizes(self);
}

void stream_on_display_lost(struct stream *self)
{
    close_viewers(self, CLOSE_DISPLAY_LOST, "display lost");
    viewer_clipboard_withdraw_offer(&self->clipboard);
    /* A window will not come back, and the desktop must not take its place. */
    if (self->parts.situation->window)
        stream_stop(self, ENDED_WITH_DISPLAY);
}

enum clipboard_readers stream_clipboard_readers(const struct stream *self)
{
    return viewer_clipboard_readers(&self->clipboard);
}

void stream_on_clip(struct stream *self, struct blob *clip)
{
    viewer_clipboard_announce(&self->clipboard, clip);
}
