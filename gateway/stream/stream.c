#include "stream/stream.h"

#include <assert.h>

#include "stream/attachment.h"
#include "stream/target.h"
#include "stream/viewer_limits.h"
#include "util/clock.h"
#include "util/log.h"

void stream_close_viewers(struct stream *self, enum close_code code, const char *reason)
{
    struct session *session;
    TAILQ_FOREACH (session, &self->sessions.all, entry)
        session_disconnect(session, code, reason);
    while (!TAILQ_EMPTY(&self->viewers))
        viewer_close(TAILQ_FIRST(&self->viewers), code, reason);
}

static void on_expiry(void *context)
{
    stream_end_expired_links(context);
}

static void wake(void *context)
{
    struct stream *self = context;
    events_wake(&self->events);
}

bool stream_init(struct stream *self, struct loop *loop, struct display *display,
                 const struct stream_settings *settings, struct error *error)
{
    *self = (struct stream){
        .loop = loop,
        .settings = *settings,
        .display = display,
        .throttles = admission_throttles(),
        .last_used_us = clock_now_us(),
    };
    TAILQ_INIT(&self->viewers);
    links_init(&self->links, loop, on_expiry, self);
    sessions_init(&self->sessions, loop, &self->links);
    timer_init(&self->shedding, loop, viewer_limits_close_stalest, self);
    turns_init(self);
    struct callback on_news = {wake, self};
    display->listener = attachment_listener(self);
    batches_init(&self->batches, loop, &display->input, &display->windows, on_news);
    launches_init(&self->launches, loop, display->name,
                  settings->owns_display ? PROCESS_IS_ASKED_TO_END : PROCESS_LIVES_ON, on_news);
    if (settings->signer.secret &&
        !revocations_init(&self->revocations, settings->revoked_path, loop, wake, self, error))
        return false;
    if (!screenshots_init(&self->screenshots, loop, &display->frames, &display->windows, on_news,
                          error))
        goto destroy_revocations;
    if (broadcast_init(&self->broadcast, loop, &display->frames, &display->resizer,
                       &settings->broadcast, error))
        return true;

    screenshots_destroy(&self->screenshots);
destroy_revocations:
    revocations_destroy(&self->revocations);
    return false;
}

void stream_destroy(struct stream *self)
{
    assert(!self->running && TAILQ_EMPTY(&self->viewers));
    timer_stop(&self->shedding);

    broadcast_destroy(&self->broadcast);
    screenshots_destroy(&self->screenshots);

    revocations_destroy(&self->revocations);
    clipboard_forget(&self->clipboard);
    requests_destroy(&self->turns.requests);
    events_destroy(&self->events);
}

struct link *stream_add_link(struct stream *self, struct link_terms terms, const char *key)
{
    if (self->rules.view_only)
        terms.role = ROLE_VIEW;
    return links_add(&self->links, &terms, key);
}

void stream_start(struct stream *self, struct stream_rules rules, const struct window *window)
{
    assert(!self->running);
    rules.view_only |= self->settings.defaults.view_only;
    self->rules = rules;
    self->running = true;
    target_set(self, window);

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
    turns_cancel(self, ending == ENDED_WITH_DISPLAY ? "display_lost" : "stream_ended");
    stream_close_viewers(self, code, reason);
    end_sessions_of(self, NULL, code, reason);
    while (!TAILQ_EMPTY(&self->links.all))
        end_link(self, TAILQ_FIRST(&self->links.all), code, reason);
    target_set(self, NULL);
    events_add(&self->events, "stream_ended", FIELDS(text_field("reason", endings[ending].name)));
}

static void kill_link(struct stream *self, struct link *link, const char *type,
                      enum close_code code, const char *reason)
{
    events_add(&self->events, type,
               FIELDS(text_field("link", link->id), text_field("label", link->terms.label)));
    link->spent = false; /* as in end_link, since the turn may be its last user */
    if (self->turns.driver.link == link)
        turns_cancel(self, type);
    end_link(self, link, code, reason);
}

void stream_revoke_link(struct stream *self, struct link *link)
{
    kill_link(self, link, "link_revoked", CLOSE_LINK_REVOKED, "link revoked");
}

void stream_end_expired_links(struct stream *self)
{
    for (struct link *link; (link = links_find_expired(&self->links));)
        kill_link(self, link, "link_expired", CLOSE_LINK_EXPIRED, "link expired");
}

struct stream_rules stream_rules(const struct stream *self)
{
    return self->running ? self->rules : self->settings.defaults;
}

box_t stream_screen(const struct stream *self)
{
    return self->display->is_open ? self->display->frames.picture(&self->display->frames)
                                  : (box_t){0};
}

unsigned stream_count_watching(const struct stream *self)
{
    unsigned count = 0;
    const struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers, entry)
        count += viewer->state == VIEWER_WATCHING;
    return count;
}

const struct situation *stream_situation(struct stream *self)
{
    const struct stream_settings *settings = &self->settings;
    self->situation =
        (struct situation){{settings->clipboard, settings->allows_resize, settings->allows_launch},
                           stream_rules(self),
                           self->window,
                           self->turns.control};
    return &self->situation;
}
