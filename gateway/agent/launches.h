/* agent/launches.h: programs that the agent starts, followed until it has been told how that went.
 */
#pragma once

#include "display/window_tree.h"
#include "util/buffer.h"
#include "util/loop.h"
#include "util/process.h"

struct stream;

struct launch {
    struct stream *stream;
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

LIST_HEAD(launches, launch);

/* `tree` has the windows that cannot be its own. NULL if the system has no process to spare. */
struct launch *launch_start(struct stream *stream, const char *const *argv,
                            const struct window_tree *tree, struct error *error);

/* The program goes on. */
void launch_free(struct launch *self);

/* The window that it opened, or had a running program open or use; or NULL so far. */
const struct window *launch_find_window(const struct launch *self, const struct window_tree *tree);

/* For every child that is reaped. */
void launches_on_exit(struct launches *self, pid_t pid, int status);
