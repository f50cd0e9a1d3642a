/*
 * agent/executions.h: the commands that the agent runs, with their input, output and timeout.
 *
 * An execution does not belong to the call that started it: it goes on if that call is refused or
 * dropped, and stays listed for a while after it has ended.
 */
#pragma once

#include "agent/output_log.h"
#include "util/children.h"

enum {
    EXECUTIONS_MAX_RUNNING = 64,
    EXECUTIONS_MAX_ENDED = 64, /* beyond these, the one that ended first is forgotten. As many again
 are kept whose held output has yet to be read */
    EXECUTION_ID_LENGTH = 12,
};

#define EXECUTION_MAX_UNREAD_INPUT (8 * MIB)
#define EXECUTIONS_MAX_UNREAD_INPUT (32 * MIB)

struct execution_order {
    struct string_list arguments; /* both lists are taken */
    struct string_list variables;
    const char
        *script; /* that the arguments give to a shell, to be shown in their place; or NULL */
    const char *folder;  /* absolute, or relative to the default one; or NULL */
    uint64_t timeout_us; /* 0 for none */
    bool holds_output;   /* the command waits for its output to be read, so that none is dropped */
};

struct execution {
    struct executions *owner;
    char id[EXECUTION_ID_LENGTH + 1];
    struct string_list arguments; /* empty if it has a script */
    char *script;
    char *folder;
    uint64_t started_wall_us;

    enum {
        EXECUTION_STARTING,
        EXECUTION_RUNNING,
        EXECUTION_NOT_STARTED, /* `failure` says why */
        EXECUTION_ENDED,       /* with `status`, as waitpid gives it, and all of its output */
    } state;
    pid_t pid; /* 0 until it is forked */
    struct error failure;
    int status;
    bool has_timed_out;
    struct output_log output;

    struct child *child; /* NULL soon after it has ended */
    struct execution_pipe {
        struct execution *execution;
        struct watch watch;
        size_t left; /* that may still be read from it */
    } pipes[CHILD_PIPES];
    struct buffer input; /* yet to be written, from `input_written` on */
    size_t input_written;
    bool is_input_closed; /* it takes no more */
    bool holds_output;
    uint64_t read_up_to;
    struct timer hold_timeout;
    bool is_killed;
    bool has_exited; /* though it runs on until its output is in the log */
    struct timer timeout;
    uint64_t ended_us;
    unsigned users; /* calls that refer to it, which keep it from being forgotten */
    TAILQ_ENTRY(execution) entry;
};

struct executions {
    struct children *children;
    const char *folder; /* the default one */
    struct callback on_output;

    /* Set by the owner, if it wants to hear of each one's start and end. It has `on_output`'s
     * context. */
    void (*on_state)(void *context, const struct execution *execution);
    TAILQ_HEAD(, execution) all; /* the oldest first */
    struct timer tidy;
    bool is_output_hidden;
    struct timer period;
    size_t period_bytes; /* read since that timer started */
};

/* `folder` outlives them. `on_output` hears of new output, and the children's listener of the rest.
 */
void executions_init(struct executions *self, struct children *children, const char *folder,
                     struct callback on_output);

/* Kills the commands that are running, and frees all. */
void executions_destroy(struct executions *self);

/* Says whether nobody may read output now. Meanwhile, commands hold theirs for any length of time.
 */
void executions_set_output_hidden(struct executions *self, bool is_hidden);

bool executions_are_full(const struct executions *self);

/* The execution with this id, or NULL. */
struct execution *executions_find(const struct executions *self, const char *id);

/* Whether this much more input is within the limits. `execution` is NULL for one yet to start. */
bool executions_have_room_for_input(const struct executions *self,
                                    const struct execution *execution, size_t count);

/* Begins to start a command, with its stdin open. */
struct execution *execution_start(struct executions *owner, struct execution_order order);

/* Queues bytes for stdin, which must not be closed. With `closes`, stdin ends after them. */
void execution_write(struct execution *self, const struct buffer *bytes, bool closes);

/* Notes that the output before a position has been read, so a command that holds it can go on. */
void execution_note_read(struct execution *self, uint64_t position);

/* Kills the process group, also what is left of it after the command itself has ended. */
void execution_kill(struct execution *self);

/* These count a call in and out that refers to the execution. */
void execution_hold(struct execution *self);
void execution_release(struct execution *self);

static inline bool execution_is_over(const struct execution *self)
{
    return self->state == EXECUTION_NOT_STARTED || self->state == EXECUTION_ENDED;
}
