#include "api/channel.h"

#include <string.h>

#include "api/core/fields.h"
#include "api/page_state.h"

#define STATE_DELAY_US (50 * MILLISECOND_US) /* many arrivals are one change, not a thousand */

static void on_dismissed(struct session_socket *socket, enum close_code code, const char *reason)
{
    struct channel *self = CONTAINER_OF(socket, struct channel, socket);
    self->session = NULL;
    self->transport->close(self->transport, code, reason);
}

void channel_init(struct channel *self, struct channels *owner, struct transport *transport)
{
    *self = (struct channel){.owner = owner, .transport = transport, .socket = {on_dismissed}};
    TAILQ_INSERT_TAIL(&owner->all, self, entry);
}

void channel_destroy(struct channel *self)
{
    if (self->session)
        session_detach(self->session);
    TAILQ_REMOVE(&self->owner->all, self, entry);
    json_decref(self->welcome);
    json_decref(self->stats);
    json_decref(self->state);
}

bool channel_is_admitted(const struct channel *self)
{
    return self->session != NULL;
}

void channel_close(struct channel *self, enum close_code code, const char *reason)
{
    if (self->session)
        session_detach(self->session);
    on_dismissed(&self->socket, code, reason);
}

/* Sends the page its state, if that has changed. */
static void update_state(struct channel *self)
{
    if (!self->session)
        return;
    json_t *state = page_state_describe(self->owner->parts, session_person(self->session));
    if (json_equal(state, self->state)) {
        json_decref(state);
        return;
    }
    json_decref(self->state);
    self->state = state;
    self->state_is_sent = false;
    self->transport->flush(self->transport);
}

static void update_all(void *context)
{
    struct channels *self = context;
    struct channel *channel;
    TAILQ_FOREACH (channel, &self->all, entry)
        update_state(channel);
}

void channels_init(struct channels *self, const struct api_parts *parts)
{
    self->parts = parts;
    TAILQ_INIT(&self->all);
    timer_init(&self->state_delay, parts->loop, update_all, self);
}

void channels_destroy(struct channels *self)
{
    timer_stop(&self->state_delay);
}

void channels_on_change(struct channels *self)
{
    if (!TAILQ_EMPTY(&self->all) && !timer_is_running(&self->state_delay))
        timer_start(&self->state_delay, STATE_DELAY_US);
}

static json_t *describe_progress(struct session_progress progress)
{
    if (!progress.connection)
        return json_null();
    return json_pack("{sI sI}", "connection", (json_int_t)progress.connection, "received",
                     (json_int_t)progress.received);
}

static void greet(struct channel *self, const json_t *hello)
{
    const struct api_parts *parts = self->owner->parts;
    struct credentials credentials = {
        .key = json_string_value(json_object_get(hello, "key")),
        .resume_token = json_string_value(json_object_get(hello, "resume")),
    };
    struct admission admission = admit_page(
        parts->access, stream_admit(parts->stream, &credentials), credentials.resume_token);
    if (admission.verdict != ADMITTED) {
        channel_close(self, verdict_close_code(admission.verdict), verdict_text(admission.verdict));
        return;
    }

    char ticket[SECRET_LENGTH + 1];
    self->session = admission.session;
    session_attach(self->session, &self->socket, ticket);
    bool has_files = parts->files && self->session->files_token[0];
    self->welcome = json_pack("{ss sb ss ss ss sI so ss*}", "type", "welcome", "may_paste",
                              parts->situation->gateway.clipboard & CLIPBOARD_IN, "role",
                              role_name(admitted_role(admission.link, parts->situation)), "ticket",
                              ticket, "resume", self->session->resume_token, "connection",
                              (json_int_t)self->session->connection, "previous",
                              describe_progress(self->session->previous), "files_token",
                              has_files ? self->session->files_token : NULL);
    update_state(self);
}

static void send_stats(struct channel *self, const json_t *message)
{
    (void)message;
    const struct viewer *viewer = viewer_of_session(self->session);
    struct viewer_stats stats = viewer ? viewer_stats(viewer) : (struct viewer_stats){0};
    json_decref(self->stats);
    self->stats = json_pack("{ss sI sI}", "type", "stats", "frames", (json_int_t)stats.frames,
                            "bytes_per_s", (json_int_t)stats.bytes_per_s);
    self->transport->flush(self->transport);
}

static void set_visibility(struct channel *self, const json_t *message)
{
    stream_set_hidden(self->session, json_is_true(json_object_get(message, "hidden")));
}

static void take_over(struct channel *self, const json_t *message)
{
    const json_t *is_private = json_object_get(message, "private");
    enum privacy privacy = json_is_true(is_private)    ? PRIVACY_ON
                           : json_is_false(is_private) ? PRIVACY_OFF
                                                       : PRIVACY_UNSAID;
    turns_take_over(self->owner->parts->turns, session_person(self->session), privacy);
}

static void carry_on(struct channel *self, const json_t *message)
{
    (void)message;
    turns_carry_on(self->owner->parts->turns, session_person(self->session));
}

static void end_turn(struct channel *self, const json_t *message, enum turn_ending ending)
{
    uint64_t after = (uint64_t)json_number_value(json_object_get(message, "after"));
    stream_end_turn(self->owner->parts->stream, self->session->person, ending, after);
}

static void hand_back(struct channel *self, const json_t *message)
{
    end_turn(self, message, TURN_DONE);
}

static void decline(struct channel *self, const json_t *message)
{
    end_turn(self, message, TURN_DECLINED);
}

/*
 * What a page may say once it is admitted. A message that has no row, or lacks
 * its right, is ignored.
 */
static const struct {
    const char *type;
    rights_t needs;
    void (*handle)(struct channel *self, const json_t *message);
} messages[] = {
    /* clang-format off */
    {"stats",      RIGHT_CONNECT,       send_stats},
    {"visibility", RIGHT_CONNECT,       set_visibility},
    {"take_over",  RIGHT_TAKE_TURN,     take_over},
    {"carry_on",   RIGHT_CARRY_ON_TURN, carry_on},
    {"done",       RIGHT_TAKE_TURN,     hand_back},
    {"decline",    RIGHT_TAKE_TURN,     decline},
    /* clang-format on */
};

/* The fields of all those messages. */
static const struct api_field message_fields[] = {
    {"type", API_TEXT, .required = true, .max = 20},
    {"hidden", .type = API_BOOLEAN},
    {"private", .type = API_BOOLEAN},
    {"after", API_INTEGER, .max = API_MAX_WHOLE},
    {0},
};

static void take_message(struct channel *self, json_t *message)
{
    const char *type = json_string_value(json_object_get(message, "type"));
    rights_t granted =
        rights_of(person_as_caller(session_person(self->session)), self->owner->parts->situation);
    for (size_t i = 0; i < ARRAY_LENGTH(messages); i++)
        if (strcmp(type, messages[i].type) == 0 && rights_allow(granted, messages[i].needs))
            messages[i].handle(self, message);
    update_state(self);
}

void channel_receive(struct channel *self, const uint8_t *bytes, size_t length)
{
    static const struct api_field hello_fields[] = {
        {"key", API_TEXT, .max = CHANNEL_MAX_MESSAGE},
        {"resume", API_TEXT, .max = CHANNEL_MAX_MESSAGE},
        {0},
    };

    /* Not the parser's own words, which would quote the key. */
    struct error error;
    json_t *message = api_parse_object(bytes, length, &error);
    if (!message || !api_check(message, self->session ? message_fields : hello_fields, &error))
        channel_close(self, CLOSE_PROTOCOL_ERROR,
                      "a page first sends {\"key\": \"...\"} or {\"resume\": \"...\"}, and then "
                      "{\"type\": \"...\"}");
    else if (self->session)
        take_message(self, message);
    else
        greet(self, message);
    json_decref(message);
}

char *channel_take_output(struct channel *self)
{
    json_t **first = self->welcome ? &self->welcome : &self->stats;
    json_t *message = *first;
    *first = NULL;
    if (!message && self->state && !self->state_is_sent) {
        message = json_incref(self->state);
        self->state_is_sent = true;
    }
    char *text = message ? must_have(json_dumps(message, JSON_COMPACT)) : NULL;
    json_decref(message);
    return text;
}
