#include "net/linger.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/clock.h"

#define LINGER_US (5 * SECOND_US)

enum {
    MAX_LINGERING = 256,
    DISCARD_SIZE = 256 * 1024
};

struct lingerer {
    struct lingering *owner;
    struct watch watch;
    struct timer deadline;
    TAILQ_ENTRY(lingerer) entry;
};

static void finish(void *context)
{
    struct lingerer *self = context;
    timer_stop(&self->deadline);
    watch_stop(&self->watch);
    close(self->watch.fd);
    TAILQ_REMOVE(&self->owner->all, self, entry);
    self->owner->count--;
    free(self);
}

static void discard(void *context)
{
    struct lingerer *self = context;
    ssize_t count = recv(self->watch.fd, NULL, DISCARD_SIZE, MSG_TRUNC | MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN))
        finish(self);
}

void lingering_init(struct lingering *self, struct loop *loop)
{
    *self = (struct lingering){.loop = loop};
    TAILQ_INIT(&self->all);
}

void lingering_destroy(struct lingering *self)
{
    for (struct lingerer *linger = TAILQ_FIRST(&self->all), *next; linger; linger = next) {
        next = TAILQ_NEXT(linger, entry);
        finish(linger);
    }
}

void lingering_add(struct lingering *self, int fd)
{
    if (self->count == MAX_LINGERING)
        finish(TAILQ_FIRST(&self->all));
    struct lingerer *linger = must_calloc(1, sizeof *linger);
    linger->owner = self;
    shutdown(fd, SHUT_WR);
    watch_start(&linger->watch, self->loop, fd, discard, linger);
    timer_init(&linger->deadline, self->loop, finish, linger);
    timer_start(&linger->deadline, LINGER_US);
    TAILQ_INSERT_TAIL(&self->all, linger, entry);
    self->count++;
}
