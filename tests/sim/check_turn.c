/* Follows the turn, and fails if it changes without a cause or outlasts its time. */
#include "world.h"

/* From docs/takeover.md. */
#define CASUAL_TIMEOUT_US (30 * SECOND_US)
#define HELD_TIMEOUT_US (10 * MINUTE_US)

audience_t turn_audience(const struct known_turn *self)
{
    if (!self->is_private)
        return EVERYONE;
    return (audience_t)(self->driver == NOBODY ? 0 : 1 << self->driver);
}

unsigned turn_excludes(const struct known_turn *self, int person)
{
    return turn_audience(self) >> person & 1 ? 0 : self->epoch;
}

void turn_reset(struct known_turn *self, struct world *world)
{
    *self = (struct known_turn){
        .world = world, .driver = NOBODY, .epoch = self->epoch + 1, .changed = moment_now()};
}

static bool should_be_private(const struct known_turn *self, enum meaning meaning)
{
    const struct known_request *request = &self->world->request;
    if (meaning == MEANS_TAKE_OVER_PRIVATELY || meaning == MEANS_TAKE_OVER_OPENLY)
        return meaning == MEANS_TAKE_OVER_PRIVATELY;
    if (request_is(request, "pending"))
        return request->terms.is_private || self->is_private;
    return self->kind == TURN_HELD ? self->is_private : meaning == MEANS_TAKE_OVER;
}

static void check_taker(struct known_turn *self, const struct wire *wire)
{
    const struct key *key = wire->key;
    CHECK(wire->meaning != MEANS_NOTHING && wire->meaning != MEANS_HAND_BACK,
          "person %d was given a turn that they did not take", wire->person);
    CHECK(key->role == ROLE_CONTROL && key->state != KEY_DEAD &&
              (!key->window || key->window == self->world->host.window),
          "person %d took a turn with a key that does not allow it", wire->person);
    if (self->driver == wire->person)
        return;
    CHECK(self->kind == TURN_AGENT || (self->kind == TURN_CASUAL && wire->meaning != MEANS_INPUT),
          "person %d took someone else's turn", wire->person);
    self->driver = wire->person;
    self->drivers = (audience_t)(1 << wire->person);
    self->has_left = self->has_said_done = false;
}

void turn_on_taken(struct known_turn *self, const struct event *event)
{
    struct world *world = self->world;
    const struct wire *wire = world->reading;
    enum meaning meaning = wire ? wire->meaning : MEANS_NOTHING;
    bool is_asked_for = request_is(&world->request, "pending");
    bool is_private = should_be_private(self, meaning);
    if (wire) {
        check_taker(self, wire);
        self->key = wire->key;
        self->is_pages = wire->is_pages;
    } else {
        CHECK(self->driver != NOBODY && (is_asked_for || !world->host.is_serving),
              "a turn was taken, and neither a person, a request nor a restart is the cause");
    }
    if (is_private && !self->is_private) {
        count(SAW_PRIVATE_TURN);
        self->first_mark = world->marks.last + 1U;
    }
    self->kind = meaning == MEANS_INPUT && !is_asked_for ? TURN_CASUAL : TURN_HELD;
    self->is_private = is_private;
    self->viewer = (unsigned)event_field(event, "viewer")->number;
    self->changed = self->pressed = self->touched = moment_now();
    self->epoch++;
    if (self->kind == TURN_CASUAL)
        count(SAW_CASUAL_TURN);
    if (is_asked_for)
        request_on_taken(world);
}

static uint64_t timeout_us(const struct known_turn *self)
{
    return self->kind == TURN_HELD ? HELD_TIMEOUT_US : CASUAL_TIMEOUT_US;
}

static bool is_true_cause(const struct known_turn *self, const char *cause)
{
    const struct world *world = self->world;
    const struct call *call = world->calling;
    bool is_app = call && strcmp(call->order.token, APP_TOKEN) == 0;
    const struct key *key = self->key ? self->key : &(struct key){0};
    const struct {
        const char *name;
        bool holds;
    } causes[] = {
        {"handed_back", self->has_said_done},
        {"declined", self->has_said_done},
        {"driver_left", self->kind == TURN_CASUAL && self->has_left},
        {"no_input", at_most_since_us(self->pressed) >= timeout_us(self)},
        {"released", is_app && call_is(call, "POST", "/control/release")},
        {"cancelled", is_app && call_is(call, "DELETE", "/control/requests/")},
        {"viewer_removed", call_is(call, "DELETE", "/viewers/")},
        {"link_revoked", key->state == KEY_DEAD},
        /* Only a signed key is read by the wall clock, as it comes in. */
        {"link_expired", key->kind == KEY_SIGNED
                             ? key_may_have_expired(key)
                             : key->ends_us && timeline_now_us() >= key->ends_us},
        {"stream_ended", stream_may_end(world)},
        {"stream_switched", key->window != 0},
        {"display_lost", world->backend.is_being_lost},
        {"restart", !world->host.is_serving && self->driver == NOBODY},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(causes); i++)
        if (strcmp(causes[i].name, cause) == 0)
            return causes[i].holds;
    return false;
}

void turn_on_ended(struct known_turn *self, const char *cause, bool keeps_curtain)
{
    CHECK(self->kind != TURN_AGENT && is_true_cause(self, cause),
          "the turn has ended by %s, which has not happened", cause);
    bool is_broken_off = !strstr("handed_back released display_lost", cause);
    CHECK(keeps_curtain == (self->keeps_curtain && self->is_private && is_broken_off),
          "after %s the curtain is wrongly %s", cause, keeps_curtain ? "kept" : "lifted");
    if (strcmp(cause, "no_input") == 0)
        count(SAW_TURN_TIMEOUT);
    turn_reset(self, self->world);
    if (keeps_curtain) {
        count(SAW_KEPT_CURTAIN);
        self->kind = TURN_HELD;
        self->is_private = self->keeps_curtain = true;
    }
}

void turn_on_packet(struct known_turn *self, const struct wire *wire)
{
    if (wire->person != self->driver || wire->meaning == MEANS_NOTHING)
        return;
    self->touched = moment_now();
    self->has_said_done |= wire->meaning == MEANS_HAND_BACK;
}

void turn_on_press(struct known_turn *self, int person)
{
    if (person == self->driver)
        self->pressed = moment_now();
}

/* A stock viewer is known only by its link, so whoever shares that may carry a dropped turn on. */
static void check_successor(struct known_turn *self, const struct wire *wire)
{
    CHECK(wire->key == self->key && self->driver != NOBODY &&
              (wire->person == self->driver || (!wire->is_pages && !self->is_pages)),
          "person %d has been handed the turn of person %d", wire->person, self->driver);
    trace("person %d carries the turn on", wire->person);
    count(SAW_SUCCESSION);
    self->driver = wire->person;
    self->drivers |= (audience_t)(1 << wire->person);
    for (unsigned mark = self->first_mark; self->is_private && mark <= self->world->marks.last;
         mark++)
        marks_show(&self->world->marks, mark, turn_audience(self));
    self->changed = moment_now();
    self->epoch++;
}

void turn_check(struct known_turn *self)
{
    struct turn_report report = turns_report(&self->world->host.gateway.turns);
    CHECK(report.turn == self->kind && report.is_private == self->is_private,
          "the turn is of kind %d and %s, but should be of kind %d and %s", report.turn,
          report.is_private ? "private" : "open", self->kind,
          self->is_private ? "private" : "open");
    if (report.viewer && report.viewer != self->viewer)
        check_successor(self, wires_find_viewer(self->world, report.viewer));
    self->viewer = report.viewer;
    CHECK(self->driver == NOBODY || at_least_since_us(self->touched) < timeout_us(self) + SECOND_US,
          "the turn has outlasted its time");
}
