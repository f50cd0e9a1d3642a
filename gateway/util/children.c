#include "util/children.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/clock.h"

struct early_exit {
    pid_t pid;
    int status;
};

bool children_init(struct children *self, struct loop *loop, const char *display,
                   struct children_settings settings, struct callback on_change,
                   struct error *error)
{
    *self = (struct children){
        .loop = loop, .display = display, .settings = settings, .on_change = on_change};
    return workers_init(&self->worker, loop, 1, error);
}

void children_destroy(struct children *self)
{
    workers_destroy(&self->worker);
    buffer_destroy(&self->early_exits);
}

static struct process_spec spec_of(const struct child *self)
{
    return (struct process_spec){.argv = (const char *const *)self->order.arguments.items,
                                 .variables = (const char *const *)self->order.variables.items,
                                 .folder = self->order.folder,
                                 .fate = self->order.fate,
                                 .display = self->owner->display,
                                 .user = self->owner->settings.user,
                                 .secrets = self->owner->settings.secrets,
                                 .quiet = true};
}

static void announce(struct child *self)
{
    callback_run(self->on_change);
    callback_run(self->owner->on_change);
}

static void on_errors(void *context)
{
    struct child *self = context;
    char text[sizeof self->last_words + 64 * KIB]; /* all that a pipe holds */
    size_t length = strlen(self->last_words);
    memcpy(text, self->last_words, length);
    ssize_t count = read(self->errors.fd, text + length, sizeof text - length);
    if (count == 0) {
        watch_stop(&self->errors);
        child_close_pipe(self, STDERR_FILENO);
    }
    length += (size_t)MAX(count, 0);
    size_t kept = MIN(length, sizeof self->last_words - 1);
    memcpy(self->last_words, text + length - kept, kept);
    self->last_words[kept] = '\0';
}

const char *child_last_words(struct child *self)
{
    if (self->errors.loop)
        on_errors(self);
    for (size_t length = strlen(self->last_words);
         length > 0 && isspace((unsigned char)self->last_words[length - 1]);)
        self->last_words[--length] = '\0';
    return self->last_words;
}

static void on_report(void *context)
{
    struct child *self = context;
    watch_stop(&self->report);
    struct process_spec spec = spec_of(self);
    bool is_loaded = process_read_report(self->report_fd, &spec, &self->failure);
    self->report_fd = -1;
    self->state = is_loaded ? CHILD_RUNNING : CHILD_NOT_STARTED;
    if (is_loaded && self->order.keeps_last_words)
        watch_start(&self->errors, self->owner->loop, self->pipes[STDERR_FILENO], on_errors, self);
    announce(self);
}

static void note_exit(struct child *self, int status)
{
    if (self->state == CHILD_STARTING)
        on_report(self);
    if (self->state != CHILD_RUNNING)
        return;
    self->state = CHILD_ENDED;
    self->status = status;
    self->ended_us = clock_now_us();
    announce(self);
}

static bool is_any_forking(const struct children *self)
{
    const struct child *child;
    LIST_FOREACH (child, &self->all, entry)
        if (child->state == CHILD_FORKING)
            return true;
    return false;
}

void children_on_exit(struct children *self, pid_t pid, int status)
{
    if (is_any_forking(self))
        buffer_put(&self->early_exits, &(struct early_exit){pid, status},
                   sizeof(struct early_exit));
    struct child *child;
    LIST_FOREACH (child, &self->all, entry)
        if (child->state != CHILD_FORKING && child->pid == pid)
            note_exit(child, status);
}

/* Makes one of the pipes, keeps our end, and sets `*its_end`. */
static bool make_pipe(struct child *self, int number, int *its_end)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_set(&self->failure, "cannot make a pipe: %s", strerror(errno));
    *its_end = ends[number != STDIN_FILENO];
    self->pipes[number] = ends[number == STDIN_FILENO];
    fcntl(self->pipes[number], F_SETFL, O_NONBLOCK);
    /* Only a pipe's owner can open it again, as `echo >/dev/stderr` does. */
    const struct account *user = self->owner->settings.user;
    return !user || fchown(*its_end, user->uid, user->gid) == 0 ||
           error_set(&self->failure, "cannot give a pipe to %.100s: %s", user->name,
                     strerror(errno));
}

static void fork_process(struct job *job, int worker)
{
    (void)worker;
    struct child *self = CONTAINER_OF(job, struct child, fork_job);
    struct process_spec spec = spec_of(self);
    int *its_ends[CHILD_PIPES] = {&spec.input_fd, &spec.output_fd, &spec.error_fd};
    bool has_pipes = true;
    for (int number = 0; number < CHILD_PIPES && has_pipes; number++)
        has_pipes = !self->order.wants_pipe[number] || make_pipe(self, number, its_ends[number]);

    int report_fd;
    pid_t pid = has_pipes ? process_fork(&spec, &report_fd, &self->failure) : -1;
    if (pid > 0) {
        self->pid = pid;
        self->report_fd = report_fd;
    }
    for (int number = 0; number < CHILD_PIPES; number++)
        if (*its_ends[number])
            close(*its_ends[number]);
}

static void follow(struct child *self)
{
    struct children *owner = self->owner;
    self->state = CHILD_STARTING;
    watch_start(&self->report, owner->loop, self->report_fd, on_report, self);
    announce(self);
    const struct early_exit *exits = (const void *)owner->early_exits.data;
    for (size_t i = 0; i < owner->early_exits.length / sizeof *exits; i++)
        if (exits[i].pid == self->pid)
            note_exit(self, exits[i].status);
}

static void on_forked(struct job *job)
{
    struct child *self = CONTAINER_OF(job, struct child, fork_job);
    if (!self->is_let_go && self->pid) {
        follow(self);
    } else if (!self->is_let_go) {
        self->state = CHILD_NOT_STARTED;
        announce(self);
    }
    if (!is_any_forking(self->owner))
        buffer_destroy(&self->owner->early_exits);
}

struct child *child_start(struct children *owner, struct child_order order,
                          struct callback on_change)
{
    struct child *self = must_calloc(1, sizeof *self);
    *self = (struct child){.owner = owner,
                           .order = order,
                           .on_change = on_change,
                           .pipes = {-1, -1, -1},
                           .fork_job = {.run = fork_process, .done = on_forked},
                           .report_fd = -1};
    LIST_INSERT_HEAD(&owner->all, self, entry);
    workers_submit(&owner->worker, &self->fork_job);
    return self;
}

void child_close_pipe(struct child *self, int number)
{
    if (self->pipes[number] >= 0)
        close(self->pipes[number]);
    self->pipes[number] = -1;
}

/*
 * Starts a `cat` that drains a pipe, unless nobody writes to it any more. With no reader, a writer
 * would die of SIGPIPE, and it may outlive us.
 */
static void leave_to_cat(const struct child *self, int fd)
{
    char ignored;
    if (fd < 0 || read(fd, &ignored, 1) == 0)
        return;
    struct process_spec cat = {.argv = (const char *[]){"cat", NULL},
                               .user = self->owner->settings.user,
                               .secrets = self->owner->settings.secrets,
                               .fate = PROCESS_LIVES_ON,
                               .quiet = true,
                               .input_fd = fd};
    struct error failure;
    int report_fd;
    fcntl(fd, F_SETFL, 0);
    if (process_fork(&cat, &report_fd, &failure) > 0)
        close(report_fd);
}

static void leave_pipes(struct job *job, int worker)
{
    (void)worker;
    struct child *self = CONTAINER_OF(job, struct child, leave_job);
    for (int number = 0; number < CHILD_PIPES; number++) {
        if (number != STDIN_FILENO)
            leave_to_cat(self, self->pipes[number]);
        child_close_pipe(self, number);
    }
}

void child_order_destroy(struct child_order *self)
{
    string_list_destroy(&self->arguments);
    string_list_destroy(&self->variables);
    free(self->folder);
}

static void destroy(struct job *job)
{
    struct child *self = CONTAINER_OF(job, struct child, leave_job);
    if (self->report_fd >= 0)
        close(self->report_fd);
    child_order_destroy(&self->order);
    free(self);
}

/* There is one thread, so the last job comes after a fork that is still under way. */
void child_free(struct child *self)
{
    watch_stop(&self->report);
    watch_stop(&self->errors);
    LIST_REMOVE(self, entry);
    self->is_let_go = true;
    self->leave_job = (struct job){.run = leave_pipes, .done = destroy};
    workers_cancel(&self->owner->worker, &self->fork_job);
    workers_submit(&self->owner->worker, &self->leave_job);
}
