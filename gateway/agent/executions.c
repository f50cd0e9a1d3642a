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

/* Well short of the log's size, which must also take what the pipes hold when the command exits. */
#define MAX_HELD_OUTPUT (OUTPUT_LOG_SIZE / 2)

/* After this long with no reader, its caller is taken to have died, and the command goes on. */
#define HOLD_TIMEOUT_US (600 * SECOND_US)

static void close_pipe(struct execution *self, int number)
{
    watch_stop(&self->pipes[number].watch);
    child_close_pipe(self->child, number);
}

/* Moves bytes from a pipe to the log, and returns how many. */
static size_t read_output(struct execution *self, int number)
{
    uint8_t bytes[READ_SIZE];
    ssize_t count = read(self->child->pipes[number], bytes, sizeof bytes);
    if (count == 0)
        close_pipe(self, number);
    if (count > 0)
        output_log_add(&self->output, number == STDERR_FILENO, bytes, (size_t)count);
    return (size_t)MAX(count, 0);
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

static loop_callback on_pipe;

/* Watches the pipes that have something to do, and closes stdin when its time has come. */
static void update_pipes(struct execution *self)
{
    if (self->state != EXECUTION_RUNNING)
        return;
    if (self->is_input_closed && self->input.length == 0)
        close_pipe(self, STDIN_FILENO);
    bool is_held = self->holds_output && self->output.end - self->read_up_to >= MAX_HELD_OUTPUT;
    if (!is_held || self->owner->is_output_hidden)
        timer_stop(&self->hold_timeout);
    else if (!timer_is_running(&self->hold_timeout))
        timer_start(&self->hold_timeout, HOLD_TIMEOUT_US);
    for (int number = 0; number < CHILD_PIPES; number++) {
        struct execution_pipe *pipe = &self->pipes[number];
        int fd = self->child->pipes[number];
        if (fd < 0 || (number == STDIN_FILENO ? self->input.length == 0 : is_held)) {
            watch_stop(&pipe->watch);
        } else if (!pipe->watch.loop) {
            watch_start(&pipe->watch, self->owner->children->loop, fd, on_pipe, pipe);
            watch_set_events(&pipe->watch, number == STDIN_FILENO ? EPOLLOUT : EPOLLIN);
        }
    }
}

static void on_pipe(void *context)
{
    struct execution_pipe *pipe = context;
    struct execution *self = pipe->execution;
    int number = (int)(pipe - self->pipes);
    if (number == STDIN_FILENO)
        write_input(self);
    else if (read_output(self, number) > 0 && self->users > 0)
        callback_run(self->owner->on_output);
    update_pipes(self);
}

/* Reads what a pipe holds now, and no more: a child of the command may go on writing for ever. */
static void read_last_output(struct execution *self, int number)
{
    int left = 0;
    if (self->child->pipes[number] >= 0)
        ioctl(self->child->pipes[number], FIONREAD, &left);
    for (size_t count = 1; left > 0 && count > 0; left -= (int)count)
        count = read_output(self, number);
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

static void on_child_change(void *context)
{
    struct execution *self = context;
    const struct child *child = self->child;
    self->pid = child->pid;
    if (child->state == CHILD_STARTING || child->state == CHILD_RUNNING) {
        self->state = child->state == CHILD_RUNNING ? EXECUTION_RUNNING : EXECUTION_STARTING;
        if (self->is_killed)
            execution_kill(self);
        update_pipes(self);
        return;
    }
    if (child->state == CHILD_ENDED) {
        read_last_output(self, STDOUT_FILENO);
        read_last_output(self, STDERR_FILENO);
    }
    self->state = child->state == CHILD_ENDED ? EXECUTION_ENDED : EXECUTION_NOT_STARTED;
    self->status = child->status;
    self->failure = child->failure;
    self->ended_us = clock_now_us();
    stop_following(self);
    timer_start(&self->owner->tidy, 0);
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
    free(self);
}

/* The execution that is next to be forgotten, or NULL while all are to be kept. */
static struct execution *find_surplus(const struct executions *self)
{
    unsigned count = 0;
    struct execution *oldest = NULL;
    struct execution *execution;
    TAILQ_FOREACH (execution, &self->all, entry) {
        if (!execution_is_over(execution) || execution->users > 0)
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
    if ((execution = find_surplus(self))) {
        forget(execution);
        timer_start(&self->tidy, 0);
    }
}

void executions_init(struct executions *self, struct children *children, const char *folder,
                     struct callback on_output)
{
    *self = (struct executions){.children = children, .folder = folder, .on_output = on_output};
    TAILQ_INIT(&self->all);
    timer_init(&self->tidy, children->loop, tidy, self);
}

void executions_destroy(struct executions *self)
{
    timer_stop(&self->tidy);
    for (struct execution *execution = TAILQ_FIRST(&self->all), *next; execution;
         execution = next) {
        next = TAILQ_NEXT(execution, entry);
        if (!execution_is_over(execution))
            execution_kill(execution);
        forget(execution);
    }
}

void executions_set_output_hidden(struct executions *self, bool is_hidden)
{
    self->is_output_hidden = is_hidden;
    struct execution *execution;
    TAILQ_FOREACH (execution, &self->all, entry)
        update_pipes(execution);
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
    *self =
        (struct execution){.owner = owner,
                           .is_script = order.is_script,
                           .folder = resolve_folder(owner, order.folder),
                           .started_wall_us = clock_wall_us(),
                           .pipes = {{.execution = self}, {.execution = self}, {.execution = self}},
                           .holds_output = order.holds_output};
    secret_generate(self->id, EXECUTION_ID_LENGTH);
    for (size_t i = 0; i < order.arguments.count; i++)
        string_list_add(&self->arguments, "%s", order.arguments.items[i]);
    timer_init(&self->timeout, owner->children->loop, on_timeout, self);
    timer_init(&self->hold_timeout, owner->children->loop, stop_holding, self);
    if (order.timeout_us)
        timer_start(&self->timeout, order.timeout_us);
    TAILQ_INSERT_TAIL(&owner->all, self, entry);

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
    if (execution_is_over(self) && getpgid(self->pid) >= 0)
        return;
    if (kill(-self->pid, SIGKILL) < 0 && self->state == EXECUTION_STARTING)
        kill(self->pid, SIGKILL); /* it does not lead a group yet */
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
