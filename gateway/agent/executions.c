#include "agent/executions.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "access/secret.h"
#include "util/clock.h"

#define READ_SIZE (64 * KIB)

/* Short of the log's size by a read from each pipe, and by what a character's start may need. */
#define MAX_HELD_OUTPUT (OUTPUT_LOG_SIZE - 4 * READ_SIZE)

/* All commands together are read at 100 MB/s at most, so that a flood leaves the loop its time. */
#define BYTES_PER_PERIOD MIB
#define PERIOD_US (10 * MILLISECOND_US)

/* After this long with no reader, its caller is taken to have died, and the command goes on. */
#define HOLD_TIMEOUT_US (600 * SECOND_US)

static void close_pipe(struct execution *self, int number)
{
    watch_stop(&self->pipes[number].watch);
    child_close_pipe(self->child, number);
}

/* Moves bytes from a pipe to the log. */
static void read_output(struct execution *self, int number)
{
    struct executions *owner = self->owner;
    struct execution_pipe *pipe = &self->pipes[number];
    uint8_t bytes[READ_SIZE];
    ssize_t count = read(self->child->pipes[number], bytes, MIN(sizeof bytes, pipe->left));
    pipe->left = count > 0 ? pipe->left - (size_t)count : self->has_exited ? 0 : pipe->left;
    if (count == 0)
        close_pipe(self, number);
    if (count <= 0)
        return;
    output_log_add(&self->output, number == STDERR_FILENO, bytes, (size_t)count);
    owner->period_bytes += (size_t)count;
    if (!timer_is_running(&owner->period))
        timer_start(&owner->period, PERIOD_US);
    if (self->users > 0)
        callback_run(owner->on_output);
}

static void drop_input(struct execution *self)
{
    buffer_destroy(&self->input);
    self->input_written = 0;
}

static void write_input(struct execution *self)
{
    ssize_t count = write(self->child->pipes[STDIN_FILENO], self->input.data + self->input_written,
                          self->input.length - self->input_written);
    bool has_no_reader = count < 0 && errno != EAGAIN;
    self->input_written += (size_t)MAX(count, 0);
    self->is_input_closed |= has_no_reader;
    if (has_no_reader || self->input_written == self->input.length)
        drop_input(self);
}

static void stop_following(struct execution *self)
{
    for (int number = 0; number < CHILD_PIPES; number++)
        watch_stop(&self->pipes[number].watch);
    timer_stop(&self->timeout);
    timer_stop(&self->hold_timeout);
    drop_input(self);
    self->is_input_closed = true;
}

static void announce_state(const struct execution *self)
{
    if (self->owner->on_state)
        self->owner->on_state(self->owner->on_output.context, self);
}

static void end(struct execution *self)
{
    self->state = self->has_exited ? EXECUTION_ENDED : EXECUTION_NOT_STARTED;
    self->status = self->child->status;
    self->failure = self->child->failure;
    self->ended_us = clock_now_us();
    stop_following(self);
    timer_start(&self->owner->tidy, 0);
    announce_state(self);
    callback_run(self->owner->on_output);
}

static bool has_output_to_come(const struct execution *self, int number)
{
    return self->child->pipes[number] >= 0 && self->pipes[number].left > 0;
}

static loop_callback on_pipe;

/* Watches the pipes that have something to do, and ends what has come to its end. */
static void update_pipes(struct execution *self)
{
    if (self->state != EXECUTION_RUNNING)
        return;
    if (self->has_exited && !has_output_to_come(self, STDOUT_FILENO) &&
        !has_output_to_come(self, STDERR_FILENO)) {
        end(self);
        return;
    }
    if (self->is_input_closed && self->input.length == 0)
        close_pipe(self, STDIN_FILENO);
    bool is_held = self->holds_output && !self->is_killed &&
                   self->output.end - self->read_up_to >= MAX_HELD_OUTPUT;
    if (!is_held || self->owner->is_output_hidden)
        timer_stop(&self->hold_timeout);
    else if (!timer_is_running(&self->hold_timeout))
        timer_start(&self->hold_timeout, HOLD_TIMEOUT_US);

    bool may_read = !is_held && self->owner->period_bytes < BYTES_PER_PERIOD;
    for (int number = 0; number < CHILD_PIPES; number++) {
        struct execution_pipe *pipe = &self->pipes[number];
        if (number == STDIN_FILENO ? self->input.length == 0
                                   : !(may_read && has_output_to_come(self, number))) {
            watch_stop(&pipe->watch);
        } else if (!pipe->watch.loop) {
            watch_start(&pipe->watch, self->owner->children->loop, self->child->pipes[number],
                        on_pipe, pipe);
            watch_set_events(&pipe->watch, number == STDIN_FILENO ? EPOLLOUT : EPOLLIN);
        }
    }
}

static void update_all_pipes(struct executions *self)
{
    struct execution *execution;
    TAILQ_FOREACH (execution, &self->all, entry)
        update_pipes(execution);
}

static void on_new_period(void *context)
{
    struct executions *self = context;
    self->period_bytes = 0;
    update_all_pipes(self);
}

static void on_pipe(void *context)
{
    struct execution_pipe *pipe = context;
    struct execution *self = pipe->execution;
    int number = (int)(pipe - self->pipes);
    if (number == STDIN_FILENO)
        write_input(self);
    else
        read_output(self, number);
    update_pipes(self);
}

/* Only what the pipes hold now is still to be read: a child of the command may write for ever. */
static void note_exit(struct execution *self)
{
    self->has_exited = true;
    timer_stop(&self->timeout);
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++) {
        int left = 0;
        if (self->child->pipes[number] >= 0)
            ioctl(self->child->pipes[number], FIONREAD, &left);
        self->pipes[number].left = (size_t)left;
    }
}

static void on_child_change(void *context)
{
    struct execution *self = context;
    const struct child *child = self->child;
    self->pid = child->pid;
    if (child->state == CHILD_NOT_STARTED)
        end(self);
    else if (child->state == CHILD_ENDED)
        note_exit(self);
    else if (child->state == CHILD_RUNNING)
        self->state = EXECUTION_RUNNING;
    if (self->is_killed && child->state != CHILD_ENDED)
        execution_kill(self);
    update_pipes(self);
}

static void forget(struct execution *self)
{
    stop_following(self);
    if (self->child)
        child_free(self->child);
    TAILQ_REMOVE(&self->owner->all, self, entry);
    string_list_destroy(&self->arguments);
    output_log_destroy(&self->output);
    free(self->folder);
    free(self->script);
    free(self);
}

static bool awaits_reader(const struct execution *self)
{
    return self->holds_output && self->read_up_to < self->output.end;
}

/* Of the executions that await their reader, or of the others: the next to be forgotten, or NULL.
 */
static struct execution *find_surplus(const struct executions *self, bool is_unread)
{
    unsigned count = 0;
    struct execution *oldest = NULL;
    struct execution *execution;
    TAILQ_FOREACH (execution, &self->all, entry) {
        if (!execution_is_over(execution) || execution->users > 0 ||
            awaits_reader(execution) != is_unread)
            continue;
        if (execution->state == EXECUTION_NOT_STARTED)
            return execution;
        count++;
        if (!oldest || execution->ended_us < oldest->ended_us)
            oldest = execution;
    }
    return count > EXECUTIONS_MAX_ENDED ? oldest : NULL;
}

static void tidy(void *context)
{
    struct executions *self = context;
    struct execution *execution;
    TAILQ_FOREACH (execution, &self->all, entry) {
        if (execution_is_over(execution) && execution->child) {
            child_free(execution->child);
            execution->child = NULL;
        }
    }
    if ((execution = find_surplus(self, false)) || (execution = find_surplus(self, true))) {
        forget(execution);
        timer_start(&self->tidy, 0);
    }
}

void executions_init(struct executions *self, struct children *children, const char *folder,
                     struct callback on_output)
{
    *self = (struct executions){.children = children, .folder = folder, .on_output = on_output};
    TAILQ_INIT(&self->all);
    timer_init(&self->period, children->loop, on_new_period, self);
    timer_init(&self->tidy, children->loop, tidy, self);
}

void executions_destroy(struct executions *self)
{
    for (struct execution *execution = TAILQ_FIRST(&self->all), *next; execution;
         execution = next) {
        next = TAILQ_NEXT(execution, entry);
        if (!execution_is_over(execution))
            execution_kill(execution);
        forget(execution);
    }
    timer_stop(&self->tidy);
    timer_stop(&self->period);
}

void executions_set_output_hidden(struct executions *self, bool is_hidden)
{
    self->is_output_hidden = is_hidden;
    update_all_pipes(self);
}

bool executions_are_full(const struct executions *self)
{
    unsigned count = 0;
    const struct execution *execution;
    TAILQ_FOREACH (execution, &self->all, entry)
        count += !execution_is_over(execution);
    return count >= EXECUTIONS_MAX_RUNNING;
}

struct execution *executions_find(const struct executions *self, const char *id)
{
    struct execution *execution;
    TAILQ_FOREACH (execution, &self->all, entry)
        if (strcmp(execution->id, id) == 0 && execution->state != EXECUTION_NOT_STARTED)
            break;
    return execution;
}

bool executions_have_room_for_input(const struct executions *self,
                                    const struct execution *execution, size_t count)
{
    size_t total = count;
    const struct execution *each;
    TAILQ_FOREACH (each, &self->all, entry)
        total += each->input.length - each->input_written;
    size_t own = count + (execution ? execution->input.length - execution->input_written : 0);
    return total <= EXECUTIONS_MAX_UNREAD_INPUT && own <= EXECUTION_MAX_UNREAD_INPUT;
}

static void on_timeout(void *context)
{
    struct execution *self = context;
    self->has_timed_out = true;
    execution_kill(self);
}

static void stop_holding(void *context)
{
    struct execution *self = context;
    self->holds_output = false;
    update_pipes(self);
}

static char *resolve_folder(const struct executions *self, const char *folder)
{
    struct buffer path = {0};
    if (!folder || *folder != '/')
        buffer_printf(&path, "%s%s", self->folder, folder && self->folder[1] ? "/" : "");
    buffer_printf(&path, "%s", folder ? folder : "");
    return buffer_text(&path);
}

struct execution *execution_start(struct executions *owner, struct execution_order order)
{
    struct execution *self = must_calloc(1, sizeof *self);
    *self = (struct execution){.owner = owner,
                               .script = order.script ? must_have(strdup(order.script)) : NULL,
                               .folder = resolve_folder(owner, order.folder),
                               .started_wall_us = clock_wall_us(),
                               .holds_output = order.holds_output};
    for (int number = 0; number < CHILD_PIPES; number++)
        self->pipes[number] = (struct execution_pipe){.execution = self, .left = SIZE_MAX};
    secret_generate(self->id, EXECUTION_ID_LENGTH);
    for (size_t i = 0; !order.script && i < order.arguments.count; i++)
        string_list_add(&self->arguments, "%s", order.arguments.items[i]);
    timer_init(&self->timeout, owner->children->loop, on_timeout, self);
    timer_init(&self->hold_timeout, owner->children->loop, stop_holding, self);
    if (order.timeout_us)
        timer_start(&self->timeout, order.timeout_us);
    TAILQ_INSERT_TAIL(&owner->all, self, entry);
    announce_state(self);

    struct child_order child = {.arguments = order.arguments,
                                .variables = order.variables,
                                .folder = must_have(strdup(self->folder)),
                                .fate = PROCESS_IS_KILLED,
                                .wants_pipe = {true, true, true}};
    self->child = child_start(owner->children, child, (struct callback){on_child_change, self});
    return self;
}

void execution_write(struct execution *self, const struct buffer *bytes, bool closes)
{
    if (self->input_written > self->input.length / 2) {
        self->input.length -= self->input_written;
        memmove(self->input.data, self->input.data + self->input_written, self->input.length);
        self->input_written = 0;
    }
    buffer_put(&self->input, bytes->data, bytes->length);
    self->is_input_closed = closes;
    update_pipes(self);
}

void execution_note_read(struct execution *self, uint64_t position)
{
    self->read_up_to = MAX(self->read_up_to, position);
    update_pipes(self);
}

void execution_kill(struct execution *self)
{
    self->is_killed = true;
    if (!self->pid)
        return;
    /* A group's id is not used again while it has members. So once its leader has been reaped, a
     * process with that id is a stranger, and the group is empty. */
    bool is_stranger = (self->has_exited || execution_is_over(self)) && getpgid(self->pid) >= 0;
    if (!is_stranger && kill(-self->pid, SIGKILL) < 0 && self->state == EXECUTION_STARTING)
        kill(self->pid, SIGKILL); /* it does not lead a group yet */
    update_pipes(self);
}

void execution_hold(struct execution *self)
{
    self->users++;
}

void execution_release(struct execution *self)
{
    self->users--;
    timer_start(&self->owner->tidy, 0);
}
