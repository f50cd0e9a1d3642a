/* Further viewers. They answer fences and count frames, but decode nothing. */
#pragma once

#include <stdatomic.h>

#include "client.h"

enum {
    CROWD_MAX = 1000
};

struct watcher {
    struct client client;
    atomic_uint frames; /* updates that touched the stamp */
};

struct crowd {
    struct watcher *watchers[CROWD_MAX];
    int count;
    int epoll;
};

/* Returns once each has had its first picture. */
void crowd_grow(struct crowd *self, int count, int port, const char *path, box_t stamp);

void crowd_start_counting(struct crowd *self);
unsigned crowd_fewest_frames(const struct crowd *self);
