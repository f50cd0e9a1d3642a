/* util/process_rest.h: tells from /proc whether some processes have nothing left to do. */
#pragma once

#include <sys/types.h>

#include "util/base.h"

enum {
    PROCESS_SET_MAX = 128
};

struct process_set {
    pid_t ids[PROCESS_SET_MAX];
    int count;
};

/* Adds a process, unless its id is not positive or the set is full. */
void process_set_add(struct process_set *self, pid_t id);

/* Adds every process that descends from one in the set. Blocks. */
void process_set_add_descendants(struct process_set *self);

/*
 * Waits until every thread of those processes sleeps, and returns false if that takes too long. One
 * that is stopped, or waits for a core, does not sleep. One that cannot be found does. Blocks.
 */
bool process_set_await_rest(const struct process_set *self, uint64_t timeout_us);
