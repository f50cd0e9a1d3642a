/* The app's recordings: it starts them, stops each after a while, and removes it. */
#include "world.h"

static void on_described(const struct call *call)
{
    const struct known_recording *self = call->order.subject;
    const char *state = json_string_value(json_object_get(call->api.answer, "state"));
    bool is_forgotten_failure = strcmp(self->state, "failed") == 0; /* by a crash */
    if (state && strstr(call->order.path, self->id) && !is_forgotten_failure)
        CHECK(strcmp(state, self->state) == 0, "a recording that is %s is listed as %s",
              self->state, state);
}

static void on_removed(const struct call *call)
{
    struct known_recording *self = call->order.subject;
    if ((call->api.status == 204 || call->api.status == 404) &&
        strstr(call->order.path, self->id)) {
        task_stop(&self->next_call);
        self->id[0] = '\0';
    }
}

static void stop_or_remove(void *context)
{
    struct known_recording *self = context;
    bool is_running = strcmp(self->state, "recording") == 0;
    bool removes = !is_running && dice_one_in(2);
    struct order order = {APP_TOKEN, removes ? "DELETE" : "POST", .subject = self,
                          .on_answer = removes ? on_removed : on_described};
    snprintf(order.path, sizeof order.path, "/recordings/%s%s", self->id, removes ? "" : "/stop");
    self->is_stop_asked = true;
    task_start(&self->next_call, dice_duration_us(MILLISECOND_US, 20 * SECOND_US));
    call_make(self->world, order);
}

void recordings_adopt(struct known_recording *recording)
{
    task_init(&recording->next_call, IN_SANDBOX, stop_or_remove, recording);
    task_start(&recording->next_call, dice_one_in(4) ? dice_duration_us(100, 2 * SECOND_US)
                                                     : dice_duration_us(SECOND_US, 4 * MINUTE_US));
}

static void start_one(void *context)
{
    struct world *world = context;
    struct recordings *self = &world->recordings;
    if (world->is_calm)
        return;
    task_start(&self->next_start, dice_duration_us(SECOND_US, 15 * MINUTE_US));
    size_t kept = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(self->all); i++)
        kept += self->all[i].id[0] != '\0';
    struct order order = {APP_TOKEN, "POST", .path = "/recordings"};
    if (dice_one_in(2))
        snprintf(order.body, sizeof order.body, "{\"window\":\"active\"}");
    if (kept < ARRAY_LENGTH(self->all) / 2 + 1) /* calls that still wait may each start one more */
        call_make(world, order);
}

void recordings_start(struct world *world)
{
    task_init(&world->recordings.next_start, IN_SANDBOX, start_one, world);
    task_start(&world->recordings.next_start, SECOND_US);
}

void recordings_provoke(struct world *world)
{
    if (dice_one_in(10))
        task_start(&world->recordings.next_start, dice_duration_us(10, 2 * SECOND_US));
}
