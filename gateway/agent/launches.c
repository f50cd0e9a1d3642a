#include "agent/launches.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "access/secret.h"
#include "util/clock.h"
#include "util/text.h"

/* A running browser's time to open a window, before its old one is taken to have a new tab. */
#define NEW_WINDOW_TIMEOUT_US (1500 * MILLISECOND_US)

struct old_window {
    uint32_t id;
    struct digest title;
};

struct early_exit {
    pid_t pid;
    int status;
};

static void on_report(void *context)
{
    struct launch *self = context;
    watch_stop(&self->report);
    bool is_loaded = process_read_report(self->report_fd, self->program, &self->failure);
    self->report_fd = -1;
    self->state = is_loaded ? LAUNCH_RUNNING : LAUNCH_NOT_STARTED;
    callback_run(self->owner->on_change);
}

static void on_errors(void *context)
{
    struct launch *self = context;
    char text[sizeof self->stderr_tail + 64 * KIB]; /* all that a pipe holds */
    size_t length = strlen(self->stderr_tail);
    memcpy(text, self->stderr_tail, length);
    ssize_t count = read(self->errors_fd, text + length, sizeof text - length);
    if (count == 0) {
        watch_stop(&self->errors);
        close(self->errors_fd);
        self->errors_fd = -1;
    }
    length += (size_t)MAX(count, 0);
    size_t kept = MIN(length, sizeof self->stderr_tail - 1);
    memcpy(self->stderr_tail, text + length - kept, kept);
    self->stderr_tail[kept] = '\0';
}

static void note_exit(struct launch *self, int status)
{
    if (self->state == LAUNCH_STARTING)
        on_report(self);
    if (self->errors.loop)
        on_errors(self);
    if (self->state == LAUNCH_RUNNING)
        self->state = LAUNCH_ENDED;
    self->status = status;
    self->ended_us = clock_now_us();
    callback_run(self->owner->on_change);
}

static bool is_any_forking(const struct launches *self)
{
    const struct launch *launch;
    LIST_FOREACH (launch, &self->all, entry)
        if (launch->state == LAUNCH_FORKING)
            return true;
    return false;
}

bool launches_init(struct launches *self, struct loop *loop, const char *display,
                   enum process_fate fate, struct callback on_change, struct error *error)
{
    *self =
        (struct launches){.loop = loop, .display = display, .fate = fate, .on_change = on_change};
    return workers_init(&self->worker, loop, 1, error);
}

void launches_destroy(struct launches *self)
{
    workers_destroy(&self->worker);
    buffer_destroy(&self->early_exits);
}

/* Makes the list of the arguments, which the caller frees. The strings in it are borrowed. */
static const char **list_arguments(const struct launch *self)
{
    struct buffer list = {0};
    const char *end = self->program + self->arguments.length;
    for (const char *next = self->program; next < end; next += strlen(next) + 1)
        buffer_put(&list, &next, sizeof next);
    buffer_put(&list, &(const char *){NULL}, sizeof(const char *));
    return (const char **)list.data;
}

static void fork_program(struct job *job, int worker)
{
    (void)worker;
    struct launch *self = CONTAINER_OF(job, struct launch, fork_job);
    int errors[2];
    if (pipe2(errors, O_CLOEXEC) < 0) {
        error_set(&self->failure, "cannot make a pipe: %s", strerror(errno));
        return;
    }
    const char **argv = list_arguments(self);
    struct process_spec spec = {.argv = argv,
                                .display = self->owner->display,
                                .fate = self->owner->fate,
                                .quiet = true,
                                .error_fd = errors[1]};
    int report_fd;
    pid_t pid = process_fork(&spec, &report_fd, &self->failure);
    free(argv);
    close(errors[1]);
    if (pid < 0) {
        close(errors[0]);
        return;
    }
    fcntl(errors[0], F_SETFL, O_NONBLOCK);
    self->pid = pid;
    self->report_fd = report_fd;
    self->errors_fd = errors[0];
}

static void follow(struct launch *self)
{
    struct launches *owner = self->owner;
    self->state = LAUNCH_STARTING;
    watch_start(&self->errors, owner->loop, self->errors_fd, on_errors, self);
    watch_start(&self->report, owner->loop, self->report_fd, on_report, self);
    const struct early_exit *exits = (const void *)owner->early_exits.data;
    for (size_t i = 0; i < owner->early_exits.length / sizeof *exits; i++)
        if (exits[i].pid == self->pid)
            note_exit(self, exits[i].status);
}

static void on_forked(struct job *job)
{
    struct launch *self = CONTAINER_OF(job, struct launch, fork_job);
    if (!self->is_let_go && self->pid)
        follow(self);
    else
        self->state = LAUNCH_NOT_STARTED;
    if (!is_any_forking(self->owner))
        buffer_destroy(&self->owner->early_exits);
    callback_run(self->owner->on_change);
}

struct launch *launch_start(struct launches *owner, const char *const *argv,
                            const struct window_tree *tree)
{
    struct launch *self = must_calloc(1, sizeof *self);
    *self = (struct launch){.owner = owner,
                            .fork_job = {.run = fork_program, .done = on_forked},
                            .report_fd = -1,
                            .errors_fd = -1};
    for (; *argv; argv++)
        buffer_put(&self->arguments, *argv, strlen(*argv) + 1);
    self->program = buffer_text(&self->arguments);
    for (const struct window *window = tree->windows; window < tree->windows + tree->count;
         window++)
        if (window_tree_lists(tree, window))
            buffer_put(&self->old_windows,
                       &(struct old_window){window->id, digest_of(window->title)},
                       sizeof(struct old_window));
    LIST_INSERT_HEAD(&owner->all, self, entry);
    workers_submit(&owner->worker, &self->fork_job);
    return self;
}

/*
 * Starts a `cat` that drains the program's stderr. With nobody reading that, the program would die
 * of SIGPIPE, and it may outlive us.
 */
static void leave_errors_to_cat(struct job *job, int worker)
{
    (void)worker;
    const struct launch *self = CONTAINER_OF(job, struct launch, leave_job);
    if (self->errors_fd < 0)
        return;
    struct process_spec cat = {.argv = (const char *[]){"cat", NULL},
                               .fate = PROCESS_LIVES_ON,
                               .quiet = true,
                               .input_fd = self->errors_fd};
    struct error ignored;
    int report_fd;
    fcntl(self->errors_fd, F_SETFL, 0);
    if (process_fork(&cat, &report_fd, &ignored) > 0)
        close(report_fd);
    close(self->errors_fd);
}

static void destroy(struct job *job)
{
    struct launch *self = CONTAINER_OF(job, struct launch, leave_job);
    if (self->report_fd >= 0)
        close(self->report_fd);
    buffer_destroy(&self->old_windows);
    buffer_destroy(&self->arguments);
    free(self);
}

/* There is one thread, so the last job comes after a fork that is still under way. */
void launch_free(struct launch *self)
{
    watch_stop(&self->errors);
    watch_stop(&self->report);
    LIST_REMOVE(self, entry);
    self->is_let_go = true;
    self->leave_job = (struct job){.run = leave_errors_to_cat, .done = destroy};
    workers_cancel(&self->owner->worker, &self->fork_job);
    workers_submit(&self->owner->worker, &self->leave_job);
}

static const struct old_window *find_old(const struct launch *self, uint32_t id)
{
    const struct old_window *all = (const void *)self->old_windows.data;
    for (size_t i = 0; i < self->old_windows.length / sizeof *all; i++)
        if (all[i].id == id)
            return &all[i];
    return NULL;
}

/* Whether a window may be the program's. Old programs such as xeyes claim no process. */
static bool looks_like_its_own(const struct launch *self, const struct window *window)
{
    return window->pid == 0 || getsid((pid_t)window->pid) == self->pid ||
           text_contains_folded(window->class_name, basename(self->program));
}

const struct window *launch_find_window(const struct launch *self, const struct window_tree *tree)
{
    bool has_handed_over = self->state == LAUNCH_ENDED && self->status == 0;
    const struct window *other = NULL;
    for (const struct window *window = tree->windows; window < tree->windows + tree->count;
         window++) {
        if (!window_tree_lists(tree, window) || !window->is_viewable)
            continue;
        const struct old_window *old = find_old(self, window->id);
        struct digest title = digest_of(window->title);
        if (!old && looks_like_its_own(self, window))
            return window;
        if (has_handed_over && (!old || (!other && !digest_equal(&title, &old->title) &&
                                         clock_now_us() - self->ended_us > NEW_WINDOW_TIMEOUT_US)))
            other = window;
    }
    return other;
}

void launches_on_exit(struct launches *self, pid_t pid, int status)
{
    if (is_any_forking(self))
        buffer_put(&self->early_exits, &(struct early_exit){pid, status},
                   sizeof(struct early_exit));
    struct launch *launch;
    LIST_FOREACH (launch, &self->all, entry)
        if (launch->state != LAUNCH_FORKING && launch->state != LAUNCH_ENDED && launch->pid == pid)
            note_exit(launch, status);
}
