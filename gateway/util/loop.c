#include "util/loop.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/log.h"

/*
 * A pause shows only as a late wake-up, so one that fits into a sleep goes unnoticed. While a timer
 * runs, the loop therefore sleeps for at most a quarter of its delay, within these bounds.
 */
#define MIN_SLEEP_LIMIT_US (500 * MILLISECOND_US)
#define MAX_SLEEP_LIMIT_US (6 * SECOND_US)

/* When the loop has to wake for this timer. */
static uint64_t wake_time_us(const struct timer *timer, uint64_t now_us)
{
    return MIN(timer->deadline_us, now_us + timer->max_sleep_us);
}

/* Sets the timerfd. That is a system call, so a timerfd that will fire too early is left to do so.
 */
static void wake_by(struct loop *self, uint64_t time_us)
{
    if (self->armed_for_us && self->armed_for_us <= time_us)
        return;
    self->armed_for_us = time_us;
    clock_expect_reading(self->armed_for_us);
    uint64_t due_us = self->armed_for_us + clock_paused_us();
    struct itimerspec when = {.it_value = {.tv_sec = (time_t)(due_us / SECOND_US),
                                           .tv_nsec = (long)(due_us % SECOND_US * 1000)}};
    timerfd_settime(self->timer_watch.fd, TFD_TIMER_ABSTIME, &when, NULL);
}

static void fire_timers(void *context)
{
    struct loop *self = context;
    uint64_t expirations;
    if (read(self->timer_watch.fd, &expirations, sizeof expirations) < 0)
        return;

    uint64_t now_us = clock_now_us();
    if (self->paused_us != clock_paused_us()) {
        self->paused_us = clock_paused_us();
        callback_run(self->on_resume);
    }
    struct timer *timer;
    while ((timer = TAILQ_FIRST(&self->timers)) && timer->deadline_us <= now_us) {
        timer_stop(timer);
        timer->on_fire(timer->context);
    }
    self->armed_for_us = 0;
    clock_expect_reading(0);
    uint64_t wake_us = UINT64_MAX;
    TAILQ_FOREACH (timer, &self->timers, entry) {
        wake_us = MIN(wake_us, wake_time_us(timer, now_us));
        if (wake_us <= now_us + MIN_SLEEP_LIMIT_US)
            break;
    }
    if (wake_us != UINT64_MAX)
        wake_by(self, wake_us);
}

bool loop_init(struct loop *self, struct error *error)
{
    *self = (struct loop){.epoll_fd = epoll_create1(EPOLL_CLOEXEC), .paused_us = clock_paused_us()};
    clock_expect_reading(0);
    TAILQ_INIT(&self->timers);
    int timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (self->epoll_fd < 0 || timer_fd < 0)
        return error_set(error, "cannot make the event loop: %s", strerror(errno));
    watch_start(&self->timer_watch, self, timer_fd, fire_timers, self);
    return true;
}

void loop_destroy(struct loop *self)
{
    clock_expect_reading(0);
    close(self->timer_watch.fd);
    close(self->epoll_fd);
}

void loop_dispatch(struct loop *self, int timeout_ms)
{
    self->batch_size =
        epoll_wait(self->epoll_fd, self->batch, ARRAY_LENGTH(self->batch), timeout_ms);
    for (int i = 0; i < self->batch_size; i++) {
        const struct watch *watch = self->batch[i].data.ptr;
        if (watch)
            watch->on_ready(watch->context);
    }
    self->batch_size = 0;
}

void loop_stay_awake(struct loop *self, uint64_t duration_us)
{
    self->awake_until_us = clock_now_us() + duration_us;
}

bool loop_may_sleep(const struct loop *self)
{
    return clock_now_us() >= self->awake_until_us;
}

static void control(struct watch *self, int operation, uint32_t epoll_events)
{
    struct epoll_event event = {.events = epoll_events, .data.ptr = self};
    if (epoll_ctl(self->loop->epoll_fd, operation, self->fd, &event) < 0) {
        log_error("cannot watch descriptor %d: %s", self->fd, strerror(errno));
        log_flush();
        abort(); /* the kernel is out of memory, or the descriptor is not one */
    }
}

void watch_start(struct watch *self, struct loop *loop, int fd, loop_callback *on_ready,
                 void *context)
{
    *self = (struct watch){.loop = loop, .fd = fd, .on_ready = on_ready, .context = context};
    control(self, EPOLL_CTL_ADD, EPOLLIN);
}

void watch_set_events(struct watch *self, uint32_t epoll_events)
{
    control(self, EPOLL_CTL_MOD, epoll_events);
}

void watch_stop(struct watch *self)
{
    if (!self->loop)
        return;
    control(self, EPOLL_CTL_DEL, 0);
    /* The watch may be freed next, while its turn in this batch is still to come. */
    for (int i = 0; i < self->loop->batch_size; i++)
        if (self->loop->batch[i].data.ptr == self)
            self->loop->batch[i].data.ptr = NULL;
    self->loop = NULL;
}

void timer_init(struct timer *self, struct loop *loop, loop_callback *on_fire, void *context)
{
    *self = (struct timer){.loop = loop, .on_fire = on_fire, .context = context};
}

static void start(struct timer *self, uint64_t delay_us, uint64_t max_sleep_us)
{
    timer_stop(self);
    uint64_t now_us = clock_now_us();
    self->deadline_us = now_us + MAX(delay_us, 1);
    self->max_sleep_us = max_sleep_us;

    struct timer *later = TAILQ_FIRST(&self->loop->timers);
    while (later && later->deadline_us <= self->deadline_us)
        later = TAILQ_NEXT(later, entry);
    if (later)
        TAILQ_INSERT_BEFORE(later, self, entry);
    else
        TAILQ_INSERT_TAIL(&self->loop->timers, self, entry);
    wake_by(self->loop, wake_time_us(self, now_us));
}

void timer_start(struct timer *self, uint64_t delay_us)
{
    start(self, delay_us, CLAMP(delay_us / 4, MIN_SLEEP_LIMIT_US, MAX_SLEEP_LIMIT_US));
}

void timer_start_tick(struct timer *self, uint64_t delay_us)
{
    start(self, delay_us, MAX_SLEEP_LIMIT_US);
}

void timer_stop(struct timer *self)
{
    if (!timer_is_running(self))
        return;
    TAILQ_REMOVE(&self->loop->timers, self, entry);
    self->deadline_us = 0;
}

bool timer_is_running(const struct timer *self)
{
    return self->deadline_us != 0;
}
