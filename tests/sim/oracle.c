#include "api/core/describe.h"
#include "world.h"

const struct field *event_field(const struct event *event, const char *name)
{
    const struct field *field = event->fields;
    while (field->name && strcmp(field->name, name) != 0)
        field++;
    CHECK(field->name, "%s has no field %s", event->type, name);
    return field;
}

bool stream_may_end(const struct world *world)
{
    uint32_t window = world->host.window;
    return call_is(world->calling, "DELETE", "/stream") ||
           (window && (window != world->desktop.window || world->backend.is_being_lost));
}

static bool is(const struct event *event, const char *type)
{
    return strcmp(event->type, type) == 0;
}

static void follow_stream(struct world *world, const struct event *event)
{
    struct host *host = &world->host;
    host->is_streaming = !is(event, "stream_ended");
    host->window = host->is_streaming ? (uint32_t)event_field(event, "window")->number : 0;
    world->turn.epoch++;
    world->era++;
    if (is(event, "stream_switched"))
        count(SAW_SWITCH);
    if (!host->is_streaming) {
        keys_on_stream_end(&world->keys);
        counts_on_stream_end(&world->counts);
    }
}

void oracle_on_event(struct world *world, const struct event *event)
{
    json_t *description = describe_event(event);
    json_object_del(description, "time");
    char *text = json_dumps(description, JSON_COMPACT);
    trace("event: %s", text);
    marks_check_text(&world->marks, THE_API, text, strlen(text), "an event");
    free(text);
    json_decref(description);

    struct known_turn *turn = &world->turn;
    bool was_private = turn->is_private;
    if (is(event, "control_taken"))
        turn_on_taken(turn, event);
    else if (is(event, "control_returned") || is(event, "curtain_kept"))
        turn_on_ended(turn, event_field(event, "cause")->text, is(event, "curtain_kept"));
    else if (is(event, "control_requested"))
        request_on_made(world, event);
    else if (is(event, "control_request_ended"))
        request_on_ended(&world->request, event);
    else if (is(event, "viewer_left"))
        turn->has_left |= event_field(event, "viewer")->number == turn->viewer;
    else if (strncmp(event->type, "stream_", strlen("stream_")) == 0)
        follow_stream(world, event);
    world->era += turn->is_private != was_private;
    recordings_on_event(world, event);

    if (is(event, "window_minimised") || is(event, "window_restored"))
        world->counts.window_events++;
    if (strncmp(event->type, "control_", strlen("control_")) == 0)
        mishaps_provoke(world);
}

/* A held turn and its request are to come back, and all else is forgotten. */
void oracle_on_crash(struct world *world)
{
    if (world->turn.kind != TURN_HELD)
        turn_reset(&world->turn, world);
    world->turn.viewer = 0;
    world->turn.has_said_done = false;
    if (!request_is(&world->request, "active"))
        world->request.state = "lost";
    world->counts = (struct known_counts){0};
    keys_on_crash(&world->keys);
}

/* A gateway that was serving has ended the turn by now. Otherwise it went with the old X server. */
void oracle_on_x_restart(struct world *world)
{
    if (world->host.is_serving)
        return;
    turn_reset(&world->turn, world);
    world->request.state = "lost";
}

/* Whoever may see the screen may know what is on it now, and what the backend takes to be. */
static void show_screen(struct world *world)
{
    audience_t audience = turn_audience(&world->turn);
    marks_show(&world->marks, world->desktop.form, audience);
    marks_show(&world->marks, world->desktop.title, audience);
    marks_show(&world->marks, world->desktop.cursor, audience);
    const struct window_tree *tree = world->backend.heard.tree;
    if (tree && tree->count > 0)
        marks_show(&world->marks, mark_in_text(tree->windows->title, strlen(tree->windows->title)),
                   audience);
}

void oracle_after_step(struct world *world)
{
    if (world->host.is_serving) {
        turn_check(&world->turn);
        request_check(world);
        counts_follow_turn(world);
        input_check_keys_down(world);
        viewers_check(world);
        calls_check_waiting(world);
    }
    show_screen(world);
}
