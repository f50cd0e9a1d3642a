#include "world.h"

static void on_event(void *context)
{
    struct host *self = context;
    const struct events *events = &self->gateway.events;
    if (self->is_running)
        oracle_on_event(self->world, events_get(events, events_last_seq(events)));
}

static void start(void *context)
{
    struct host *self = context;
    const struct key *fixed = self->world->keys.all;
    struct gateway_settings settings = {
        .rules = {.clipboard = CLIPBOARD_IN | CLIPBOARD_OUT,
                  .allows_resize = true,
                  .allows_recordings = true},
        .access = {.token = APP_TOKEN,
                   .agent_token = AGENT_TOKEN,
                   .standing_keys = {fixed[0].text, fixed[1].text},
                   .defaults.require_auth = true,
                   .signer = the_signer,
                   .revoked_path = self->revoked_path},
        .recorder = {self->record_path, 64 * MIB},
        .broadcast.no_h264 = true,
    };
    trace("the gateway starts");
    struct error error;
    self->display = (struct display){.name = ":sim"};
    kernel_attach(&self->loop);
    CHECK(loop_init(&self->loop, &error) &&
              gateway_init(&self->gateway, &self->loop, &self->display, &settings, &error),
          "the gateway does not start: %s", error.text);
    self->gateway.on_event = (struct callback){on_event, self};
    api_set_public_url(&self->gateway.api, (struct url){.path = "/"});
    self->is_running = true;
    backend_attach(&self->world->backend, &self->display);
}

void host_start(struct host *self, struct world *world, const char *folder)
{
    self->world = world;
    snprintf(self->revoked_path, sizeof self->revoked_path, "%s/revoked.json", folder);
    snprintf(self->record_path, sizeof self->record_path, "%s/recordings", folder);
    task_init(&self->restart, IN_SANDBOX, start, self);
    start(self);
}

void host_on_display_open(struct host *self)
{
    if (self->is_serving)
        return;
    self->is_serving = true;
    stream_start(self->gateway.stream, (struct stream_rules){.require_auth = true}, NULL, false);
}

void host_kill(struct host *self)
{
    struct world *world = self->world;
    self->is_running = self->is_serving = self->is_streaming = false;
    kernel_set_muted(true);
    backend_sever(&world->backend);

    while (!TAILQ_EMPTY(&world->calls))
        call_free(TAILQ_FIRST(&world->calls));
    gateway_stop(&self->gateway, ENDED_BY_SHUTDOWN);
    struct wire *wire;
    TAILQ_FOREACH (wire, &world->wires, entry)
        socket_free(wire);
    backend_detach(&world->backend);
    gateway_destroy(&self->gateway);
    loop_destroy(&self->loop);

    kernel_attach(NULL);
    kernel_set_muted(false);
    self->gateway = (struct gateway){0}; /* or its pointers would hide leaks */
}

void host_restart_after(struct host *self, uint64_t delay_us)
{
    task_start(&self->restart, delay_us);
}
