#include "api/api.h"

#include <string.h>

#define DISPLAY_TIMEOUT_US (5 * SECOND_US) /* for an answer that a handler needs from X */
#define PARSE_TIMEOUT_US (30 * SECOND_US)  /* a large body waits for those before it */

static struct api *api_of(const struct api_call *call)
{
    return CONTAINER_OF(call->held, struct api, held);
}

static void stop_holding(struct api_call *call)
{
    timer_stop(&call->deadline);
    if (!call->is_held)
        return;
    call->is_held = false;
    TAILQ_REMOVE(&call->held->all, call, entry);
    call->held->count--;
    call->held->last_used_us = clock_now_us();
}

/* Whether there is room for the call's answer. If not, the call waits. */
static bool has_room_to_answer(struct api_call *call)
{
    const struct api *self = api_of(call);
    if (!call->route->is_large || !self->is_backed_up)
        return true;
    call->was_held_back = true;
    return self->is_finishing &&
           api_fail(call, 429, "too_many_waiting",
                    "too many answers are waiting to be read, and the gateway is stopping");
}

/*
 * Checks the rights, runs the handler, and redacts its answer. Every run comes through here, so a
 * call that waits is refused once it loses a right.
 */
static void run_handler(struct api_call *call)
{
    const struct api_route *route = call->route;
    bool has_rights =
        call->has_acted ||
        require_rights(call, route->needs | api_rights_of_fields(call->input, route->fields));
    if (has_rights && has_room_to_answer(call))
        route->handle(call);
    else if (call->status == 423 && route->on_locked)
        route->on_locked(call);
    api_redact(call->answer, route->answer_fields, api_rights(call));
}

static bool read_input(struct api_call *call, struct error *error)
{
    if (api_takes_query(call->route)) {
        api_convert_query(call->input, call->route->fields);
    } else if (json_object_size(call->input) > 0) {
        return error_set(error, "'%.80s' is in the query, but a %s takes its fields in a JSON body",
                         json_object_iter_key(json_object_iter(call->input)), call->route->method);
    } else {
        json_decref(call->input);
        call->input = body_take_object(call->body, error);
    }
    return call->input && api_check(call->input, call->route->fields, error);
}

static void start_time(struct api_call *call)
{
    double wait_s = api_number(call, "wait");
    call->may_wait = wait_s > 0;
    api_set_timeout(call, call->may_wait ? (uint64_t)(wait_s * SECOND_US) : DISPLAY_TIMEOUT_US);
    call->has_input = true;
}

/* Checks the input once the body is parsed, and starts the call's time. Returns whether it did. */
static bool take_input(struct api_call *call)
{
    if (call->body && !body_is_parsed(call->body)) {
        if (call->is_overdue)
            api_fail(call, 429, "too_many_waiting",
                     "too many large bodies are waiting, or the gateway is stopping");
        return false;
    }
    struct error error;
    if (!read_input(call, &error))
        return api_fail(call, 400, "bad_request", "%s", error.text);
    start_time(call);
    return true;
}

static void drop_body(struct api_call *call)
{
    if (call->body)
        body_free(call->body);
    call->body = NULL;
}

/* Frees what an answered call no longer needs, since its answer may take long to leave. */
static void finish(struct api_call *call)
{
    stop_holding(call);
    json_decref(call->input);
    call->input = NULL;
    drop_body(call);
}

static void advance(struct api_call *call)
{
    if (call->has_input || take_input(call))
        run_handler(call);
    if (call->work || call->has_acted)
        drop_body(call);
}

static void run_again(struct api_call *call)
{
    advance(call);
    if (!call->status)
        return;
    finish(call);
    call->on_answer(call);
}

/* A call that was held back has not had its time, and gets more. */
static void stop_waiting(void *context)
{
    struct api_call *call = context;
    call->is_overdue = !call->may_wait && !call->was_held_back;
    call->may_wait = call->was_held_back = false;
    if (!call->is_overdue)
        timer_start(&call->deadline, DISPLAY_TIMEOUT_US);
    run_again(call);
}

static void on_wake(void *context)
{
    struct api *self = context;
    for (struct api_call *call = TAILQ_FIRST(&self->held.all), *next; call; call = next) {
        next = TAILQ_NEXT(call, entry);
        run_again(call);
    }
    channels_on_change(&self->channels);
}

void api_wake(struct api *self)
{
    if (!timer_is_running(&self->wake))
        timer_start(&self->wake, 0);
}

void api_on_turn(struct api *self)
{
    metrics_follow_rights(&self->metrics, &self->parts);
    api_wake(self);
}

static void on_body_parsed(void *context)
{
    api_wake(context);
}

void api_init(struct api *self, struct api_settings settings, struct api_parts parts)
{
    *self = (struct api){.settings = settings, .parts = parts, .held.last_used_us = clock_now_us()};
    self->parts.metrics = &self->metrics;
    TAILQ_INIT(&self->held.all);
    bodies_init(&self->bodies, parts.text_worker, (struct callback){on_body_parsed, self});
    channels_init(&self->channels, &self->parts);
    timer_init(&self->wake, parts.loop, on_wake, self);
}

void api_set_backed_up(struct api *self, bool is_backed_up)
{
    if (self->is_backed_up && !is_backed_up)
        api_wake(self);
    self->is_backed_up = is_backed_up;
}

void api_finish(struct api *self)
{
    self->is_finishing = true;
    while (!TAILQ_EMPTY(&self->held.all))
        stop_waiting(TAILQ_FIRST(&self->held.all));
}

void api_destroy(struct api *self)
{
    timer_stop(&self->wake);
    channels_destroy(&self->channels);
}

void api_set_public_url(struct api *self, struct url url)
{
    self->parts.public_url = url;
}

uint64_t api_idle_us(const struct api *self)
{
    return self->held.count > 0 ? 0 : clock_now_us() - self->held.last_used_us;
}

static bool check_token(struct api_call *call, const char *authorization)
{
    static const char scheme[] = "Bearer ";
    bool has_token = strncasecmp(authorization, scheme, strlen(scheme)) == 0;
    const char *token = has_token ? authorization + strlen(scheme) : "";
    call->caller.kind = access_find_token(call->parts->access, token + strspn(token, " "));
    if (call->caller.kind != CALLER_NOBODY)
        return true;

    if (has_token && admission_note_wrong_key(call->parts->access) == TOO_MANY_TRIES) {
        api_add_header(call, "Retry-After: 1");
        return api_fail(call, 429, "too_many_tries",
                        "the token is wrong, and too many wrong ones have been tried");
    }
    api_add_header(call, "WWW-Authenticate: Bearer");
    return api_fail(call, 401, "unauthorized", "%s; a viewer's key does not open the API",
                    has_token ? "the token is wrong"
                              : "send the API's token, as 'Authorization: Bearer TOKEN'");
}

static void init_call(struct api *self, struct api_call *call)
{
    *call = (struct api_call){.parts = &self->parts, .held = &self->held, .input = json_object()};
}

static bool route_call(struct api *self, struct api_call *call, const char *method,
                       const char *path)
{
    if (!api_find_route(call, method, path))
        return false;
    if (!call->route->is_monitoring)
        self->held.last_used_us = clock_now_us();
    /* A token that can never do this is refused before its body is read. */
    rights_t needs = call->route->needs;
    return rights_check(call->caller, self->parts.situation, needs) != DENIED_BY_ROLE ||
           require_rights(call, needs);
}

bool api_begin(struct api *self, struct api_call *call, const char *method, const char *path,
               const char *authorization)
{
    init_call(self, call);
    return check_token(call, authorization) && route_call(self, call, method, path);
}

bool api_begin_at(struct api *self, struct api_call *call, const struct api_route *route,
                  const char *authorization)
{
    init_call(self, call);
    call->route = route;
    if (!check_token(call, authorization))
        return false;
    self->held.last_used_us = clock_now_us();
    return true;
}

bool api_begin_for_page(struct api *self, struct api_call *call, const char *method,
                        const char *path, const char *files_token)
{
    init_call(self, call);
    call->caller = access_find_files_token(self->parts.access, files_token);
    if (call->caller.kind != CALLER_NOBODY)
        return route_call(self, call, method, path);
    if (*files_token)
        admission_note_wrong_key(self->parts.access);
    return api_fail(call, 401, "unauthorized",
                    "this needs the token that a link for files gives its page; the API's routes "
                    "are under " API_PREFIX);
}

bool api_begin_for_replay(struct api *self, struct api_call *call, const char *name,
                          const char *key)
{
    init_call(self, call);
    const struct link *link = links_find_key(access_replay_links(self->parts.access), key);
    if (!link && *key)
        admission_note_wrong_key(self->parts.access);
    if (!link)
        return api_fail(
            call, 401, "unauthorized",
            "this needs the key of a link to a recording, as X-Auth-Token; the link may "
            "have expired, or have been revoked");
    call->caller.kind = CALLER_REPLAYER;
    snprintf(call->link, sizeof call->link, "%.*s", LINK_ID_LENGTH, link->id);
    if (strcmp(name, "/" VIDEO_NAME) != 0 && strcmp(name, "/" TIMELINE_NAME) != 0)
        return api_fail(call, 404, "route_not_found",
                        "a recording has " VIDEO_NAME " and " TIMELINE_NAME);
    char path[API_ID_SIZE + sizeof "/recordings//" TIMELINE_NAME];
    snprintf(path, sizeof path, "/recordings/%s%s", link->terms.recording, name);
    return route_call(self, call, "GET", path);
}

void api_add_parameter(struct api_call *call, const char *pair)
{
    size_t length = strcspn(pair, "=");
    if (length == 0)
        return;
    char *name = must_have(strndup(pair, length));
    json_object_set_new_nocheck(call->input, name,
                                json_string_nocheck(pair + length + (pair[length] == '=')));
    free(name);
}

bool api_refuse_body(struct api_call *call)
{
    drop_body(call);
    return api_fail(call, 413, "body_too_large", "the body is over the limit of %zu bytes",
                    api_max_body(call->route));
}

static bool extend_body(struct api_call *call, const uint8_t *bytes, size_t length)
{
    if (!call->body)
        call->body = body_new(&api_of(call)->bodies);
    if (body_length(call->body) + length > api_max_body(call->route))
        return api_refuse_body(call);
    body_add(call->body, bytes, length);
    return true;
}

bool api_add_to_body(struct api_call *call, const uint8_t *bytes, size_t length)
{
    if (!extend_body(call, bytes, length))
        return false;
    if (!bodies_are_full(&api_of(call)->bodies))
        return true;
    drop_body(call);
    return api_fail(call, 413, "body_too_large",
                    "too many large bodies are arriving at once; send them one after another");
}

void api_run(struct api_call *call, const uint8_t *body, size_t length)
{
    if (!extend_body(call, body, length))
        return;
    if (api_takes_query(call->route))
        drop_body(call);
    else
        body_parse(call->body);
    timer_init(&call->deadline, call->parts->loop, stop_waiting, call);
    api_set_timeout(call, PARSE_TIMEOUT_US);
    advance(call);
    if (call->status || !require_room_to_wait(call)) {
        finish(call);
        return;
    }
    call->is_held = true;
    call->held->count++;
    TAILQ_INSERT_TAIL(&call->held->all, call, entry);
}

static void wake_owner(struct api_call *call)
{
    api_wake(api_of(call));
}

static void read_first_piece(struct api_call *call)
{
    if (call->download->left > 0)
        download_read(call->download);
}

void api_begin_inner(struct api *self, struct api_call *call, struct caller caller,
                     const char *method, const char *path, json_t *input)
{
    init_call(self, call);
    json_object_update_new(call->input, input);
    call->caller = caller;
    call->on_answer = wake_owner;
    call->on_download = read_first_piece;
    timer_init(&call->deadline, self->parts.loop, stop_waiting, call);
    if (!route_call(self, call, method, path))
        return;
    struct error error;
    if (api_check(call->input, call->route->fields, &error))
        start_time(call);
    else
        api_fail(call, 400, "bad_request", "%s", error.text);
}

/* Does for an inner call's file what a connection does for any other's. */
static void move_file(struct api_call *call)
{
    struct upload *upload = call->upload;
    if (upload && !upload->has_all) {
        buffer_put(&upload->arrived, call->content, call->stated_size);
        upload->has_all = true;
        upload_advance(upload);
    }
    const struct download *download = call->download;
    if (!download || download->task.is_busy)
        return;
    if (download->task.failure)
        api_fail(call, 500, "read_failed", "cannot read the file: %s",
                 strerror(download->task.failure));
    else
        api_answer(call, call->download_status, NULL);
}

bool api_advance_inner(struct api_call *call)
{
    if (!call->status)
        run_handler(call);
    if (!call->status)
        move_file(call);
    if (call->status)
        finish(call);
    return call->status != 0;
}

void api_break_off(struct api_call *call, const char *cause)
{
    api_fail(call, 400, "bad_request", "%s", cause);
    finish(call);
    call->on_answer(call);
}

void api_end(struct api_call *call)
{
    finish(call);
    if (call->work)
        call->free_work(call->work);
    json_decref(call->answer);
    *call = (struct api_call){0};
}
