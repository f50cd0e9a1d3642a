#include "api/mcp/stdio_peer.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "api/mcp/lines.h"
#include "util/clock.h"

#define READ_SIZE (64 * KIB)
#define MAX_UNREAD_SIZE (16 * MIB)
#define FLOOD_PERIOD_US (10 * SECOND_US)

enum {
    FLOOD_LINES = 100000 /* in one period; a server that writes more would keep a core busy */
};

struct stdio_peer {
    struct child *child; /* NULL once the peer is freed, and only waits for its jobs */
    struct workers *worker;
    struct stdio_listener listener;
    unsigned job_count;
    struct timer check; /* acts on the child's state, outside the child's own callback */

    struct watch readable;
    struct buffer arrived; /* the start of a line */
    bool is_parsing;       /* nothing more is read meanwhile */
    bool has_read_all;
    uint64_t period_start_us;
    size_t lines_in_period;

    struct watch writable;
    struct buffer unsent;
    size_t sent_length; /* of that */
};

/* A job that turns lines into a list of messages, or a message into a line. */
struct conversion {
    struct job job;
    struct stdio_peer *peer;
    struct buffer text;
    json_t *json;
    size_t line_count;
    struct error fault;
};

static void end(struct stdio_peer *self, const char *cause)
{
    bool has_run = self->child->state == CHILD_RUNNING || self->child->state == CHILD_ENDED;
    self->listener.on_end(self->listener.context, cause,
                          has_run ? child_last_words(self->child) : "");
}

static void submit(struct stdio_peer *self, struct conversion conversion)
{
    struct conversion *copy = must_calloc(1, sizeof *copy);
    *copy = conversion;
    copy->peer = self;
    self->job_count++;
    workers_submit(self->worker, &copy->job);
}

static void free_conversion(struct conversion *conversion)
{
    struct stdio_peer *self = conversion->peer;
    buffer_destroy(&conversion->text);
    json_decref(conversion->json);
    free(conversion);
    if (--self->job_count == 0 && !self->child)
        free(self);
}

static void parse(struct job *job, int worker)
{
    (void)worker;
    struct conversion *self = CONTAINER_OF(job, struct conversion, job);
    self->json =
        lines_parse(buffer_text(&self->text), self->text.length, &self->line_count, &self->fault);
}

/* Counts lines, and says whether there have been too many. */
static bool floods(struct stdio_peer *self, size_t line_count)
{
    if (clock_now_us() - self->period_start_us > FLOOD_PERIOD_US) {
        self->period_start_us = clock_now_us();
        self->lines_in_period = 0;
    }
    self->lines_in_period += line_count;
    return self->lines_in_period > FLOOD_LINES;
}

static void on_parsed(struct job *job)
{
    struct conversion *conversion = CONTAINER_OF(job, struct conversion, job);
    struct stdio_peer *self = conversion->peer;
    for (size_t i = 0; self->child && i < json_array_size(conversion->json); i++)
        self->listener.on_message(self->listener.context, json_array_get(conversion->json, i));
    self->is_parsing = false;
    if (self->child && !conversion->json)
        end(self, conversion->fault.text);
    else if (self->child && floods(self, conversion->line_count))
        end(self, "wrote over 100,000 lines in 10 s");
    else if (self->child)
        timer_start(&self->check, 0);
    free_conversion(conversion);
}

/* Hands the thread what has arrived up to `length`, which is the end of a line. */
static void start_parsing(struct stdio_peer *self, size_t length)
{
    struct buffer lines = self->arrived;
    self->arrived = (struct buffer){0};
    buffer_put(&self->arrived, lines.data + length, lines.length - length);
    lines.length = length;
    self->is_parsing = true;
    watch_stop(&self->readable);
    submit(self, (struct conversion){.job = {.run = parse, .done = on_parsed}, .text = lines});
}

static void on_readable(void *context)
{
    struct stdio_peer *self = context;
    bool has_ended = self->child->state == CHILD_ENDED;
    uint8_t *bytes = buffer_reserve(&self->arrived, READ_SIZE);
    ssize_t count = read(self->child->pipes[STDOUT_FILENO], bytes, READ_SIZE);
    if (count < 0 && !has_ended && (errno == EAGAIN || errno == EINTR))
        return;
    if (count <= 0) {
        self->has_read_all = true;
        watch_stop(&self->readable);
        if (!has_ended) /* it can answer nothing more */
            kill(-self->child->pid, SIGKILL);
        timer_start(&self->check, 0);
        return;
    }
    self->arrived.length += (size_t)count;
    const uint8_t *last = memrchr(bytes, '\n', (size_t)count);
    if (last)
        start_parsing(self, (size_t)(last + 1 - self->arrived.data));
    else if (self->arrived.length > LINES_MAX_LENGTH)
        end(self, "sent a message of over 16 MiB");
    else if (has_ended)
        timer_start(&self->check, 0);
}

static void flush(void *context)
{
    struct stdio_peer *self = context;
    if (self->child->state != CHILD_RUNNING || self->unsent.length == 0) {
        watch_stop(&self->writable);
        return;
    }
    int fd = self->child->pipes[STDIN_FILENO];
    size_t left = self->unsent.length - self->sent_length;
    ssize_t count = write(fd, self->unsent.data + self->sent_length, left);
    bool is_broken = count < 0 && errno != EAGAIN && errno != EINTR;
    self->sent_length += (size_t)MAX(count, 0);
    if (is_broken) /* it can be asked nothing more */
        kill(-self->child->pid, SIGKILL);
    if (is_broken || self->sent_length == self->unsent.length) {
        buffer_destroy(&self->unsent);
        self->sent_length = 0;
        watch_stop(&self->writable);
    } else if (!self->writable.loop) {
        watch_start(&self->writable, self->check.loop, fd, flush, self);
        watch_set_events(&self->writable, EPOLLOUT);
    }
}

static void write_line(struct job *job, int worker)
{
    (void)worker;
    struct conversion *self = CONTAINER_OF(job, struct conversion, job);
    lines_put(&self->text, self->json);
    json_decref(self->json);
    self->json = NULL;
}

static void on_written(struct job *job)
{
    struct conversion *conversion = CONTAINER_OF(job, struct conversion, job);
    struct stdio_peer *self = conversion->peer;
    if (self->child && self->unsent.length > MAX_UNREAD_SIZE) {
        end(self, "does not read its input");
    } else if (self->child) {
        buffer_put(&self->unsent, conversion->text.data, conversion->text.length);
        flush(self);
    }
    free_conversion(conversion);
}

void stdio_peer_send(struct stdio_peer *self, json_t *message)
{
    submit(self,
           (struct conversion){.job = {.run = write_line, .done = on_written}, .json = message});
}

/* A child that has ended is heard out first, since its last answer may still be in the pipe. */
static void check(void *context)
{
    struct stdio_peer *self = context;
    struct child *child = self->child;
    if (child->state == CHILD_NOT_STARTED) {
        end(self, child->failure.text);
    } else if (child->state == CHILD_RUNNING) {
        if (!self->readable.loop && !self->is_parsing && !self->has_read_all)
            watch_start(&self->readable, self->check.loop, child->pipes[STDOUT_FILENO], on_readable,
                        self);
        flush(self);
    } else if (child->state == CHILD_ENDED && self->has_read_all) {
        struct error cause;
        process_describe_exit(child->status, &cause);
        end(self, cause.text);
    } else if (child->state == CHILD_ENDED && !self->is_parsing) {
        on_readable(self);
    }
}

static void on_child_change(void *context)
{
    struct stdio_peer *self = context;
    if (self->child->state == CHILD_ENDED) /* at once, before the group's id can be reused */
        kill(-self->child->pid, SIGKILL);
    timer_start(&self->check, 0);
}

struct stdio_peer *stdio_peer_start(struct children *children, struct workers *worker,
                                    const char *command, struct stdio_listener listener)
{
    struct stdio_peer *self = must_calloc(1, sizeof *self);
    *self = (struct stdio_peer){.worker = worker, .listener = listener};
    timer_init(&self->check, children->loop, check, self);
    struct child_order order = {
        .fate = PROCESS_IS_KILLED, .wants_pipe = {true, true, true}, .keeps_last_words = true};
    string_list_add(&order.arguments, "sh");
    string_list_add(&order.arguments, "-c");
    string_list_add(&order.arguments, "%s", command);
    self->child = child_start(children, order, (struct callback){on_child_change, self});
    return self;
}

void stdio_peer_free(struct stdio_peer *self)
{
    if (self->child->state == CHILD_STARTING || self->child->state == CHILD_RUNNING)
        kill(-self->child->pid, SIGKILL);
    timer_stop(&self->check);
    watch_stop(&self->readable);
    watch_stop(&self->writable);
    child_free(self->child);
    self->child = NULL;
    buffer_destroy(&self->arrived);
    buffer_destroy(&self->unsent);
    if (self->job_count == 0)
        free(self);
}
