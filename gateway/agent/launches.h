/* agent/launches.h: the agent's programs, followed until it has been told how their start went. */
#pragma once

#include "display/window_tree.h"
#include "util/buffer.h"
#include "util/loop.h"
#include "util/process.h"

struct launch {
    struct launches *owner;
    char *program;
    pid_t pid;
    enum {
        LAUNCH_STARTING,
        LAUNCH_RUNNING,
        LAUNCH_NOT_STARTED, /* `failure` says why */
        LAUNCH_ENDED,       /* with `status`, as waitpid gives it */
    } state;
    struct error failure;
    int status;
    uint64_t ended_us;
    char stderr_tail[256]; /* the end of what it wrote to stderr */

    struct watch report;
    struct watch errors;
    struct buffer old_windows;
    LIST_ENTRY(launch) entry;
};

struct launches {
    struct loop *loop;
    const char *display; /* the programs' $DISPLAY */
    enum process_fate fate;
    struct callback on_change; /* one has been loaded, has failed to be, or has ended */
    LIST_HEAD(, launch) all;
};

void launches_init(struct launches *self, struct loop *loop, const char *display,
                   enum process_fate fate, struct callback on_change);

/*
 * Starts a program. `tree` has the windows that cannot be its own. NULL if the system
 * has no process to spare.
 */
struct launch *launch_start(struct launches *owner, const char *const *argv,
                            const struct window_tree *tree, struct error *error);

/* Stops following the program, which goes on. */
void launch_free(struct launch *self);

/* The window that the program opened, or had a running program open or use; or NULL so far. */
const struct window *launch_find_window(const struct launch *self, const struct window_tree *tree);

/* Notes a program's exit. Call it for every child that is reaped, with what waitpid gave. */
void launches_on_exit(struct launches *self, pid_t pid, int status);
