#include "api/api.h"

#include <string.h>

#include "api/channel.h"

#define DISPLAY_TIMEOUT_US (5 * SECOND_US)   /* for an answer that a handler needs from X */
#define STATE_DELAY_US (50 * MILLISECOND_US) /* a crowd arriving is one change, not a thousand */

static void let_go(struct api_call *call)
{
    timer_stop(&call->deadline);
    if (!call->is_held)
        return;
    call->is_held = false;
    TAILQ_REMOVE(&call->api->held.all, call, entry);
    call->api->held.count--;
    call->stream->last_used_us = clock_now_us();
}

/* Every run of a handler comes through here, so a call that waits is refused once it loses a right.
 */
static void run_handler(struct api_call *call)
{
    const struct api_route *route = call->route;
    if (call->has_acted ||
        require_rights(call, route->needs | api_rights_of_fields(call->input, route->fields)))
        route->handle(call);
    else if (call->status == 423 && route->on_locked)
        route->on_locked(call);
    api_redact(call->answer, route->answer_fields,
               rights_of(call->caller, stream_situation(call->stream)));
}

static void run_again(struct api_call *call)
{
    run_handler(call);
    if (!call->status)
        return;
    let_go(call);
    call->on_answer(call);
}

static void stop_waiting(void *context)
{
    struct api_call *call = context;
    call->is_overdue = !call->may_wait;
    call->may_wait = false;
    if (!call->is_overdue)
        timer_start(&call->deadline, DISPLAY_TIMEOUT_US);
    run_again(call);
}

static void tell_pages(void *context)
{
    struct api *self = context;
    struct channel *channel;
    TAILQ_FOREACH (channel, &self->channels, entry)
        channel_on_change(channel);
}

static void on_news(void *context)
{
    struct api *self = context;
    for (struct api_call *call = TAILQ_FIRST(&self->held.all), *next; call; call = next) {
        next = TAILQ_NEXT(call, entry);
        run_again(call);
    }
    if (!TAILQ_EMPTY(&self->channels) && !timer_is_running(&self->state_delay))
        timer_start(&self->state_delay, STATE_DELAY_US);
}

void api_init(struct api *self, struct stream *stream, const char *token, const char *agent_token)
{
    *self = (struct api){.stream = stream, .token = digest_of(token)};
    if (agent_token[0])
        self->agent_token = digest_of(agent_token);
    TAILQ_INIT(&self->held.all);
    TAILQ_INIT(&self->channels);
    timer_init(&self->news, stream->loop, on_news, self);
    timer_init(&self->state_delay, stream->loop, tell_pages, self);
    stream->events.on_news = &self->news;
}

void api_finish(struct api *self)
{
    while (!TAILQ_EMPTY(&self->held.all))
        stop_waiting(TAILQ_FIRST(&self->held.all));
    self->stream->events.on_news = NULL;
    timer_stop(&self->news);
    timer_stop(&self->state_delay);
}

static bool check_token(struct api_call *call, const char *authorization)
{
    static const char scheme[] = "Bearer ";
    bool has_token = strncasecmp(authorization, scheme, strlen(scheme)) == 0;
    const char *token = has_token ? authorization + strlen(scheme) : "";
    struct digest digest = digest_of(token + strspn(token, " "));
    if (digest_equal(&digest, &call->api->token))
        call->caller.kind = CALLER_APP;
    if (digest_equal(&digest, &call->api->agent_token))
        call->caller.kind = CALLER_AGENT;
    if (call->caller.kind != CALLER_NOBODY)
        return true;

    if (has_token && admission_note_wrong_key(call->stream) == TOO_MANY_TRIES) {
        snprintf(call->header, sizeof call->header, "Retry-After: 1\r\n");
        return api_fail(call, 429, "too_many_tries",
                        "the token is wrong, and too many wrong ones have been tried");
    }
    snprintf(call->header, sizeof call->header, "WWW-Authenticate: Bearer\r\n");
    return api_fail(call, 401, "unauthorized", "%s; a viewer's key does not open the API",
                    has_token ? "the token is wrong"
                              : "send the API's token, as 'Authorization: Bearer TOKEN'");
}

bool api_begin(struct api *self, struct api_call *call, const char *method, const char *path,
               const char *authorization)
{
    *call = (struct api_call){
        .api = self, .held = &self->held, .stream = self->stream, .input = json_object()};
    if (!check_token(call, authorization))
        return false;
    self->stream->last_used_us = clock_now_us();
    if (!api_find_route(call, method, path))
        return false;
    /* A token that can never do this is refused before its body is read. */
    rights_t needs = call->route->needs;
    return rights_check(call->caller, stream_situation(call->stream), needs) != DENIED_BY_ROLE ||
           require_rights(call, needs);
}

void api_add_parameter(struct api_call *call, const char *pair)
{
    size_t length = strcspn(pair, "=");
    if (length > 0)
        json_object_setn_new_nocheck(call->input, pair, length,
                                     api_string(pair + length + (pair[length] == '=')));
}

static bool read_input(struct api_call *call, const uint8_t *body, size_t length,
                       struct error *error)
{
    if (strcmp(call->route->method, "GET") == 0) {
        api_convert_query(call->input, call->route->fields);
    } else if (json_object_size(call->input) > 0) {
        return error_set(error, "'%.80s' is in the query, but a %s takes its fields in a JSON body",
                         json_object_iter_key(json_object_iter(call->input)), call->route->method);
    } else {
        json_decref(call->input);
        call->input = api_parse_object(body, length, error);
    }
    return call->input && api_check(call->input, call->route->fields, error);
}

void api_run(struct api_call *call, const uint8_t *body, size_t length)
{
    struct api *self = call->api;
    struct error error;
    if (!read_input(call, body, length, &error)) {
        api_fail(call, 400, "bad_request", "%s", error.text);
        return;
    }
    double wait_s = api_number(call, "wait");
    call->may_wait = wait_s > 0;
    timer_init(&call->deadline, self->stream->loop, stop_waiting, call);
    timer_start(&call->deadline,
                call->may_wait ? (uint64_t)(wait_s * SECOND_US) : DISPLAY_TIMEOUT_US);
    run_handler(call);
    if (call->status || !require_room_to_wait(call)) {
        let_go(call);
        return;
    }
    call->is_held = true;
    self->held.count++;
    TAILQ_INSERT_TAIL(&self->held.all, call, entry);
}

void api_end(struct api_call *call)
{
    let_go(call);
    if (call->work)
        call->free_work(call->work);
    json_decref(call->input);
    json_decref(call->answer);
    *call = (struct api_call){0};
}

void api_put_link_url(const struct api *self, const struct link *link, struct buffer *out)
{
    url_put_folder(out, self->public_url);
    const struct stream *stream = self->stream;
    if (stream->rules.require_auth || link != stream->links.standing[ROLE_CONTROL]) {
        buffer_printf(out, "#key=");
        url_put_escaped(out, link->key);
    }
}
