#include "stream/viewer.h"

#include <stdlib.h>

#include "rfb/messages.h"
#include "util/clock.h"

#define HANDSHAKE_DEADLINE_US (10 * SECOND_US)
#define STALL_DEADLINE_US (30 * SECOND_US)     /* without reading one byte of what waits */
#define PASSWORD_DEADLINE_US (120 * SECOND_US) /* the person is asked after connecting */
#define MIN_POLL_US (2 * MILLISECOND_US)
#define MAX_POLL_US (250 * MILLISECOND_US) /* so late can the update after a slow one be */

/*
 * Tells congestion control how far the link has got, for a viewer without fences. It goes by TCP's
 * acknowledgements, and polls because nothing announces those.
 */
static void poll_socket(struct viewer *self)
{
    struct congestion *congestion = &self->feed.delivery.congestion;
    if (self->state != VIEWER_WATCHING || self->feed.params.features.fence ||
        congestion->count == 0)
        return;
    uint64_t now_us = clock_now_us();
    if (!viewer_has_output(self))
        congestion_on_acknowledged(congestion, self->transport->unacknowledged(self->transport),
                                   now_us);
    if (congestion->count > 0 && !timer_is_running(&self->socket_poll))
        timer_start(&self->socket_poll,
                    CLAMP((now_us - congestion->pings[congestion->oldest].sent_us) / 8, MIN_POLL_US,
                          MAX_POLL_US));
}

static void on_socket_poll(void *context)
{
    poll_socket(context);
    viewer_serve(context);
}

void viewer_flush(struct viewer *self)
{
    self->transport->flush(self->transport);
    poll_socket(self);
    if (self->state == VIEWER_WATCHING && viewer_has_output(self) &&
        !timer_is_running(&self->deadline))
        timer_start(&self->deadline, STALL_DEADLINE_US);
}

static void on_feed_output(struct feed *feed)
{
    struct viewer *self = CONTAINER_OF(feed, struct viewer, feed);
    if (feed->cannot_resize)
        viewer_close(self, CLOSE_UNSUPPORTED,
                     "the screen changed size, and this viewer does not offer DesktopSize");
    else
        viewer_flush(self);
    self->owner->listener.on_output(self->owner->listener.context);
}

static void on_deadline(void *context)
{
    struct viewer *self = context;
    if (self->state == VIEWER_GREETING)
        viewer_close(self, CLOSE_POLICY, "the RFB handshake took too long");
    else
        viewer_close(self, CLOSE_TOO_SLOW, "viewer too slow");
}

static void on_dismissed(struct session_socket *socket, enum close_code code, const char *reason)
{
    viewer_close(CONTAINER_OF(socket, struct viewer, socket), code, reason);
}

struct viewer *viewer_of_session(const struct session *session)
{
    return session->viewer ? CONTAINER_OF(session->viewer, struct viewer, socket) : NULL;
}

void viewer_admit(struct viewer *self, const struct admission *admission)
{
    self->is_admitted = true;
    self->owner->admitted_count++;
    self->link = admission->link;
    links_hold(self->link);
    self->session = admission->session;
    if (self->session)
        self->session->viewer = &self->socket;
}

static void release_admission(struct viewer *self)
{
    self->is_admitted = false;
    self->owner->admitted_count--;
    if (self->session)
        self->session->viewer = NULL;
    links_release(self->owner->links, self->link);
    self->session = NULL;
    self->link = NULL;
}

struct viewer *viewer_new(struct viewers *owner, struct transport *transport,
                          const struct admission *admission, const struct peer *peer)
{
    struct viewer *self = must_calloc(1, sizeof *self);
    *self = (struct viewer){
        .owner = owner, .transport = transport, .peer = *peer, .socket = {on_dismissed}};
    feed_init(&self->feed, on_feed_output);
    rfb_handshake_init(&self->handshake, delivery_message(&self->feed.delivery));
    bool asks_password = admission->verdict == ASK_FOR_PASSWORD;
    timer_init(&self->deadline, owner->loop, on_deadline, self);
    timer_init(&self->socket_poll, owner->loop, on_socket_poll, self);
    timer_start(&self->deadline, asks_password ? PASSWORD_DEADLINE_US : HANDSHAKE_DEADLINE_US);

    if (admission->verdict == ADMITTED) {
        viewer_admit(self, admission);
    } else if (asks_password) {
        self->handshake.security = RFB_SECURITY_PASSWORD;
        secret_random_bytes(self->handshake.challenge, sizeof self->handshake.challenge);
    } else {
        self->handshake.refusal = verdict_text(admission->verdict);
    }
    TAILQ_INSERT_TAIL(&owner->all, self, entry);
    return self;
}

void viewer_mark_native(struct viewer *self)
{
    self->feed.is_native = true;
}

struct person viewer_person(const struct viewer *self)
{
    return (struct person){self->person, self->link,
                           self->session ? &self->session->browser : NULL};
}

struct viewer_stats viewer_stats(const struct viewer *self)
{
    const struct delivery *delivery = &self->feed.delivery;
    return (struct viewer_stats){delivery->frames_sent, meter_rate(&self->sent, clock_now_us()),
                                 delivery->congestion.last_rtt_us, self->feed.tiering.tier};
}

static enum denial check_rights(const struct viewer *self, rights_t needed)
{
    return rights_check(person_as_caller(viewer_person(self)), self->owner->situation, needed);
}

bool viewer_may(const struct viewer *self, rights_t needed)
{
    return self->state == VIEWER_WATCHING && check_rights(self, needed) == NOT_DENIED;
}

void viewer_update_feed(struct viewer *self)
{
    enum denial denial = check_rights(self, RIGHT_SEE_PIXELS);
    self->feed.curtain = denial == NOT_DENIED          ? CURTAIN_NONE
                         : denial == DENIED_BY_PRIVACY ? CURTAIN_PRIVATE
                                                       : CURTAIN_OTHER_WINDOW;
    self->feed.is_driving = self->person == turns_driver(self->owner->turns).id;
}

static void announce(const struct viewer *self, enum event_type type, struct field detail)
{
    const struct link *link = self->link;
    events_add(self->owner->events, type,
               FIELDS(number_field("viewer", self->id),
                      text_field("role", role_name(admitted_role(link, self->owner->situation))),
                      text_field("link", link ? link->id : NULL),
                      text_field("label", link ? link->terms.label : NULL), detail));
}

void viewer_start_watching(struct viewer *self)
{
    const struct display_frames *frames = &self->owner->display->frames;
    self->id = ++self->owner->last_id;
    self->state = VIEWER_WATCHING;
    self->held.owner = self->person;
    self->joined_wall_us = clock_wall_us();
    timer_stop(&self->deadline);

    self->feed.is_paused = self->session && self->session->is_hidden;
    viewer_update_feed(self);
    /* Even the size of what is hidden is not theirs to know. */
    self->feed.screen = self->feed.curtain ? box_at(0, 0, 640, 400) : frames->picture(frames);
    rfb_write_server_init(delivery_message(&self->feed.delivery), self->feed.screen.x2,
                          self->feed.screen.y2, FEED_NAME);
    broadcast_add(self->owner->broadcast, &self->feed);
    announce(self, EVENT_VIEWER_JOINED, text_field("address", self->peer.address));
}

static void leave(struct viewer *self, const char *reason, bool is_expelled)
{
    struct viewers *owner = self->owner;
    bool was_watching = self->state == VIEWER_WATCHING;
    self->state = VIEWER_CLOSED;
    if (was_watching) {
        broadcast_remove(owner->broadcast, &self->feed);
        delivery_clear(&self->feed.delivery);
        image_sender_stop(&self->image_sender);
        announce(self, EVENT_VIEWER_LEFT, text_field("reason", reason));
        owner->last_left_us = clock_now_us();
        if (self->session && !self->uncounted && !is_expelled)
            self->session->previous =
                (struct session_progress){self->session->connection, self->received};
        owner->listener.on_leave(owner->listener.context, self, is_expelled);
    }
    if (self->is_admitted)
        release_admission(self);
    timer_stop(&self->deadline);
    timer_stop(&self->socket_poll);
    TAILQ_REMOVE(&owner->all, self, entry);
}

void viewer_close(struct viewer *self, enum close_code code, const char *reason)
{
    if (self->state == VIEWER_CLOSED)
        return;
    leave(self, reason, code != CLOSE_REPLACED && code != CLOSE_TOO_SLOW);
    self->transport->close(self->transport, code, reason);
}

static void flush_nothing(struct transport *transport)
{
    (void)transport;
}

static void close_nothing(struct transport *transport, enum close_code code, const char *reason)
{
    (void)transport, (void)code, (void)reason;
}

static size_t count_nothing(struct transport *transport)
{
    (void)transport;
    return 0;
}

void viewer_free(struct viewer *self)
{
    static struct transport nowhere = {flush_nothing, close_nothing, count_nothing, NULL, 0};
    if (self->is_pasting) {
        self->has_hung_up = true;
        self->transport = &nowhere;
        return;
    }
    if (self->state != VIEWER_CLOSED)
        leave(self, "it hung up", false);
    self->owner->incoming_text -= self->parser.text.length + self->postponed.length;
    buffer_destroy(&self->postponed);
    rfb_parser_destroy(&self->parser);
    feed_destroy(&self->feed);
    free(self);
}

size_t viewer_take_output(struct viewer *self, uint8_t *out, size_t capacity)
{
    size_t count = delivery_take(&self->feed.delivery, out, capacity);
    meter_add(&self->sent, count, clock_now_us());
    self->owner->bytes_sent += count;
    if (self->state == VIEWER_WATCHING && timer_is_running(&self->deadline)) {
        if (viewer_has_output(self))
            timer_start(&self->deadline, STALL_DEADLINE_US);
        else
            timer_stop(&self->deadline);
    }
    return count;
}

bool viewer_has_output(const struct viewer *self)
{
    return !outbox_is_empty(&self->feed.delivery.outbox);
}

void viewer_serve(struct viewer *self)
{
    if (self->state == VIEWER_WATCHING)
        broadcast_serve(self->owner->broadcast, &self->feed);
}
