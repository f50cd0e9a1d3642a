/* Fails unless every request for a person has exactly one outcome, and has it in time. */
#include "world.h"

bool request_is(const struct known_request *self, const char *state)
{
    return self->state && strcmp(self->state, state) == 0;
}

static bool is_open(const struct known_request *self)
{
    return request_is(self, "pending") || request_is(self, "active");
}

static uint64_t timeout_us(const struct known_request *self)
{
    return (uint64_t)self->terms.timeout_s * SECOND_US;
}

void request_on_made(struct world *world, const struct event *event)
{
    struct known_request *self = &world->request;
    CHECK(!is_open(self), "request %s has had no outcome, and there is another", self->id);
    snprintf(self->id, sizeof self->id, "%s", event_field(event, "request")->text);
    self->terms = self->ordered;
    self->state = "pending";
    self->made = moment_now();
    /* A turn that is as the request wants it takes the request up without an event. */
    if (world->turn.kind == TURN_HELD && (world->turn.is_private || !self->terms.is_private))
        request_on_taken(world);
}

void request_on_taken(struct world *world)
{
    world->request.state = "active";
    world->turn.keeps_curtain = world->request.terms.keeps_curtain;
    world->turn.touched = moment_now();
}

void request_on_ended(struct known_request *self, const struct event *event)
{
    static const char *const outcomes[] = {"done", "declined", "timed_out", "cancelled"};
    const char *id = event_field(event, "request")->text;
    CHECK(is_open(self) && strcmp(id, self->id) == 0, "request %s has had a second outcome", id);
    CHECK(strcmp(event_field(event, "cause")->text, "unanswered") != 0 ||
              at_most_since_us(self->made) >= timeout_us(self),
          "request %s has timed out early", id);
    bool was_taken = request_is(self, "active");
    for (unsigned i = 0; i < ARRAY_LENGTH(outcomes); i++) {
        if (strcmp(outcomes[i], event_field(event, "state")->text) == 0) {
            self->state = outcomes[i];
            count(SAW_REQUEST_DONE + i);
        }
    }
    CHECK(!is_open(self) && (was_taken || !request_is(self, "done")),
          "request %s has ended in a state that it cannot have", id);
}

void request_check_answer(const struct call *call)
{
    const struct known_request *self = &call->world->request;
    if (strcmp(call->api.id, self->id) != 0 || call->api.status == 403)
        return;
    const char *state = json_string_value(json_object_get(call->api.answer, "state"));
    CHECK(request_is(self, state ? state : "lost"), "request %s is %s, but the API says %s",
          self->id, self->state, state ? state : "that there is none");
}

void request_check(const struct world *world)
{
    const struct known_request *self = &world->request;
    CHECK(!request_is(self, "pending") ||
              at_least_since_us(self->made) < timeout_us(self) + SECOND_US,
          "request %s has outlasted its timeout", self->id);
    CHECK(!request_is(self, "active") || world->turn.driver != NOBODY,
          "the turn of request %s has ended, and it has had no outcome", self->id);
}
