/* What people do, in bursts with rests between, and what happens to their connections. */
#include <inttypes.h>

#include "world.h"

enum {
    LEFT_BUTTON = 1
};

static void let_go(void *actor)
{
    struct rfb_client *rfb = &((struct person_at_screen *)actor)->rfb;
    if (rfb->wire->held_key == LEFT_BUTTON)
        rfb_client_pointer(rfb, 0);
    else if (rfb->wire->held_key)
        rfb_client_key(rfb, rfb->wire->held_key, false);
    rfb->wire->held_key = 0;
}

static void hold(struct person_at_screen *self, uint32_t key)
{
    let_go(self);
    trace("person %d presses %u", self->number, key);
    self->rfb.wire->held_key = key;
    if (key == LEFT_BUTTON)
        rfb_client_pointer(&self->rfb, 1);
    else
        rfb_client_key(&self->rfb, key, true);
}

static void hold_something(void *actor)
{
    static const char keys[] = {'a', 'b', 'd', 'e', LEFT_BUTTON, KEY_COPY, KEY_RETITLE, KEY_CLEAR};
    hold(actor, dice_one_in(30) ? KEY_MINIMISE : (uint32_t)keys[dice_between(0, sizeof keys - 1)]);
}

static void type(void *actor)
{
    for (int left = dice_between(1, 3); left > 0; left--)
        hold_something(actor);
    let_go(actor);
}

static void hover(void *actor)
{
    let_go(actor);
    rfb_client_pointer(&((struct person_at_screen *)actor)->rfb, 0);
}

static void paste(void *actor)
{
    struct person_at_screen *self = actor;
    char text[MARK_TEXT_SIZE];
    mark_as_text(marks_add(&self->world->marks, 0), text);
    trace("person %d pastes %s", self->number, text);
    rfb_client_paste(&self->rfb, text);
}

static void resize(void *actor)
{
    int width = dice_between(1, 200);
    rfb_client_resize(&((struct person_at_screen *)actor)->rfb, width, dice_between(1, 150));
}

static void take_over(void *actor)
{
    if (dice_one_in(5))
        person_say(actor, MEANS_TAKE_OVER_OPENLY, "{\"type\":\"take_over\",\"private\":false}");
    else if (dice_one_in(3))
        person_say(actor, MEANS_TAKE_OVER_PRIVATELY, "{\"type\":\"take_over\",\"private\":true}");
    else
        person_say(actor, MEANS_TAKE_OVER, "{\"type\":\"take_over\"}");
}

static void hand_back(void *actor)
{
    struct person_at_screen *self = actor;
    person_say(self, MEANS_HAND_BACK, "{\"type\":\"%s\",\"after\":%" PRIu64 "}",
               dice_one_in(4) ? "decline" : "done", self->rfb.sent);
}

/* Sends the form off, which takes the secrets off the screen, and hands back at once. */
static void finish(void *actor)
{
    hold(actor, KEY_CLEAR);
    let_go(actor);
    hand_back(actor);
}

static void switch_tab(void *actor)
{
    struct person_at_screen *self = actor;
    self->is_hidden = self->is_page && !self->is_hidden;
    person_say(self, MEANS_NOTHING, "{\"type\":\"visibility\",\"hidden\":%s}",
               self->is_hidden ? "true" : "false");
}

static void drop(void *actor)
{
    struct person_at_screen *self = actor;
    trace("the connection of person %d drops", self->number);
    count(SAW_DROP);
    person_disconnect(self);
}

/* A new tab has the browser's secret, and no token. */
static void close_tab(void *actor)
{
    struct person_at_screen *self = actor;
    drop(self);
    self->resume_token[SECRET_LENGTH] = '\0';
}

static void stall(void *actor)
{
    struct person_at_screen *self = actor;
    uint64_t duration_us = dice_duration_us(200 * MILLISECOND_US, 50 * SECOND_US);
    trace("the connection of person %d stalls for %" PRIu64 " us", self->number, duration_us);
    count(SAW_STALL);
    wire_stall(self->rfb.wire, duration_us);
    if (self->channel && dice_one_in(2))
        wire_stall(self->channel, duration_us);
}

static void go_half_open(void *actor)
{
    struct person_at_screen *self = actor;
    trace("the connection of person %d goes half open", self->number);
    count(SAW_HALF_OPEN);
    wire_cut(self->rfb.wire);
    if (self->channel)
        wire_cut(self->channel);
    person_disconnect(self);
}

/* Connects as before, or as a newcomer with another key and perhaps another viewer. */
static void come(struct person_at_screen *self)
{
    struct world *world = self->world;
    struct key *key = self->key;
    if (world->is_calm)
        key = &world->keys.all[world->keys.count - 1];
    else if (!key || dice_one_in(key->state == KEY_GOOD && !key_has_expired(key) ? 6 : 2))
        key = keys_choose(&world->keys);
    if (key != self->key) {
        self->key = key;
        self->is_page = !dice_one_in(3);
        self->resume_token[0] = '\0';
    }
    person_connect(self);
}

static void act(void *context)
{
    static const struct choice while_watching[] = {
        {40, type},  {4, hold_something}, {4, let_go},       {4, hover},     {4, paste},
        {2, resize}, {6, take_over},      {2, hand_back},    {4, finish},    {1, switch_tab},
        {2, drop},   {2, stall},          {1, go_half_open}, {2, close_tab},
    };
    static const struct choice while_connecting[] = {{2, drop}, {1, stall}, {1, go_half_open}};
    struct person_at_screen *self = context;
    if (self->acts_left-- > 0) {
        task_start(&self->task, dice_duration_us(10 * MILLISECOND_US, 2 * SECOND_US));
    } else {
        self->acts_left = dice_between(1, 16);
        task_start(&self->task, dice_duration_us(15 * SECOND_US, 15 * MINUTE_US));
    }

    if (!self->rfb.wire && !self->channel)
        come(self);
    else if (self->world->is_calm)
        task_stop(&self->task);
    else if (self->rfb.phase == IS_WATCHING)
        dice_choose(while_watching, ARRAY_LENGTH(while_watching), self);
    else if (self->rfb.wire && dice_one_in(10))
        dice_choose(while_connecting, ARRAY_LENGTH(while_connecting), self);
}

void person_start(struct person_at_screen *self, struct world *world, int number)
{
    *self = (struct person_at_screen){.world = world, .number = number};
    task_init(&self->task, OUTSIDE, act, self);
    task_start(&self->task, dice_duration_us(SECOND_US, MINUTE_US));
}

void person_calm_down(struct person_at_screen *self)
{
    if (self->is_hidden)
        switch_tab(self);
    if (self->key && self->key->window)
        person_disconnect(self);
    self->has_been_exact = false;
    task_start(&self->task, SECOND_US);
}

void person_stop(struct person_at_screen *self)
{
    person_disconnect(self);
    task_stop(&self->task);
}
