#include "crowd.h"

#include <limits.h>
#include <pthread.h>

#include "util/clock.h"

static void *watch(void *context)
{
    struct watcher *self = context;
    for (;;) {
        self->client.decoder.has_touched_watched = false;
        client_await_update(&self->client, clock_now_us() + 60 * SECOND_US);
        self->frames += self->client.decoder.has_touched_watched;
    }
    return NULL;
}

void crowd_grow(struct crowd *self, int count, int port, const char *path, box_t stamp)
{
    insist(count <= CROWD_MAX, "the crowd is too large");
    while (self->count < count) {
        struct watcher *watcher = self->watchers[self->count++] = must_calloc(1, sizeof *watcher);
        struct decoder *decoder = &watcher->client.decoder;
        client_connect(&watcher->client, port, path, true);
        decoder->only_skims = true;
        decoder->watched = stamp;
        while (!decoder->has_touched_watched)
            insist(client_await_update(&watcher->client, clock_now_us() + 60 * SECOND_US),
                   "a viewer got no picture");
        pthread_t thread;
        insist(pthread_create(&thread, NULL, watch, watcher) == 0, "cannot start a thread");
    }
}

void crowd_start_counting(struct crowd *self)
{
    for (int i = 0; i < self->count; i++)
        self->watchers[i]->frames = 0;
}

unsigned crowd_fewest_frames(const struct crowd *self)
{
    unsigned fewest = UINT_MAX;
    for (int i = 0; i < self->count; i++)
        fewest = MIN(fewest, self->watchers[i]->frames);
    return fewest;
}
