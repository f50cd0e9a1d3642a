/* agent/launches.h: the agent's programs, followed until it has been told how their start went. */
#pragma once

#include "display/window_tree.h"
#include "util/buffer.h"
#include "util/process.h"
#include "util/workers.h"

struct launch {
    struct launches *owner;
    const char *program;
    pid_t pid;
    enum {
        LAUNCH_FORKING, /* `pid` and `failure` are the thread's */
        LAUNCH_STARTING,
        LAUNCH_RUNNING,
        LAUNCH_NOT_STARTED, /* `failure` says why */
        LAUNCH_ENDED,       /* with `status`, as waitpid gives it */
    } state;
    struct error failure;
    int status;
    uint64_t ended_us;
    char stderr_tail[256]; /* the end of what it wrote to stderr */

    struct buffer arguments; /* one after another, each with its zero */
    struct job fork_job;
    struct job leave_job; /* the last use of the launch, once it has been let go of */
    bool is_let_go;
    int report_fd; /* these two are -1 unless they are open */
    int errors_fd;
    struct watch report;
    struct watch errors;
    struct buffer old_windows;
    LIST_ENTRY(launch) entry;
};

struct launches {
    struct loop *loop;
    const char *display; /* the programs' $DISPLAY */
    enum process_fate fate;
    struct callback on_change; /* one has changed its state */
    LIST_HEAD(, launch) all;
    struct buffer early_exits; /* of children that were reaped while a launch did not know its id */

    /* Forking takes longer the more memory we have. A child's `fate` is tied to this thread. */
    struct workers worker;
};

bool launches_init(struct launches *self, struct loop *loop, const char *display,
                   enum process_fate fate, struct callback on_change, struct error *error);

/* Ends the thread, and so the programs that are not to outlive us. Free every launch first. */
void launches_destroy(struct launches *self);

/* Begins to start a program, and copies `argv`. `tree` has the windows that cannot be its own. */
struct launch *launch_start(struct launches *owner, const char *const *argv,
                            const struct window_tree *tree);

/* Stops following the program, which goes on if it has been forked. */
void launch_free(struct launch *self);

/* The window that the program opened, or had a running program open or use; or NULL so far. */
const struct window *launch_find_window(const struct launch *self, const struct window_tree *tree);

/* Notes a program's exit. Call it for every child that is reaped, with what waitpid gave. */
void launches_on_exit(struct launches *self, pid_t pid, int status);
