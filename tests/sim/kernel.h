/*
 * What lies below util/: clocks, the timerfd, random bytes and the disk. The linker puts these in
 * place of the real ones, so util/clock.c and util/loop.c run as they are.
 */
#pragma once

#include "util/loop.h"

/* Wakes this loop whenever its timerfd is due. NULL for none, which also disarms the timerfd. */
void kernel_attach(struct loop *loop);

/* While this is on, nothing that the gateway writes reaches the disk or the log. */
void kernel_set_muted(bool is_muted);

enum pause_kind {
    PAUSE_SIGSTOP, /* every clock runs on */
    PAUSE_SUSPEND, /* the monotonic clock stands still */
};

void kernel_pause(enum pause_kind kind, uint64_t duration_us);

/* Sets how far the sandbox's wall clock is ahead of the true one. */
void kernel_set_wall_lead(int64_t lead_us);
int64_t kernel_wall_lead_us(void);

/* The true time since 1970 at a point of the timeline. */
uint64_t true_wall_us(uint64_t time_us);

/* For this long, no file of a recording can grow. */
void kernel_fill_disk(uint64_t duration_us);
bool kernel_has_refused_write(void);
