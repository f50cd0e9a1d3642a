#include "api/channel.h"

#include "stream/viewer_input.h"

static void on_dismissed(struct session_socket *socket, enum close_code code, const char *reason)
{
    struct channel *self = CONTAINER_OF(socket, struct channel, socket);
    self->session = NULL;
    self->transport->close(self->transport, code, reason);
}

void channel_init(struct channel *self, struct api *api, struct transport *transport)
{
    *self = (struct channel){.api = api, .transport = transport, .socket = {on_dismissed}};
    TAILQ_INSERT_TAIL(&api->channels, self, entry);
}

void channel_destroy(struct channel *self)
{
    if (self->session)
        session_detach(self->session);
    TAILQ_REMOVE(&self->api->channels, self, entry);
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

/* A link that is bound to another window learns nothing of what happens on this one. */
static json_t *describe_control(struct stream *stream, struct person person, enum curtain curtain)
{
    struct turns *turns = &stream->turns;
    const struct link *link = turns->driver.link;
    if (curtain == CURTAIN_OTHER_WINDOW)
        return json_null();
    const char *driver = !turns->driver.id               ? "agent"
                         : turns->driver.id == person.id ? "you"
                                                         : "other";
    return json_pack("{ss ss? sb so sb so}", "driver", driver, "turn",
                     turn_name(turns->control.turn), "private", turns->control.is_private, "label",
                     api_string(link ? link->terms.label : NULL), "away",
                     turns->driver.id && !turns_find_driver(stream), "request",
                     describe_request(requests_open(&turns->requests)));
}

static const char *find_title(const struct stream *stream)
{
    const struct window *window =
        stream->window && stream->display->is_open
            ? window_tree_find_open(stream->display->windows.tree(&stream->display->windows),
                                    stream->window)
            : NULL;
    return window ? window->title : NULL;
}

static json_t *describe_state(struct stream *stream, struct person person)
{
    enum curtain curtain = stream_curtain_for(stream, person);
    return json_pack(
        "{ss si sb sb so sb so}", "type", "state", "viewers", stream->viewer_count, "curtain",
        curtain != CURTAIN_NONE, "minimised", stream->is_minimised && !curtain, "title",
        api_string(curtain ? NULL : find_title(stream)), "resizable",
        viewer_input_may_resize(stream), "control", describe_control(stream, person, curtain));
}

static void send_stats(struct channel *self)
{
    const struct viewer *viewer = self->session->viewer;
    json_decref(self->stats);
    self->stats =
        json_pack("{ss sI sI}", "type", "stats", "frames",
                  (json_int_t)(viewer ? viewer->feed.delivery.frames_sent : 0), "bytes_per_s",
                  (json_int_t)(viewer ? meter_rate(&viewer->sent, clock_now_us()) : 0));
    self->transport->flush(self->transport);
}

void channel_on_change(struct channel *self)
{
    if (!self->session)
        return;
    json_t *state = describe_state(self->api->stream, session_person(self->session));
    if (json_equal(state, self->state)) {
        json_decref(state);
        return;
    }
    json_decref(self->state);
    self->state = state;
    self->state_is_sent = false;
    self->transport->flush(self->transport);
}

static void greet(struct channel *self, const json_t *hello)
{
    struct stream *stream = self->api->stream;
    struct credentials credentials = {
        .key = json_string_value(json_object_get(hello, "key")),
        .resume_token = json_string_value(json_object_get(hello, "resume")),
    };
    struct admission admission = admit(stream, &credentials);
    if (admission.verdict == ADMITTED && !admission.session)
        admission.session = sessions_add(&stream->sessions, admission.link);
    if (admission.verdict == ADMITTED && !admission.session)
        admission.verdict = NO_ROOM;
    if (admission.verdict != ADMITTED) {
        channel_close(self, verdict_close_code(admission.verdict), verdict_text(admission.verdict));
        return;
    }

    char ticket[SECRET_LENGTH + 1];
    self->session = admission.session;
    session_attach(self->session, &self->socket, ticket);
    self->welcome = json_pack("{ss sb ss ss ss}", "type", "welcome", "may_paste",
                              stream->settings.clipboard & CLIPBOARD_IN, "role",
                              role_name(admitted_role(stream, admission.link)), "ticket", ticket,
                              "resume", self->session->resume_token);
    channel_on_change(self);
}

static void obey(struct channel *self, const json_t *message)
{
    struct stream *stream = self->api->stream;
    struct person person = session_person(self->session);
    const char *type = json_string_value(json_object_get(message, "type"));
    const json_t *privacy = json_object_get(message, "private");
    uint64_t after = (uint64_t)json_number_value(json_object_get(message, "after"));
    if (strcmp(type, "stats") == 0)
        send_stats(self);
    else if (strcmp(type, "visibility") == 0)
        session_set_hidden(self->session, json_is_true(json_object_get(message, "hidden")));
    if (admitted_role(stream, person.link) != ROLE_CONTROL || stream_curtain_for(stream, person))
        return;

    if (strcmp(type, "take_over") == 0)
        turns_take_over(stream, person,
                        json_is_true(privacy)    ? PRIVACY_ON
                        : json_is_false(privacy) ? PRIVACY_OFF
                                                 : PRIVACY_UNSAID);
    else if (strcmp(type, "done") == 0)
        turns_end(stream, person, TURN_DONE, after);
    else if (strcmp(type, "decline") == 0)
        turns_end(stream, person, TURN_DECLINED, after);
    channel_on_change(self);
}

void channel_receive(struct channel *self, const uint8_t *bytes, size_t length)
{
    static const struct api_field hello_fields[] = {
        {"key", API_TEXT, .max = CHANNEL_MAX_MESSAGE},
        {"resume", API_TEXT, .max = CHANNEL_MAX_MESSAGE},
        {0},
    };
    static const struct api_field order_fields[] = {
        {"type", API_TEXT, .required = true, .max = 20},
        {"hidden", .type = API_BOOLEAN},
        {"private", .type = API_BOOLEAN},
        {"after", API_INTEGER, .max = API_MAX_WHOLE},
        {0},
    };
    /* Not the parser's own words, which would quote the key. */
    struct error error;
    json_t *message = api_parse_object(bytes, length, &error);
    if (!message || !api_check(message, self->session ? order_fields : hello_fields, &error))
        channel_close(self, CLOSE_PROTOCOL_ERROR,
                      "a page first sends {\"key\": \"...\"} or {\"resume\": \"...\"}, and then "
                      "{\"type\": \"...\"}");
    else if (self->session)
        obey(self, message);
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
