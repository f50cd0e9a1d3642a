#include "browser/devtools.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/clock.h"

#define READ_SIZE (128 * KIB)
#define SMALL_MESSAGE_SIZE (32 * KIB) /* it takes well under a millisecond to parse */
#define MAX_MESSAGE_SIZE (8 * MIB)
#define MAX_OUTPUT_SIZE (16 * MIB) /* a browser that leaves this much unread has hung */

struct parse_job {
    struct job job;
    struct devtools *devtools; /* NULL once that has closed */
    struct buffer text;
    json_t *message;
};

json_t *json_at(const json_t *value, const char *path)
{
    char key[64];
    json_t *found = NULL;
    for (size_t length; *path; path += length + (path[length] == '.'), value = found) {
        length = strcspn(path, ".");
        snprintf(key, sizeof key, "%.*s", (int)length, path);
        found = json_object_get(value, key);
    }
    return found;
}

const char *json_text_at(const json_t *value, const char *path)
{
    const char *text = json_string_value(json_at(value, path));
    return text ? text : "";
}

double json_number_at(const json_t *value, const char *path)
{
    return json_number_value(json_at(value, path));
}

void reply_clear(struct reply *self)
{
    if (self->state == REPLY_AWAITED)
        LIST_REMOVE(self, entry);
    json_decref(self->result);
    *self = (struct reply){0};
}

static void finish_reply(struct reply *reply, json_t *result)
{
    LIST_REMOVE(reply, entry);
    reply->state = REPLY_DONE;
    reply->result = json_incref(result);
    callback_run(
        (struct callback){reply->devtools->listener.on_reply, reply->devtools->listener.context});
}

/* The reply that awaits a message, by the message's start; or NULL. */
static struct reply *find_reply(const struct devtools *self, const char *text)
{
    static const char start[] = "{\"id\":";
    json_int_t id =
        strncmp(text, start, strlen(start)) == 0 ? strtoll(text + strlen(start), NULL, 10) : 0;
    struct reply *reply;
    LIST_FOREACH (reply, &self->awaited, entry)
        if (reply->id == id)
            break;
    return reply;
}

static bool is_wanted(const struct devtools *self, const char *text)
{
    static const char start[] = "{\"method\":\"";
    if (strncmp(text, start, strlen(start)) != 0)
        return find_reply(self, text) != NULL;
    char method[64];
    text += strlen(start);
    snprintf(method, sizeof method, "%.*s", (int)strcspn(text, "\""), text);
    return self->listener.wants_event(method);
}

static long escaped_unit(const char *text)
{
    char digits[5] = "";
    if (strnlen(text, 6) < 6 || strncmp(text, "\\u", 2) != 0)
        return -1;
    return strtol(memcpy(digits, text + 2, 4), NULL, 16);
}

/* Parses a message. jansson would refuse all of it for a lone surrogate or a zero in a page's text.
 */
static json_t *parse(char *text)
{
    for (char *next = text; (next = strchr(next, '\\')) && next[1]; next += 2) {
        long unit = escaped_unit(next);
        if (unit >> 10 == 0xd800 >> 10 && escaped_unit(next + 6) >> 10 == 0xdc00 >> 10)
            next += 6;
        else if (unit == 0 || unit >> 11 == 0xd800 >> 11)
            mempcpy(next + 2, "fffd", 4);
    }
    return json_loads(text, 0, NULL);
}

/* Hands a message on, and takes it. It is NULL if `text` could not be parsed. */
static void deliver(struct devtools *self, const char *text, json_t *message)
{
    struct reply *reply = find_reply(self, text);
    if (reply)
        finish_reply(reply, json_object_get(message, "result"));
    else if (json_object_get(message, "method"))
        self->listener.on_event(self->listener.context, json_text_at(message, "sessionId"),
                                json_text_at(message, "method"),
                                json_object_get(message, "params"));
    json_decref(message);
}

static void parse_on_thread(struct job *job, int worker)
{
    (void)worker;
    struct parse_job *self = CONTAINER_OF(job, struct parse_job, job);
    self->message = parse(buffer_text(&self->text));
}

static loop_callback on_readable;
static void take_messages(struct devtools *self);

static void on_parsed(struct job *job)
{
    struct parse_job *parsed = CONTAINER_OF(job, struct parse_job, job);
    struct devtools *self = parsed->devtools;
    if (self) {
        self->parsing = NULL;
        watch_start(&self->readable, self->loop, self->input_fd, on_readable, self);
        deliver(self, buffer_text(&parsed->text), parsed->message);
        take_messages(self);
    } else {
        json_decref(parsed->message);
    }
    buffer_destroy(&parsed->text);
    free(parsed);
}

/* Later messages wait for a large one, so that all keep their order. */
static void take_message(struct devtools *self, char *text, size_t length)
{
    if (!is_wanted(self, text))
        return;
    if (length <= SMALL_MESSAGE_SIZE) {
        deliver(self, text, parse(text));
        return;
    }
    self->parsing = must_calloc(1, sizeof *self->parsing);
    *self->parsing =
        (struct parse_job){{.run = parse_on_thread, .done = on_parsed}, .devtools = self};
    buffer_put(&self->parsing->text, text, length);
    watch_stop(&self->readable);
    workers_submit(self->worker, &self->parsing->job);
}

static void take_messages(struct devtools *self)
{
    struct buffer *input = &self->input;
    size_t start = 0;
    while (!self->parsing && self->scanned < input->length) {
        const uint8_t *end = memchr(input->data + self->scanned, 0, input->length - self->scanned);
        self->scanned = end ? (size_t)(end - input->data) + 1 : input->length;
        if (!end)
            break;
        if (!self->is_discarding)
            take_message(self, (char *)input->data + start, self->scanned - 1 - start);
        self->is_discarding = false;
        start = self->scanned;
    }
    if (!self->parsing && (self->is_discarding || input->length - start > MAX_MESSAGE_SIZE)) {
        if (!self->is_discarding)
            deliver(self, buffer_text(input) + start, NULL);
        self->is_discarding = true;
        start = input->length;
    }
    if (start == 0)
        return;
    memmove(input->data, input->data + start, input->length - start);
    input->length -= start;
    self->scanned -= start;
    if (input->length == 0 && input->capacity > 2 * READ_SIZE)
        buffer_destroy(input);
}

static void on_broken(struct devtools *self)
{
    devtools_close(self);
    self->listener.on_closed(self->listener.context);
}

static void on_readable(void *context)
{
    struct devtools *self = context;
    uint8_t bytes[READ_SIZE];
    ssize_t count = read(self->input_fd, bytes, sizeof bytes);
    if (count < 0 && errno == EAGAIN)
        return;
    if (count <= 0) {
        on_broken(self);
        return;
    }
    if (self->is_websocket)
        websocket_read(&self->frames, bytes, (size_t)count, &self->input);
    else
        buffer_put(&self->input, bytes, (size_t)count);
    take_messages(self);
}

static void on_writable(void *context)
{
    struct devtools *self = context;
    struct buffer *output = &self->output;
    ssize_t count = write(self->output_fd, output->data, output->length);
    if ((count < 0 && errno != EAGAIN) || output->length > MAX_OUTPUT_SIZE) {
        on_broken(self);
        return;
    }
    output->length -= (size_t)MAX(count, 0);
    memmove(output->data, output->data + MAX(count, 0), output->length);
    if (output->length > 0)
        return;
    buffer_destroy(output);
    watch_stop(&self->writable);
}

void devtools_init(struct devtools *self, struct loop *loop, struct workers *worker,
                   struct devtools_listener listener)
{
    *self = (struct devtools){.loop = loop, .worker = worker, .listener = listener};
}

void devtools_open(struct devtools *self, int input_fd, int output_fd, bool is_websocket)
{
    self->is_open = true;
    self->is_websocket = is_websocket;
    self->input_fd = input_fd;
    self->output_fd = output_fd;
    watch_start(&self->readable, self->loop, input_fd, on_readable, self);
}

void devtools_close(struct devtools *self)
{
    if (!self->is_open)
        return;
    watch_stop(&self->readable);
    watch_stop(&self->writable);
    close(self->input_fd);
    close(self->output_fd);
    buffer_destroy(&self->input);
    buffer_destroy(&self->output);
    if (self->parsing)
        self->parsing->devtools = NULL;
    while (!LIST_EMPTY(&self->awaited))
        finish_reply(LIST_FIRST(&self->awaited), NULL);
    devtools_init(self, self->loop, self->worker, self->listener);
}

/* It is written from the loop's next turn, so a caller never finds the connection closed under it.
 */
void devtools_call(struct devtools *self, const char *session, const char *method, json_t *params,
                   struct reply *reply)
{
    json_t *message = json_pack("{sI ss so* ss*}", "id", ++self->last_id, "method", method,
                                "params", params, "sessionId", *session ? session : NULL);
    if (reply) {
        reply_clear(reply);
        *reply = (struct reply){.state = REPLY_AWAITED,
                                .sent_us = clock_now_us(),
                                .devtools = self,
                                .id = self->last_id};
        snprintf(reply->session, sizeof reply->session, "%s", session);
        LIST_INSERT_HEAD(&self->awaited, reply, entry);
    }
    char *text = self->is_open && self->output.length <= MAX_OUTPUT_SIZE
                     ? json_dumps(message, JSON_COMPACT)
                     : NULL;
    json_decref(message);
    if (!text) {
        if (reply)
            finish_reply(reply, NULL);
        return;
    }
    if (self->is_websocket)
        websocket_put_head(&self->output, strlen(text));
    buffer_put(&self->output, text, strlen(text) + !self->is_websocket);
    free(text);
    if (self->writable.loop)
        return;
    watch_start(&self->writable, self->loop, self->output_fd, on_writable, self);
    watch_set_events(&self->writable, EPOLLOUT);
}

void devtools_end_session(struct devtools *self, const char *session)
{
    for (struct reply *reply = LIST_FIRST(&self->awaited), *next; reply; reply = next) {
        next = LIST_NEXT(reply, entry);
        if (strcmp(reply->session, session) == 0)
            finish_reply(reply, NULL);
    }
}
