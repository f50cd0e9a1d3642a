#include "stream/stream.h"

#include <assert.h>
#include <string.h>

#include "util/clock.h"
#include "util/log.h"
#include "x11/window_id.h"

#define MINIMISED_NAME FEED_NAME " (the window is minimised)"

static void close_viewers(struct stream *self, enum close_code code, const char *reason)
{
    struct session *session;
    TAILQ_FOREACH (session, &self->sessions.all, entry)
        session_disconnect(session, code, reason);
    while (!TAILQ_EMPTY(&self->viewers))
        viewer_close(TAILQ_FIRST(&self->viewers), code, reason);
}

static void on_frame(void *context, struct frame *frame, const region_t *read)
{
    struct stream *self = context;
    broadcast_on_frame(&self->broadcast, frame, read);
}

static void follow_window(struct stream *self)
{
    const struct x11_family *family = &self->display->family;
    if (family->is_closed) {
        stream_stop(self, ENDED_WITH_WINDOW);
    } else if (self->is_minimised == family->members[0].is_viewable) {
        self->is_minimised = !self->is_minimised;
        events_add(&self->events, self->is_minimised ? "window_minimised" : "window_restored",
                   FIELDS(id_field("window", self->window)));
        broadcast_set_note(&self->broadcast, self->is_minimised ? MINIMISED_NAME : NULL);
    }
}

static void on_tree(void *context)
{
    struct stream *self = context;
    events_wake(&self->events);
}

static void on_news(void *context)
{
    struct stream *self = context;
    if (self->window)
        follow_window(self);
    broadcast_on_news(&self->broadcast);
}

static void on_copy(void *context)
{
    clipboard_on_copy(context);
}

static void on_clipboard_fetched(void *context)
{
    clipboard_on_fetched(context);
}

static void on_lost(void *context)
{
    struct stream *self = context;
    events_add(&self->events, "display_lost",
               FIELDS(text_field("display", self->settings.display)));
    close_viewers(self, CLOSE_DISPLAY_LOST, "display lost");
    if (self->window) /* which will not come back, and the desktop must not take its place */
        stream_stop(self, ENDED_WITH_DISPLAY);
    x11_display_close(self->display);
    self->display = self->broadcast.display = NULL;
    self->why_not_open = (struct error){""};
    x11_opener_start(self->opener);
}

static void on_open(void *context, struct x11_display *display)
{
    struct stream *self = context;
    self->display = self->broadcast.display = display;
    x11_display_start(display, self->loop,
                      (struct x11_display_listener){on_frame, on_news, on_tree, on_copy,
                                                    on_clipboard_fetched, on_lost, self});
    if (self->description)
        x11_claim_describe(&display->claim, self->description);
    if (self->was_open)
        events_add(&self->events, "display_restored",
                   FIELDS(text_field("display", self->settings.display)));
    else
        log_info("display %s is open, at %dx%d", self->settings.display, stream_screen(self).x2,
                 stream_screen(self).y2);
    self->was_open = true;
}

static void on_open_failure(void *context, enum x11_failure failure, const char *why)
{
    struct stream *self = context;
    bool is_news = strcmp(why, self->why_not_open.text) != 0;
    if (is_news && (self->was_open || failure == X11_NOT_THERE))
        log_info("waiting for display %s: %s", self->settings.display, why);
    self->failure = failure;
    error_set(&self->why_not_open, "%s", why);
}

static void on_expiry(void *context)
{
    stream_end_expired_links(context);
}

bool stream_init(struct stream *self, struct loop *loop, const struct stream_settings *settings,
                 struct error *error)
{
    *self = (struct stream){
        .loop = loop,
        .settings = *settings,
        .failure = X11_NOT_THERE,
        .why_not_open = {"the X server does not answer"},
        .throttles = admission_throttles(),
        .last_used_us = clock_now_us(),
    };
    TAILQ_INIT(&self->viewers);
    links_init(&self->links, loop, on_expiry, self);
    sessions_init(&self->sessions, loop, &self->links);
    if (!broadcast_init(&self->broadcast, loop, error))
        return false;
    self->opener =
        x11_opener_new(loop, settings->display,
                       (struct x11_opener_listener){on_open, on_open_failure, self}, error);
    if (!self->opener) {
        broadcast_destroy(&self->broadcast);
        return false;
    }
    x11_opener_start(self->opener);
    return true;
}

void stream_destroy(struct stream *self)
{
    assert(!self->running && TAILQ_EMPTY(&self->viewers));
    x11_opener_free(self->opener);
    broadcast_destroy(&self->broadcast);
    if (self->display)
        x11_display_close(self->display);
    events_destroy(&self->events);
}

void stream_describe_gateway(struct stream *self, const char *description)
{
    self->description = description;
    if (self->display)
        x11_claim_describe(&self->display->claim, description);
}

struct link *stream_add_link(struct stream *self, struct link_terms terms, const char *key)
{
    if (self->rules.view_only)
        terms.role = ROLE_VIEW;
    return links_add(&self->links, &terms, key);
}

const struct x11_window *stream_find_window(const struct stream *self, uint32_t id,
                                            struct error *error)
{
    const struct x11_window *window = x11_tree_find_app(self->display->surveyor.tree, id);
    if (window && x11_window_is_open(window))
        return window;
    if (id == X11_ACTIVE_WINDOW)
        error_set(error, "no window is active; `porthole windows` lists those that are open");
    else
        error_set(error, "window 0x%x (%u) is not open; `porthole windows` lists those that are",
                  id, id);
    return NULL;
}

static void aim(struct stream *self, const struct x11_window *window)
{
    self->window = window ? window->id : 0;
    self->is_minimised = window && !window->is_viewable;
    self->is_fetching_copy = false;
    if (self->display)
        x11_display_aim(self->display, window);

    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers, entry) {
        viewer->hands = (struct hands){.owner = viewer->id};
        viewer->feed.curtained = stream_hides_from(self, viewer->link);
    }
    broadcast_start_over(&self->broadcast);
    broadcast_set_note(&self->broadcast, self->is_minimised ? MINIMISED_NAME : NULL);
}

void stream_switch(struct stream *self, const struct x11_window *window)
{
    assert(self->running);
    if (self->window == (window ? window->id : 0))
        return;
    aim(self, window);
    events_add(&self->events, "stream_switched", FIELDS(id_field("window", self->window)));
}

void stream_start(struct stream *self, struct stream_rules rules, const struct x11_window *window)
{
    assert(!self->running);
    rules.view_only |= self->settings.defaults.view_only;
    self->rules = rules;
    self->running = true;
    aim(self, window);

    /* Where anyone may control, an observer's link would protect nothing. */
    for (int role = ROLE_CONTROL; role >= (rules.require_auth ? ROLE_VIEW : ROLE_CONTROL); role--)
        self->links.standing[role] = stream_add_link(
            self, (struct link_terms){.role = (enum role)role}, self->settings.standing_keys[role]);
    events_add(&self->events, "stream_started",
               FIELDS(id_field("window", self->window),
                      boolean_field("require_auth", rules.require_auth),
                      boolean_field("view_only", rules.view_only)));

    if (!rules.require_auth && self->settings.is_exposed && !self->has_warned_of_no_auth) {
        log_warning("listening beyond loopback with no auth: whoever can reach the port can use "
                    "the desktop");
        self->has_warned_of_no_auth = true;
    }
}

/* NULL stands for having come without a link. */
static void end_sessions_of(struct stream *self, const struct link *link, enum close_code code,
                            const char *reason)
{
    for (struct session *session = TAILQ_FIRST(&self->sessions.all), *next; session;
         session = next) {
        next = TAILQ_NEXT(session, entry);
        if (session->link == link)
            session_end(session, code, reason);
    }
}

static void end_link(struct stream *self, struct link *link, enum close_code code,
                     const char *reason)
{
    link->spent = link->terms.single_use = false; /* or its last user would free it under us */
    end_sessions_of(self, link, code, reason);
    for (struct viewer *viewer = TAILQ_FIRST(&self->viewers), *next; viewer; viewer = next) {
        next = TAILQ_NEXT(viewer, entry);
        if (viewer->link == link)
            viewer_close(viewer, code, reason);
    }
    links_remove(&self->links, link);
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
    if (!self->running)
        return;
    enum close_code code = endings[ending].code;
    const char *reason = endings[ending].reason;

    self->running = false;
    close_viewers(self, code, reason);
    end_sessions_of(self, NULL, code, reason);
    while (!TAILQ_EMPTY(&self->links.all))
        end_link(self, TAILQ_FIRST(&self->links.all), code, reason);
    aim(self, NULL);
    events_add(&self->events, "stream_ended", FIELDS(text_field("reason", endings[ending].name)));
}

static void announce_link(struct stream *self, const char *type, const struct link *link)
{
    events_add(&self->events, type,
               FIELDS(text_field("link", link->id), text_field("label", link->terms.label)));
}

void stream_revoke_link(struct stream *self, struct link *link)
{
    announce_link(self, "link_revoked", link);
    end_link(self, link, CLOSE_LINK_REVOKED, "link revoked");
}

void stream_end_expired_links(struct stream *self)
{
    for (struct link *link; (link = links_find_expired(&self->links));) {
        announce_link(self, "link_expired", link);
        end_link(self, link, CLOSE_LINK_EXPIRED, "link expired");
    }
}

struct stream_rules stream_rules(const struct stream *self)
{
    return self->running ? self->rules : self->settings.defaults;
}

box_t stream_screen(const struct stream *self)
{
    return self->display ? box_at(0, 0, self->display->capture.width, self->display->capture.height)
                         : (box_t){0};
}

bool stream_hides_from(const struct stream *self, const struct link *link)
{
    return link && link->terms.window && link->terms.window != self->window;
}

unsigned stream_count_watching(const struct stream *self)
{
    unsigned count = 0;
    const struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers, entry)
        count += viewer->state == VIEWER_WATCHING;
    return count;
}
