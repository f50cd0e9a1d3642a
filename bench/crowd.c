#include "crowd.h"

#include <limits.h>
#include <pthread.h>
#include <sys/epoll.h>

#include "util/clock.h"

/*
 * One thread reads for them all. A thread for each would spend its time waking up and pushing the
 * server off its core, which viewers on other machines do not do.
 */
static void *watch(void *context)
{
    const struct crowd *self = context;
    for (;;) {
        struct epoll_event events[64];
        int count = epoll_wait(self->epoll, events, ARRAY_LENGTH(events), -1);
        for (int i = 0; i < count; i++) {
            struct watcher *watcher = events[i].data.ptr;
            do {
                watcher->client.decoder.has_touched_watched = false;
                client_read(&watcher->client);
                watcher->frames += watcher->client.decoder.has_touched_watched;
            } while (watcher->client.start < watcher->client.end);
        }
    }
    return NULL;
}

static void start_watching(struct crowd *self)
{
    pthread_t thread;
    self->epoll = epoll_create1(0);
    insist(pthread_create(&thread, NULL, watch, self) == 0, "cannot start a thread");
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
        while (watcher->client.start < watcher->client.end)
            client_read(&watcher->client);
        if (self->count == 1)
            start_watching(self);
        struct epoll_event event = {EPOLLIN, {.ptr = watcher}};
        insist(epoll_ctl(self->epoll, EPOLL_CTL_ADD, watcher->client.fd, &event) == 0,
               "cannot watch a viewer");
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
