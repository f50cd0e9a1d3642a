/* What the agent does. It goes on trying during people's turns, as a careless one would. */
#include "world.h"

static struct order order_of(const char *method, const char *path)
{
    struct order order = {.token = dice_one_in(4) ? APP_TOKEN : AGENT_TOKEN, .method = method};
    snprintf(order.path, sizeof order.path, "%s", path);
    return order;
}

static void take_screenshot(void *actor)
{
    static const char *const queries[] = {"", "", "pointer=true", "settle_ms=300", "window=active"};
    struct order order = order_of("GET", "/screenshot");
    snprintf(order.query, sizeof order.query, "%s",
             queries[dice_between(0, ARRAY_LENGTH(queries) - 1)]);
    call_make(actor, order);
}

static void send_input(void *actor)
{
    static const char *const actions[] = {
        "{\"type\":\"type\",\"text\":\"abdefghijk\"}",
        "{\"type\":\"key\",\"keys\":\"a+b\"}",
        "{\"type\":\"click\",\"x\":20,\"y\":30,\"count\":3}",
        "{\"type\":\"drag\",\"from\":[5,5],\"to\":[60,50]}",
    };
    struct order order = order_of("POST", "/input");
    const char *first = actions[dice_between(0, ARRAY_LENGTH(actions) - 1)];
    const char *second = actions[dice_between(0, ARRAY_LENGTH(actions) - 1)];
    snprintf(order.body, sizeof order.body, "{\"actions\":[%s,%s]%s}", first, second,
             dice_one_in(5) ? ",\"window\":\"active\"" : "");
    call_make(actor, order);
}

static void look(void *actor)
{
    static const char *const paths[] = {"/clipboard", "/clipboard", "/windows", "/screen"};
    call_make(actor, order_of("GET", paths[dice_between(0, ARRAY_LENGTH(paths) - 1)]));
}

static void await_title(void *actor)
{
    struct order order = order_of("GET", "/windows");
    snprintf(order.query, sizeof order.query, "title=mark");
    order.wait_s = dice_between(1, 10);
    call_make(actor, order);
}

static void set_clipboard(void *actor)
{
    struct world *world = actor;
    char text[MARK_TEXT_SIZE];
    mark_as_text(marks_add(&world->marks, EVERYONE), text);
    struct order order = order_of("PUT", "/clipboard");
    snprintf(order.body, sizeof order.body, "{\"text\":\"%s\"}", text);
    call_make(world, order);
}

static void ask_for_person(void *actor)
{
    struct world *world = actor;
    const struct call *call;
    TAILQ_FOREACH (call, &world->calls, entry)
        if (call_is(call, "POST", "/control/requests") && !call->is_answered)
            return; /* the oracle keeps the terms of one call */
    struct request_order *terms = &world->request.ordered;
    terms->timeout_s = dice_between(1, 120);
    terms->is_private = !dice_one_in(4);
    terms->keeps_curtain = terms->is_private && dice_one_in(3);
    struct order order = order_of("POST", "/control/requests");
    snprintf(order.body, sizeof order.body,
             "{\"reason\":\"Sign in\",\"timeout_s\":%d,\"private\":%s,\"keep_curtain\":%s}",
             terms->timeout_s, terms->is_private ? "true" : "false",
             terms->keeps_curtain ? "true" : "false");
    call_make(world, order);
}

static void follow_request(void *actor)
{
    struct world *world = actor;
    struct order order = order_of(dice_one_in(5) ? "DELETE" : "GET", "");
    snprintf(order.path, sizeof order.path, "/control/requests/%s", world->request.id);
    order.wait_s = strcmp(order.method, "GET") == 0 ? dice_between(0, 90) : 0;
    if (*world->request.id)
        call_make(world, order);
}

static void await_control(void *actor)
{
    struct order order = order_of("GET", "/control");
    order.wait_s = dice_between(0, 90);
    call_make(actor, order);
}

static void act(void *context)
{
    static const struct choice choices[] = {
        {8, look},          {5, take_screenshot}, {4, send_input},     {1, await_title},
        {1, set_clipboard}, {2, ask_for_person},  {3, follow_request}, {1, await_control},
    };
    struct world *world = context;
    if (world->is_calm)
        return;
    task_start(&world->programs.agent, dice_one_in(3)
                                           ? dice_duration_us(5 * SECOND_US, 2 * MINUTE_US)
                                           : dice_duration_us(100, SECOND_US));
    dice_choose(choices, ARRAY_LENGTH(choices), world);
}

void agent_start(struct world *world)
{
    task_init(&world->programs.agent, IN_SANDBOX, act, world);
    task_start(&world->programs.agent, SECOND_US);
}
