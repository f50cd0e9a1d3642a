/* What the app does: it hands out and revokes keys, steers the stream, and watches the counts. */
#include "world.h"

static void order(struct world *world, const char *method, const char *path, const char *body)
{
    struct order order = {.token = APP_TOKEN, .method = method};
    snprintf(order.path, sizeof order.path, "%s", path);
    snprintf(order.body, sizeof order.body, "%s", body);
    call_make(world, order);
}

static const char *text_of(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static void watch(void *actor)
{
    static const char *const paths[] = {"/metrics", "/viewers", "/stream", "/screen", "/control"};
    order(actor, "GET", paths[dice_between(0, ARRAY_LENGTH(paths) - 1)], "");
}

static void await_events(void *actor)
{
    struct world *world = actor;
    struct order order = {APP_TOKEN, "GET", "/events", .wait_s = dice_between(0, 60)};
    snprintf(order.query, sizeof order.query, "after=%u",
             (unsigned)events_last_seq(&world->host.gateway.events));
    call_make(world, order);
}

static struct key some_terms(void)
{
    struct key key = {.role = dice_one_in(4) ? ROLE_VIEW : ROLE_CONTROL};
    key.ends_us = timeline_now_us() + dice_duration_us(20, 3600) * SECOND_US;
    return key;
}

static void sign_key(void *actor)
{
    struct world *world = actor;
    struct key key = some_terms();
    key.kind = KEY_SIGNED;
    key.window = dice_one_in(6) ? world->desktop.window : 0;
    keys_add(&world->keys, key);
}

static void on_link(const struct call *call)
{
    struct key *key = call->order.subject;
    if (call->api.status != 201)
        return;
    snprintf(key->id, sizeof key->id, "%s", text_of(call->api.answer, "id"));
    snprintf(key->text, sizeof key->text, "%s", text_of(call->api.answer, "key"));
    keys_add(&call->world->keys, *key);
}

/* The call is answered before it returns, so the terms may be on the stack. */
static void make_link_with(struct world *world, struct key key)
{
    key.kind = KEY_MADE;
    struct order order = {APP_TOKEN, "POST", "/links", .on_answer = on_link, .subject = &key};
    snprintf(order.body, sizeof order.body, "{\"role\":\"%s\",\"ttl_s\":%u,\"single_use\":%s}",
             role_name(key.role), (unsigned)((key.ends_us - timeline_now_us()) / SECOND_US),
             key.is_single_use ? "true" : "false");
    call_make(world, order);
}

static void make_link(void *actor)
{
    struct key key = some_terms();
    key.is_single_use = dice_one_in(4);
    make_link_with(actor, key);
}

static void on_revoked(const struct call *call)
{
    struct key *key = call->order.subject;
    key->is_revocation_answered |= call->api.status == 204;
}

static void on_stream(const struct call *call)
{
    struct key *key = call->order.subject;
    const json_t *links = json_object_get(call->api.answer, "links");
    const char *id = text_of(json_object_get(links, role_name(key->role)), "id");
    snprintf(key->id, sizeof key->id, "%s", id ? id : "");
}

static void revoke_key(void *actor)
{
    struct world *world = actor;
    struct key *key = keys_choose(&world->keys);
    if (!world->host.is_serving || (key->kind == KEY_FIXED && !dice_one_in(4)))
        return;
    if (key->kind == KEY_FIXED) /* its id is new at each start of the stream */
        call_make(world, (struct order){APP_TOKEN, "GET", "/stream", .on_answer = on_stream,
                                        .subject = key});
    if (!*key->id)
        return;
    key->state = KEY_DEAD;
    struct order order = {APP_TOKEN, "DELETE", .on_answer = on_revoked, .subject = key};
    snprintf(order.path, sizeof order.path, "/links/%s", key->id);
    call_make(world, order);
}

static void remove_viewer(void *actor)
{
    struct world *world = actor;
    const struct wire *wire = world->people[dice_between(0, PEOPLE - 1)].rfb.wire;
    char path[40];
    snprintf(path, sizeof path, "/viewers/%u", wire && wire->viewer ? wire->viewer->id : 0);
    order(world, "DELETE", path, "");
}

static void release(void *actor)
{
    order(actor, "POST", "/control/release", "");
}

static void switch_target(void *actor)
{
    order(actor, "PATCH", "/stream",
          dice_one_in(2) ? "{\"window\":\"active\"}" : "{\"window\":null}");
}

static void stop_stream(void *actor)
{
    order(actor, "DELETE", "/stream", "");
}

static void act(void *context)
{
    static const struct choice choices[] = {
        {40, watch},      {4, await_events},  {6, sign_key}, {6, make_link},     {2, revoke_key},
        {1, stop_stream}, {1, remove_viewer}, {3, release},  {4, switch_target},
    };
    struct world *world = context;
    if (world->is_calm)
        return;
    task_start(&world->programs.app, dice_duration_us(100 * MILLISECOND_US, 2 * MINUTE_US));
    if (world->host.is_streaming)
        dice_choose(choices, ARRAY_LENGTH(choices), world);
    else
        order(world, "POST", "/stream", "");
}

void app_start(struct world *world)
{
    task_init(&world->programs.app, IN_SANDBOX, act, world);
    task_start(&world->programs.app, SECOND_US);
}

void app_calm_down(struct world *world)
{
    release(world);
    oracle_after_step(world);
    order(world, "POST", "/stream", "");
    order(world, "PATCH", "/stream", "{\"window\":null}");
    make_link_with(world, (struct key){.role = ROLE_VIEW, .ends_us = timeline_now_us() + HOUR_US});
}
