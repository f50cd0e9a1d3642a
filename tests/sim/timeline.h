/* True time, and what is to happen in it. One task is one step of the simulation. */
#pragma once

#include "util/clock.h"
#include "util/loop.h"

#define MINUTE_US (60 * SECOND_US)
#define HOUR_US (60 * MINUTE_US)

enum place {
    OUTSIDE,
    IN_SANDBOX, /* it waits while the sandbox is paused */
};

struct task {
    struct callback callback;
    enum place place;
    uint64_t due_us; /* 0 unless it waits */
    TAILQ_ENTRY(task) entry;
};

void task_init(struct task *self, enum place place, loop_callback *run, void *context);

/* Sets the task to run once, at a time or after a delay. Replaces an earlier time. */
void task_start_at(struct task *self, uint64_t due_us);
void task_start(struct task *self, uint64_t delay_us);
void task_stop(struct task *self);

uint64_t timeline_now_us(void);

/* Runs the next task. If none is due by `end_us`, it moves the time there and returns false. */
bool timeline_step(uint64_t end_us);

/* Pauses the sandbox. Only a task in the sandbox may call it. */
void timeline_pause(uint64_t duration_us);
bool timeline_is_paused(void);

/* A point in the time for which the sandbox has run. */
struct moment {
    uint64_t running_us;
    uint64_t briefly_paused_us;
    unsigned pauses;
};

struct moment moment_now(void);

/*
 * The gateway learns of a pause only from a late timer. So it may miss a pause of up to a quarter
 * of a deadline and a second, and count it; and it may take the last few seconds before a pause for
 * part of that.
 */
uint64_t missed_pauses_us(struct moment then, uint64_t deadline_us);

/* Bounds on the time that the gateway may have counted since a moment. */
uint64_t at_least_since_us(struct moment then);
uint64_t at_most_since_us(struct moment then);
