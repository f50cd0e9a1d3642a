/*
 * util/loop.h: descriptors to watch and timers to fire, behind one descriptor.
 *
 * The network layer polls `epoll_fd` beside its own sockets and calls loop_dispatch when it is
 * readable. So the layers below it wait for things without knowing about libwebsockets, and timers
 * are exact: libwebsockets' own spin out their last millisecond.
 *
 * Timers run on clock_now_us, so after a pause each has the time left that it had before, and input
 * that queued up meanwhile is read first.
 */
#pragma once

#include <sys/epoll.h>
#include <sys/queue.h>

#include "util/error.h"

typedef void loop_callback(void *context);

/* Whom a part tells that something has happened. */
struct callback {
    loop_callback *run; /* NULL for nobody */
    void *context;
};

static inline void callback_run(struct callback self)
{
    if (self.run)
        self.run(self.context);
}

struct watch {
    struct loop *loop; /* NULL while not watching */
    int fd;
    loop_callback *on_ready;
    void *context;
};

struct timer {
    struct loop *loop;
    loop_callback *on_fire;
    void *context;
    uint64_t deadline_us;  /* 0 while stopped */
    uint64_t max_sleep_us; /* of the loop, while this timer runs */
    TAILQ_ENTRY(timer) entry;
};

struct loop {
    int epoll_fd;
    struct watch timer_watch;
    uint64_t armed_for_us;      /* when the timerfd will fire; 0 for never */
    TAILQ_HEAD(, timer) timers; /* soonest first */
    struct epoll_event batch[16];
    int batch_size;
    uint64_t awake_until_us;
    struct callback on_resume; /* set by the owner; called soon after a pause */
    uint64_t paused_us;        /* clock_paused_us, when that was last looked at */
};

bool loop_init(struct loop *self, struct error *error);
void loop_destroy(struct loop *self);

/* Runs what is ready, waiting for it up to `timeout_ms` (-1 for ever). */
void loop_dispatch(struct loop *self, int timeout_ms);

/*
 * Keeps the loop polling for this long, for something that is due sooner than a sleeping core wakes
 * up. A duration of 0 calls that off.
 */
void loop_stay_awake(struct loop *self, uint64_t duration_us);
bool loop_may_sleep(const struct loop *self);

/* Calls back while `fd` is readable or broken. The descriptor stays the caller's. */
void watch_start(struct watch *self, struct loop *loop, int fd, loop_callback *on_ready,
                 void *context);
void watch_set_events(struct watch *self, uint32_t epoll_events);
void watch_stop(struct watch *self);

void timer_init(struct timer *self, struct loop *loop, loop_callback *on_fire, void *context);
/* Sets the timer to fire once, and never from inside this call. Replaces an earlier deadline. */
void timer_start(struct timer *self, uint64_t delay_us);
/* As timer_start, for a timer that may as well count a pause. The loop sleeps through its delay. */
void timer_start_tick(struct timer *self, uint64_t delay_us);
void timer_stop(struct timer *self);
bool timer_is_running(const struct timer *self);
