#include "net/answers.h"

#include "net/http.h"
#include "net/listener.h"
#include "util/clock.h"

#define EVENT_OPENING "data: "
#define MAX_SENT_BYTES (64 * MIB)
#define STALL_US (2 * SECOND_US) /* without reading, while others wait for the room */
#define CHECK_INTERVAL_US (100 * MILLISECOND_US)
#define SMALL_JSON_SIZE (32 * KIB) /* it takes well under a millisecond to write */

enum {
    ITEM_SIZE = 16 /* roughly, of a key or a number */
};

struct answer {
    struct answers *owner;
    struct connection *connection; /* NULL once it has gone */
    int status;
    const char *content_type;
    struct buffer headers;
    struct blob *body; /* NULL until it is sent */
    size_t unread;     /* about how much of it, at the last check */
    uint64_t moved_us; /* when that was last seen to change */
    LIST_ENTRY(answer) entry;

    struct job job; /* turns the first into the second */
    json_t *json;
    bool has_exact_numbers;
    bool is_event;
    struct buffer bytes;
};

/* The size of JSON that is not written yet is unknown, so it may be all the room that is left. */
static void update_room(struct answers *self)
{
    bool is_over_limit = self->sent_bytes > MAX_SENT_BYTES;
    api_set_backed_up(self->api, is_over_limit || self->unwritten_count > 0);
    if (!is_over_limit)
        timer_stop(&self->check);
    else if (!timer_is_running(&self->check))
        timer_start(&self->check, CHECK_INTERVAL_US);
}

static void drop_stalled(void *context)
{
    struct answers *self = context;
    uint64_t now_us = clock_now_us();
    struct answer *answer;
    LIST_FOREACH (answer, &self->sent, entry) {
        struct connection *connection = answer->connection;
        size_t unread =
            connection->unsent_size + socket_unacknowledged(lws_get_socket_fd(connection->wsi));
        if (unread != answer->unread)
            answer->moved_us = now_us;
        else if (now_us - answer->moved_us > STALL_US)
            connection_drop(connection);
        answer->unread = unread;
    }
    update_room(self);
}

void answers_init(struct answers *self, struct api *api)
{
    *self = (struct answers){.api = api};
    timer_init(&self->check, api->parts.loop, drop_stalled, self);
}

void answers_destroy(struct answers *self)
{
    while (self->unwritten_count > 0)
        loop_dispatch(self->api->parts.loop, -1);
}

/* About how many bytes the JSON takes when written. Stops counting once that is past `limit`. */
/* NOLINTNEXTLINE(misc-no-recursion): our own answers are a few levels deep. */
static size_t measure(json_t *json, size_t limit)
{
    size_t size = ITEM_SIZE + json_string_length(json);
    for (size_t i = 0; i < json_array_size(json) && size <= limit; i++)
        size += measure(json_array_get(json, i), limit - size);
    for (void *entry = json_object_iter(json); entry && size <= limit;
         entry = json_object_iter_next(json, entry))
        size += measure(json_object_iter_value(entry), limit - size) + ITEM_SIZE;
    return size;
}

static int put_text(const char *text, size_t length, void *out)
{
    buffer_put(out, text, length);
    return 0;
}

static void write_json(struct job *job, int worker)
{
    (void)worker;
    struct answer *self = CONTAINER_OF(job, struct answer, job);
    buffer_printf(&self->bytes, "%s", self->is_event ? EVENT_OPENING : "");
    json_dump_callback(self->json, put_text, &self->bytes,
                       JSON_COMPACT | (self->has_exact_numbers ? 0 : JSON_REAL_PRECISION(10)));
    buffer_printf(&self->bytes, "%s", self->is_event ? "\n\n" : "\n");
    json_decref(self->json);
}

static void send_bytes(struct answer *self)
{
    self->moved_us = clock_now_us();
    self->body = blob_from_buffer(&self->bytes);
    blob_count_in(self->body, &self->owner->sent_bytes);
    LIST_INSERT_HEAD(&self->owner->sent, self, entry);
    http_write(self->connection,
               &(struct http_response){
                   self->status, self->content_type, buffer_text(&self->headers), self->body->data,
                   self->body->length, .body_stays = true, .has_begun = self->is_event});
}

static void destroy(struct answer *self)
{
    blob_unref(self->body);
    buffer_destroy(&self->headers);
    buffer_destroy(&self->bytes);
    free(self);
}

static void on_written(struct job *job)
{
    struct answer *self = CONTAINER_OF(job, struct answer, job);
    struct answers *owner = self->owner;
    owner->unwritten_count--;
    if (self->connection)
        send_bytes(self);
    else
        destroy(self);
    update_room(owner);
}

void answer_begin_events(struct connection *connection)
{
    http_write_head(connection, &(struct http_response){
                                    .status = 200,
                                    .headers = "Content-Type: text/event-stream\r\nCache-Control: "
                                               "no-store\r\nX-Accel-Buffering: no\r\n"});
}

void answer_offer_event(struct connection *connection, json_t *event)
{
    struct answer written = {.json = event, .has_exact_numbers = true, .is_event = true};
    write_json(&written.job, 0);
    http_offer_part(connection, written.bytes.data, written.bytes.length);
    buffer_destroy(&written.bytes);
}

struct answer *answer_send(struct answers *owner, struct connection *connection,
                           struct api_call *call, bool is_event)
{
    struct answer *self = must_calloc(1, sizeof *self);
    *self = (struct answer){.owner = owner,
                            .connection = connection,
                            .status = call->status,
                            .content_type = call->answer ? "application/json" : call->file_type,
                            .job = {.run = write_json, .done = on_written},
                            .json = call->answer,
                            .has_exact_numbers = call->has_exact_numbers,
                            .is_event = is_event};
    call->answer = NULL;
    buffer_printf(&self->headers, "Cache-Control: no-store\r\n%s", call->header);
    if (call->file) {
        self->bytes = *call->file;
        *call->file = (struct buffer){0};
    }

    if (self->json && measure(self->json, SMALL_JSON_SIZE) > SMALL_JSON_SIZE) {
        http_promise_response(connection);
        owner->unwritten_count++;
        workers_submit(owner->api->parts.text_worker, &self->job);
    } else {
        if (self->json)
            write_json(&self->job, 0);
        send_bytes(self);
    }
    update_room(owner);
    return self;
}

void answer_free(struct answer *self)
{
    if (!self)
        return;
    self->connection = NULL;
    if (!self->body)
        return;
    struct answers *owner = self->owner;
    LIST_REMOVE(self, entry);
    destroy(self);
    update_room(owner);
}
