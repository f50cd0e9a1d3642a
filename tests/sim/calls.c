#include "world.h"

#define LONGEST_WORK_US MINUTE_US /* on top of the wait that a call asks for */

bool call_is(const struct call *self, const char *method, const char *path)
{
    return self && strcmp(self->order.method, method) == 0 &&
           strncmp(self->order.path, path, strlen(path)) == 0;
}

void call_free(struct call *self)
{
    task_stop(&self->end);
    TAILQ_REMOVE(&self->world->calls, self, entry);
    api_end(&self->api);
    free(self);
}

static void hang_up(void *context)
{
    struct call *self = context;
    if (!self->is_answered) {
        trace("%s %s is abandoned", self->order.method, self->order.path);
        count(SAW_ABANDONED);
    }
    call_free(self);
}

static void on_answer(struct api_call *api)
{
    struct call *self = CONTAINER_OF(api, struct call, api);
    CHECK(!self->is_answered, "%s %s was answered twice", self->order.method, self->order.path);
    self->is_answered = true;
    count(SAW_CALL);
    answers_check(self);
    if (self->order.on_answer)
        self->order.on_answer(self);
    task_start(&self->end, dice_duration_us(100, SECOND_US));
}

static void run(struct call *self)
{
    struct order *order = &self->order;
    char text[sizeof order->query + 20];
    snprintf(text, sizeof text, "Bearer %s", order->token);
    if (!api_begin(&self->world->host.gateway.api, &self->api, order->method, order->path, text))
        return;
    snprintf(text, sizeof text, order->wait_s ? "%s&wait=%d" : "%s", order->query, order->wait_s);
    for (char *rest = text; rest;)
        api_add_parameter(&self->api, strsep(&rest, "&"));
    self->api.on_answer = on_answer;
    api_run(&self->api, (const uint8_t *)order->body, strlen(order->body));
}

void call_make(struct world *world, struct order order)
{
    if (!world->host.is_serving)
        return;
    trace("%s: %s %s %s%s", order.token, order.method, order.path, order.query, order.body);
    struct call *self = must_calloc(1, sizeof *self);
    *self = (struct call){world, order, .made_us = timeline_now_us(), .made = moment_now()};
    task_init(&self->end, IN_SANDBOX, hang_up, self);
    TAILQ_INSERT_TAIL(&world->calls, self, entry);

    const struct call *outer = world->calling;
    world->calling = self;
    run(self);
    world->calling = outer;
    if (self->api.status)
        on_answer(&self->api);
    else if (!world->is_calm && dice_one_in(8))
        task_start(&self->end, dice_duration_us(50, 5 * SECOND_US));
}

void calls_check_waiting(const struct world *world)
{
    const struct call *call;
    TAILQ_FOREACH (call, &world->calls, entry)
        CHECK(call->is_answered || at_least_since_us(call->made) <
                                       (uint64_t)call->order.wait_s * SECOND_US + LONGEST_WORK_US,
              "%s %s has had no answer", call->order.method, call->order.path);
}
