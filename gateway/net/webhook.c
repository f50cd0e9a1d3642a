#include "net/webhook.h"

#include <inttypes.h>
#include <string.h>

#include "access/secret.h"
#include "api/core/describe.h"
#include "net/client.h"
#include "util/clock.h"
#include "util/log.h"
#include "util/workers.h"

#define FIRST_RETRY_US (500 * MILLISECOND_US) /* and each is twice the one before */
#define SHUTDOWN_TIMEOUT_US SECOND_US

enum {
    MAX_TRIES = 5,
    TIMEOUT_S = 5,
};

struct webhook {
    struct loop *loop;
    const struct events *events;
    struct url url;
    char *secret;
    struct timer wake;
    struct timer retry;
    uint64_t next_seq;
    int tries;

    struct workers worker;
    struct job job;
    char *body; /* NULL unless the job is under way. What follows is the job's until it is done */
    int status;
    struct error error;
};

/* Writes the signature's header. The time is signed too, so that a receiver can refuse a replay. */
static void put_signature(const struct webhook *self, struct buffer *out)
{
    uint64_t now_s = clock_wall_us() / SECOND_US;
    struct buffer message = {0};
    buffer_printf(&message, "%" PRIu64 ".%s", now_s, self->body);
    struct digest digest = digest_signed(self->secret, message.data, message.length);
    buffer_destroy(&message);

    buffer_printf(out, "Porthole-Signature: t=%" PRIu64 ",v1=", now_s);
    digest_put_hex(out, &digest);
    buffer_printf(out, "\r\n");
}

static void post(struct job *job, int worker)
{
    (void)worker;
    struct webhook *self = CONTAINER_OF(job, struct webhook, job);
    struct buffer headers = {0};
    buffer_printf(&headers, "User-Agent: porthole/" PORTHOLE_VERSION "\r\n");
    put_signature(self, &headers);
    struct client_request request = {.peer = "the receiver",
                                     .base = &self->url,
                                     .method = "POST",
                                     .path = "",
                                     .body = self->body,
                                     .headers = buffer_text(&headers),
                                     .timeout_s = TIMEOUT_S};
    self->status = client_send(&request, NULL, &self->error);
    if (self->status)
        error_set(&self->error, "the receiver answered %d", self->status);
    buffer_destroy(&headers);
}

static void post_next(void *context)
{
    struct webhook *self = context;
    if (self->body || timer_is_running(&self->retry) ||
        self->next_seq > events_last_seq(self->events))
        return;
    uint64_t first = events_first_seq(self->events);
    if (self->next_seq < first) {
        log_warning("webhook: %" PRIu64
                    " events were skipped, since the receiver is too far behind",
                    first - self->next_seq);
        self->next_seq = first;
    }
    json_t *event = describe_event(events_get(self->events, self->next_seq));
    self->body = must_have(json_dumps(event, JSON_COMPACT));
    json_decref(event);
    workers_submit(&self->worker, &self->job);
}

static void on_posted(struct job *job)
{
    struct webhook *self = CONTAINER_OF(job, struct webhook, job);
    free(self->body);
    self->body = NULL;
    bool may_pass =
        self->status == 0 || self->status == 408 || self->status == 429 || self->status >= 500;
    if (may_pass && ++self->tries < MAX_TRIES) {
        timer_start(&self->retry, FIRST_RETRY_US << (self->tries - 1));
        return;
    }
    if (self->status / 100 != 2)
        log_warning("webhook: event %" PRIu64 " was not delivered: %s", self->next_seq,
                    self->error.text);
    self->next_seq++;
    self->tries = 0;
    timer_start(&self->wake, 0);
}

struct webhook *webhook_new(struct loop *loop, const struct events *events, const struct url *url,
                            const char *secret, struct error *error)
{
    struct webhook *self = must_calloc(1, sizeof *self);
    *self = (struct webhook){.loop = loop,
                             .events = events,
                             .url = *url,
                             .next_seq = events_last_seq(events) + 1,
                             .job = {.run = post, .done = on_posted}};
    if (!workers_init(&self->worker, loop, 1, error)) {
        free(self);
        return NULL;
    }
    struct buffer path = {0};
    buffer_printf(&path, "%s%s", *url->path == '/' ? "" : "/", url->path);
    self->url.path = buffer_text(&path);
    self->secret = must_have(strdup(secret));
    timer_init(&self->wake, loop, post_next, self);
    timer_init(&self->retry, loop, post_next, self);

    return self;
}

void webhook_wake(struct webhook *self)
{
    timer_start(&self->wake, 0);
}

void webhook_free(struct webhook *self)
{
    if (!self)
        return;
    uint64_t deadline_us = clock_now_us() + SHUTDOWN_TIMEOUT_US;
    while (self->next_seq <= events_last_seq(self->events) && self->tries == 0 &&
           clock_now_us() < deadline_us)
        loop_dispatch(self->loop, 50);

    timer_stop(&self->wake);
    timer_stop(&self->retry);
    if (self->body) {
        workers_abandon(&self->worker);
        return;
    }
    workers_destroy(&self->worker);
    free((char *)self->url.path);
    free(self->secret);
    free(self);
}
