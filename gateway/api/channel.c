#include "api/channel.h"

#include "api/input.h"

void channel_init(struct channel *self, struct api *api, struct transport *transport)
{
    *self = (struct channel){.api = api, .transport = transport};
    TAILQ_INSERT_TAIL(&api->channels, self, entry);
}

void channel_destroy(struct channel *self)
{
    if (self->session)
        session_detach(self->session);
    TAILQ_REMOVE(&self->api->channels, self, entry);
    json_decref(self->welcome);
    json_decref(self->state);
}

void channel_on_closing(struct channel *self)
{
    self->session = NULL;
}

void channel_close(struct channel *self, enum close_code code, const char *reason)
{
    if (self->session)
        session_detach(self->session);
    self->transport->close(self->transport, code, reason);
}

void channel_on_change(struct channel *self)
{
    if (!self->session)
        return;
    const struct stream *stream = self->api->stream;
    bool is_hidden = stream_hides_from(stream, self->session->link);
    json_t *state =
        json_pack("{ss si sb sb}", "type", "state", "viewers", stream->viewer_count, "curtain",
                  is_hidden, "minimised", stream->is_minimised && !is_hidden);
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
    session_attach(self->session, self->transport, ticket);
    self->welcome = json_pack("{ss ss ss ss}", "type", "welcome", "role",
                              role_name(admitted_role(stream, admission.link)), "ticket", ticket,
                              "resume", self->session->resume_token);
    channel_on_change(self);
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
    json_t *message = self->session ? NULL : api_parse_object(bytes, length, &error);
    if (message && api_check(message, hello_fields, &error)) {
        greet(self, message);
    } else {
        channel_close(self, CLOSE_PROTOCOL_ERROR,
                      "a page sends one message, like {\"key\": \"...\"} or {\"resume\": \"...\"}");
    }
    json_decref(message);
}

char *channel_take_output(struct channel *self)
{
    json_t *message = self->welcome;
    self->welcome = NULL;
    if (!message && self->state && !self->state_is_sent) {
        message = json_incref(self->state);
        self->state_is_sent = true;
    }
    char *text = message ? must_have(json_dumps(message, JSON_COMPACT)) : NULL;
    json_decref(message);
    return text;
}
