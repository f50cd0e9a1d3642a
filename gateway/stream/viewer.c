#include "stream/viewer.h"

#include <stdlib.h>

#include "rfb/messages.h"
#include "stream/stream.h"
#include "stream/viewer_input.h"
#include "stream/viewer_limits.h"
#include "util/clock.h"

#define HANDSHAKE_DEADLINE_US (10 * SECOND_US)
#define STALL_DEADLINE_US (30 * SECOND_US)     /* without reading one byte of what waits */
#define PASSWORD_DEADLINE_US (120 * SECOND_US) /* the person is asked after connecting */
#define MIN_POLL_US (2 * MILLISECOND_US)
#define MAX_INCOMING_TEXT (32 * MIB) /* of all viewers */
#define MAX_BACKLOG (512 * KIB) /* of replies to a viewer that asks and asks and does not read */

/* Without fences, TCP's acknowledgements tell how far the link has got. Nothing announces those. */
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
                    MAX(MIN_POLL_US, (now_us - congestion->pings[congestion->oldest].sent_us) / 8));
}

static void on_socket_poll(void *context)
{
    poll_socket(context);
    viewer_on_drained(context);
}

static void flush(struct viewer *self)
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
        flush(self);
    viewer_limits_check_unread(self->stream);
}

static void on_deadline(void *context)
{
    struct viewer *self = context;
    if (self->state == VIEWER_GREETING)
        viewer_close(self, CLOSE_POLICY, "the RFB handshake took too long");
    else
        viewer_close(self, CLOSE_TOO_SLOW, "viewer too slow");
}

static void mark_admitted(struct viewer *self, const struct admission *admission)
{
    self->is_admitted = true;
    self->stream->viewer_count++;
    self->link = admission->link;
    self->role = admitted_role(self->stream, self->link);
    links_hold(self->link);
    self->session = admission->session;
    if (self->session)
        self->session->viewer = self;
}

static void release_admission(struct viewer *self)
{
    self->is_admitted = false;
    self->stream->viewer_count--;
    if (self->session)
        self->session->viewer = NULL;
    links_release(&self->stream->links, self->link);
    self->session = NULL;
    self->link = NULL;
}

struct viewer *viewer_new(struct stream *stream, struct transport *transport,
                          const struct admission *admission, const struct peer *peer)
{
    struct viewer *self = must_calloc(1, sizeof *self);
    *self = (struct viewer){.stream = stream, .transport = transport, .peer = *peer};
    feed_init(&self->feed, on_feed_output);
    rfb_handshake_init(&self->handshake, delivery_message(&self->feed.delivery));
    bool asks_password = admission->verdict == ASK_FOR_PASSWORD;
    timer_init(&self->deadline, stream->loop, on_deadline, self);
    timer_init(&self->socket_poll, stream->loop, on_socket_poll, self);
    timer_start(&self->deadline, asks_password ? PASSWORD_DEADLINE_US : HANDSHAKE_DEADLINE_US);

    if (admission->verdict == ADMITTED) {
        mark_admitted(self, admission);
    } else if (asks_password) {
        self->handshake.security = RFB_SECURITY_PASSWORD;
        secret_random_bytes(self->handshake.challenge, sizeof self->handshake.challenge);
    } else {
        self->handshake.refusal = verdict_text(admission->verdict);
    }
    if (!self->is_admitted)
        viewer_limits_check_unproven(stream);
    TAILQ_INSERT_TAIL(&stream->viewers, self, entry);
    return self;
}

static void announce(const struct viewer *self, const char *type, struct field detail)
{
    const struct link *link = self->link;
    events_add(&self->stream->events, type,
               FIELDS(number_field("viewer", self->id), text_field("role", role_name(self->role)),
                      text_field("link", link ? link->id : NULL),
                      text_field("label", link ? link->terms.label : NULL), detail));
}

static void join(struct viewer *self)
{
    struct stream *stream = self->stream;
    self->id = ++stream->last_viewer_id;
    self->person = self->session ? self->session->person : ++stream->sessions.last_person;
    turns_on_join(self);
    self->state = VIEWER_WATCHING;
    self->held.owner = self->person;
    self->joined_wall_us = clock_wall_us();
    timer_stop(&self->deadline);

    /* Even the size of what is hidden is not theirs to know. */
    self->feed.is_paused = self->session && self->session->is_hidden;
    self->feed.is_driving = self->person == stream->turns.driver.id;
    self->feed.curtain = stream_curtain_for(stream, viewer_person(self));
    self->feed.screen = self->feed.curtain ? box_at(0, 0, 640, 400) : stream_screen(stream);
    rfb_write_server_init(delivery_message(&self->feed.delivery), self->feed.screen.x2,
                          self->feed.screen.y2, FEED_NAME);
    broadcast_add(&stream->broadcast, &self->feed);
    announce(self, "viewer_joined", text_field("address", self->peer.address));
}

static void leave(struct viewer *self, const char *reason)
{
    if (self->state == VIEWER_CLOSED)
        return;
    bool was_watching = self->state == VIEWER_WATCHING;
    self->state = VIEWER_CLOSED;
    if (was_watching) {
        viewer_input_release(self);
        broadcast_remove(&self->stream->broadcast, &self->feed);
        delivery_clear(&self->feed.delivery);
        announce(self, "viewer_left", text_field("reason", reason));
        self->stream->last_used_us = clock_now_us();
        turns_on_leave(self);
    }
    if (self->is_admitted)
        release_admission(self);
    timer_stop(&self->deadline);
    timer_stop(&self->socket_poll);
    TAILQ_REMOVE(&self->stream->viewers, self, entry);
}

void viewer_close(struct viewer *self, enum close_code code, const char *reason)
{
    if (self->state == VIEWER_CLOSED)
        return;
    if (self->state == VIEWER_WATCHING)
        viewer_input_withdraw(self);
    leave(self, reason);
    self->transport->close(self->transport, code, reason);
}

void viewer_free(struct viewer *self)
{
    leave(self, "it hung up");
    self->stream->clipboard.incoming -= self->parser.text.length;
    rfb_parser_destroy(&self->parser);

    feed_destroy(&self->feed);
    free(self);
}

struct person viewer_person(const struct viewer *self)
{
    return (struct person){self->person, self->link, self->session != NULL};
}

static void check_password(struct viewer *self)
{
    struct admission admission =
        admit_by_password(self->stream, self->handshake.challenge, self->handshake.store);
    const char *refusal = admission.verdict == ADMITTED ? NULL : verdict_text(admission.verdict);
    rfb_handshake_judge(&self->handshake, refusal, delivery_message(&self->feed.delivery));
    if (refusal)
        viewer_close(self, verdict_close_code(admission.verdict), refusal);
    else
        mark_admitted(self, &admission);
}

static void read_handshake(struct viewer *self, struct rfb_input *input)
{
    struct error error;
    switch (rfb_handshake_read(&self->handshake, input, delivery_message(&self->feed.delivery),
                               &error)) {
    case RFB_HANDSHAKE_NOT_YET:
        break;
    case RFB_HANDSHAKE_PASSWORD:
        check_password(self);
        break;
    case RFB_HANDSHAKE_DONE:
        join(self);
        break;
    case RFB_HANDSHAKE_FAILED:
        viewer_close(self, CLOSE_PROTOCOL_ERROR, error.text);
        break;
    }
}

static void take_message(struct viewer *self, const struct rfb_message *message, uint64_t now_us)
{
    const struct rfb_features *features = &self->feed.params.features;
    bool had_extended_clipboard = features->extended_clipboard;
    const struct congestion *congestion = &self->feed.delivery.congestion;
    unsigned pings = congestion->count;
    client_params_on_message(&self->feed.params, message, &self->feed.delivery, now_us);
    if (message->type == RFB_CLIENT_FENCE && congestion->count < pings)
        histogram_add(&self->stream->metrics.round_trips, congestion->last_rtt_us);

    if (delivery_backlog(&self->feed.delivery) > MAX_BACKLOG)
        viewer_close(self, CLOSE_TOO_SLOW, "viewer too slow");
    else if (message->type == RFB_KEY_EVENT || message->type == RFB_POINTER_EVENT)
        viewer_input_take(self, message);
    else if (message->type == RFB_SET_DESKTOP_SIZE)
        viewer_input_resize(self, message->size);
    else if (message->type == RFB_CLIENT_CUT_TEXT)
        clipboard_on_message(self, &message->cut_text);
    else if (features->extended_clipboard && !had_extended_clipboard)
        clipboard_greet(self);
}

static void read_message(struct viewer *self, struct rfb_input *input, uint64_t now_us)
{
    struct rfb_message message;
    struct error error;
    self->parser.keeps_text = clipboard_takes_from(self);
    size_t *incoming = &self->stream->clipboard.incoming;
    *incoming -= self->parser.text.length;
    enum rfb_parser_result result = rfb_parser_read(&self->parser, input, &message, &error);
    *incoming += self->parser.text.length;
    switch (result) {
    case RFB_PARSER_NOT_YET:
        if (*incoming > MAX_INCOMING_TEXT && self->parser.text.length > 0)
            viewer_close(self, CLOSE_TOO_BIG, "too much clipboard text is arriving at once");
        break;
    case RFB_PARSER_MESSAGE:
        take_message(self, &message, now_us);
        *incoming -= self->parser.text.length;
        buffer_destroy(&self->parser.text);
        break;
    case RFB_PARSER_FAILED:
        viewer_close(self, CLOSE_PROTOCOL_ERROR, error.text);
        break;
    }
}

void viewer_receive(struct viewer *self, const uint8_t *bytes, size_t length)
{
    struct rfb_input input = {bytes, length};
    self->received += length;
    uint64_t now_us = clock_now_us();
    while (self->state == VIEWER_GREETING && input.length > 0)
        read_handshake(self, &input);
    while (self->state == VIEWER_WATCHING && input.length > 0)
        read_message(self, &input, now_us);
    if (self->state == VIEWER_CLOSED)
        return;

    if (self->state == VIEWER_WATCHING)
        viewer_input_send(self->stream);
    flush(self);
    viewer_on_drained(self);
}

size_t viewer_take_output(struct viewer *self, uint8_t *out, size_t capacity)
{
    size_t count = delivery_take(&self->feed.delivery, out, capacity);
    meter_add(&self->sent, count, clock_now_us());
    self->stream->metrics.bytes_sent += count;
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

void viewer_on_drained(struct viewer *self)
{
    if (self->state == VIEWER_WATCHING)
        broadcast_serve(&self->stream->broadcast, &self->feed);
}
