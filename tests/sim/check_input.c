/* Fails if input comes from someone without the right, or if a key stays down. */
#include "world.h"

static bool drives(const struct known_turn *turn, int actor)
{
    return actor == THE_API ? turn->kind == TURN_AGENT : turn->drivers >> actor & 1;
}

void input_check_right(struct world *world, const struct queued_input *input)
{
    const struct input_action *action = &input->action;
    if ((action->type == INPUT_KEY || action->type == INPUT_BUTTON) && !action->down)
        return;
    const struct key *key = input->key;
    /* Anyone who controls may paste while the agent drives, and that takes no turn. */
    bool is_free_paste = action->type == INPUT_PASTE && world->turn.kind == TURN_AGENT;
    CHECK(is_free_paste || drives(&world->turn, input->actor),
          "input has arrived from %d, who does not drive", input->actor);
    CHECK(!key || (key->role == ROLE_CONTROL && (is_free_paste || key->state != KEY_DEAD) &&
                   (!key->window || key->window == world->host.window)),
          "input has arrived from person %d, whose key does not allow it", input->actor);
    if (action->down)
        count(key ? SAW_PERSONS_INPUT : SAW_AGENTS_INPUT);
}

void input_check_resize(const struct world *world)
{
    CHECK(world->reading && world->reading->person == world->turn.driver,
          "the screen was resized by someone who does not drive");
}

/* Whether the gateway has a reason to think that this actor still holds the key. */
static bool may_hold(const struct world *world, int actor, uint32_t key)
{
    const struct call *call;
    TAILQ_FOREACH (call, &world->calls, entry)
        if (actor == THE_API && call_is(call, "POST", "/input") && !call->is_answered)
            return true;
    const struct wire *wire;
    TAILQ_FOREACH (wire, &world->wires, entry)
        if (wire->person == actor && wire->viewer && !wire->is_closing &&
            (wire->held_key == key || wire->is_cut || !STAILQ_EMPTY(&wire->up.packets)))
            return true;
    return false;
}

void input_check_keys_down(const struct world *world)
{
    if (!backend_is_idle(&world->backend))
        return;
    for (uint32_t key = 0; key < KEY_COUNT; key++) {
        int actor = world->desktop.pressed_by[key];
        CHECK(actor == NOBODY || (drives(&world->turn, actor) && may_hold(world, actor, key)),
              "key %u, which %d pressed, stays down", key, actor);
    }
}
