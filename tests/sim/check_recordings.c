/* Follows each recording by the gateway's events, and fails if one ends without a cause. */
#include <inttypes.h>

#include "world.h"

/* A still screen's time is written once a second, and each of four steps on workers may be slow. */
#define MAX_LOSS_MS 4000

#define FOR_EACH_PLACE(each, world)                                                                \
    for (struct known_recording * (each) = (world)->recordings.all;                                \
         (each) < (world)->recordings.all + ARRAY_LENGTH((world)->recordings.all); (each)++)

static uint64_t now_ms(const struct known_recording *self)
{
    return (clock_now_us() - self->started_us) / MILLISECOND_US;
}

static struct known_recording *find(struct world *world, const char *id)
{
    FOR_EACH_PLACE (each, world)
        if (strcmp(each->id, id) == 0)
            return each;
    fail("the oracle has no place for recording '%s'", id);
}

static void follow(struct known_recording *self)
{
    struct stretch now = {now_ms(self), self->world->turn.is_private, self->world->host.window};
    const struct stretch *all = (const void *)self->stretches.data;
    size_t count = self->stretches.length / sizeof now;
    if (count == 0 || all[count - 1].is_private != now.is_private ||
        all[count - 1].streamed != now.streamed)
        buffer_put(&self->stretches, &now, sizeof now);
}

static void on_started(struct world *world, const struct event *event)
{
    struct known_recording *self = find(world, "");
    *self = (struct known_recording){.world = world,
                                     .window = (uint32_t)event_field(event, "window")->number,
                                     .started_us = clock_now_us(),
                                     .started = moment_now(),
                                     .state = "recording"};
    snprintf(self->id, sizeof self->id, "%s", event_field(event, "recording")->text);
    count(self->window ? SAW_WINDOW_RECORDING : SAW_RECORDING);
    follow(self);
    recordings_adopt(self);
}

static bool is_true_cause(const struct known_recording *self, const char *cause)
{
    if (strcmp(cause, "requested") == 0)
        return self->is_stop_asked;
    if (strcmp(cause, "window_closed") == 0 || strcmp(cause, "display_lost") == 0)
        return self->window && self->window != self->world->desktop.window;
    if (strcmp(cause, "stream_ended") == 0)
        return !self->window && ((const struct stretch *)self->stretches.data)->streamed;
    if (strcmp(cause, "disk_slow") == 0)
        return missed_pauses_us(self->started, 10 * SECOND_US) > 8 * SECOND_US;
    return strcmp(cause, "disk_full") == 0 && kernel_has_refused_write();
}

static uint64_t end(struct known_recording *self, const char *state)
{
    self->state = state;
    uint64_t duration_ms = recorded_files_check(self);
    buffer_destroy(&self->stretches);
    self->stretches = (struct buffer){0};
    return duration_ms;
}

static void on_ended(struct world *world, const struct event *event)
{
    struct known_recording *self = find(world, event_field(event, "recording")->text);
    const char *cause = event_field(event, "cause")->text;
    CHECK(self->stretches.length > 0, "recording %s has ended twice", self->id);
    CHECK(is_true_cause(self, cause), "a recording has ended by %s, which has not happened", cause);
    bool has_failed = strncmp(cause, "disk_", strlen("disk_")) == 0;
    if (has_failed)
        count(SAW_FAILED_RECORDING);
    end(self, has_failed ? "failed" : "stopped");
}

void recordings_on_event(struct world *world, const struct event *event)
{
    FOR_EACH_PLACE (each, world)
        if (each->stretches.length > 0)
            follow(each);
    if (strcmp(event->type, "recording_started") == 0)
        on_started(world, event);
    else if (strcmp(event->type, "recording_ended") == 0)
        on_ended(world, event);
}

void recordings_on_crash(struct world *world)
{
    FOR_EACH_PLACE (each, world) {
        if (each->stretches.length == 0)
            continue;
        count(SAW_INTERRUPTED_RECORDING);
        uint64_t duration_ms = end(each, "interrupted");
        CHECK(duration_ms + MAX_LOSS_MS >= now_ms(each) ||
                  each->started.pauses != moment_now().pauses,
              "a crash has left %" PRIu64 " ms of a recording of %" PRIu64, duration_ms,
              now_ms(each));
    }
}
