/* util/children.h: the processes that run for the agent, from their fork to their exit. */
#pragma once

#include "util/buffer.h"
#include "util/process.h"
#include "util/string_list.h"
#include "util/workers.h"

enum {
    CHILD_PIPES = 3 /* for stdin, stdout and stderr, by their numbers */
};

/* What holds for every child. The pointers outlive the gateway. */
struct children_settings {
    const struct account *user;         /* NULL for our own */
    const char *const *secrets;         /* as in struct process_spec */
    enum process_fate fate_of_programs; /* that are launched on the display */
};

struct children {
    struct loop *loop;
    const char *display; /* their $DISPLAY */
    struct children_settings settings;
    struct callback on_change; /* one has changed its state */
    LIST_HEAD(, child) all;
    struct buffer early_exits; /* of processes that were reaped while a child did not know its id */

    /* Forking takes longer the more memory we have. A child's `fate` is tied to this thread. */
    struct workers worker;
};

/* What to start. The child takes the lists and the folder. */
struct child_order {
    struct string_list arguments;
    struct string_list variables; /* NAME=VALUE */
    char *folder;                 /* as in struct process_spec */
    enum process_fate fate;
    bool wants_pipe[CHILD_PIPES]; /* otherwise it gets /dev/null */
    bool keeps_last_words;        /* its pipe for stderr is read here, for child_last_words */
};

struct child {
    struct children *owner;
    struct child_order order;
    struct callback on_change; /* after each change of `state`; it may not free the child */
    enum {
        CHILD_FORKING, /* `pid`, `pipes` and `failure` are the thread's */
        CHILD_STARTING,
        CHILD_RUNNING,
        CHILD_NOT_STARTED, /* `failure` says why */
        CHILD_ENDED,       /* with `status`, as waitpid gives it */
    } state;
    pid_t pid;              /* also of its process group */
    int pipes[CHILD_PIPES]; /* our ends, which never block; -1 unless they are open */
    struct error failure;
    int status;
    uint64_t ended_us;

    struct job fork_job;
    struct job leave_job; /* the last use of the child, once it has been let go of */
    bool is_let_go;
    int report_fd; /* -1 unless it is open */
    struct watch report;
    struct watch errors;
    char last_words[256];
    LIST_ENTRY(child) entry;
};

bool children_init(struct children *self, struct loop *loop, const char *display,
                   struct children_settings settings, struct callback on_change,
                   struct error *error);

/* Ends the thread, and so the processes that are not to outlive us. Free every child first. */
void children_destroy(struct children *self);

/* Notes an exit. Call it for every process that is reaped, with what waitpid gave. */
void children_on_exit(struct children *self, pid_t pid, int status);

/* Begins to start a process. */
struct child *child_start(struct children *owner, struct child_order order,
                          struct callback on_change);

/* Stops following the process, which goes on if it has been forked. Stop watching its pipes first.
 */
void child_free(struct child *self);

/* The end of what it wrote to stderr, if it was ordered to keep that. */
const char *child_last_words(struct child *self);

void child_close_pipe(struct child *self, int number);
void child_order_destroy(struct child_order *self);

static inline const char *child_program(const struct child *self)
{
    return self->order.arguments.items[0];
}
