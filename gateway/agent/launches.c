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

static void on_report(void *context)
{
    struct launch *self = context;
    int fd = self->report.fd;
    watch_stop(&self->report);
    bool is_loaded = process_read_report(fd, self->program, &self->failure);
    self->state = is_loaded ? LAUNCH_RUNNING : LAUNCH_NOT_STARTED;
    callback_run(self->owner->on_change);
}

static void close_watched(struct watch *watch)
{
    int fd = watch->loop ? watch->fd : -1;
    watch_stop(watch);
    if (fd >= 0)
        close(fd);
}

static void on_errors(void *context)
{
    struct launch *self = context;
    char text[sizeof self->stderr_tail + 64 * KIB]; /* all that a pipe holds */
    size_t length = strlen(self->stderr_tail);
    memcpy(text, self->stderr_tail, length);
    ssize_t count = read(self->errors.fd, text + length, sizeof text - length);
    if (count == 0)
        close_watched(&self->errors);
    length += (size_t)MAX(count, 0);
    size_t kept = MIN(length, sizeof self->stderr_tail - 1);
    memcpy(self->stderr_tail, text + length - kept, kept);
    self->stderr_tail[kept] = '\0';
}

void launches_init(struct launches *self, struct loop *loop, const char *display,
                   enum process_fate fate, struct callback on_change)
{
    *self =
        (struct launches){.loop = loop, .display = display, .fate = fate, .on_change = on_change};
}

struct launch *launch_start(struct launches *owner, const char *const *argv,
                            const struct window_tree *tree, struct error *error)
{
    int errors[2];
    if (pipe2(errors, O_CLOEXEC) < 0) {
        error_set(error, "cannot make a pipe: %s", strerror(errno));
        return NULL;
    }
    struct process_spec spec = {.argv = argv,
                                .display = owner->display,
                                .fate = owner->fate,
                                .quiet = true,
                                .error_fd = errors[1]};
    int report_fd;
    pid_t pid = process_fork(&spec, &report_fd, error);
    close(errors[1]);
    if (pid < 0) {
        close(errors[0]);
        return NULL;
    }

    struct launch *self = must_calloc(1, sizeof *self);
    *self = (struct launch){.owner = owner, .program = must_have(strdup(argv[0])), .pid = pid};
    fcntl(errors[0], F_SETFL, O_NONBLOCK);
    watch_start(&self->errors, owner->loop, errors[0], on_errors, self);
    watch_start(&self->report, owner->loop, report_fd, on_report, self);
    for (const struct window *window = tree->windows; window < tree->windows + tree->count;
         window++)
        if (window_tree_lists(tree, window))
            buffer_put(&self->old_windows,
                       &(struct old_window){window->id, digest_of(window->title)},
                       sizeof(struct old_window));
    LIST_INSERT_HEAD(&owner->all, self, entry);
    return self;
}

/*
 * Starts a `cat` that drains the program's stderr. With nobody reading that, the program would die
 * of SIGPIPE, and it may outlive us.
 */
static void leave_errors_to_cat(int fd)
{
    struct process_spec cat = {.argv = (const char *[]){"cat", NULL},
                               .fate = PROCESS_LIVES_ON,
                               .quiet = true,
                               .input_fd = fd};
    struct error ignored;
    int report_fd;
    fcntl(fd, F_SETFL, 0);
    if (process_fork(&cat, &report_fd, &ignored) > 0)
        close(report_fd);
}

void launch_free(struct launch *self)
{
    if (self->errors.loop)
        leave_errors_to_cat(self->errors.fd);
    close_watched(&self->errors);
    close_watched(&self->report);
    LIST_REMOVE(self, entry);
    buffer_destroy(&self->old_windows);
    free(self->program);
    free(self);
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
    struct launch *launch;
    LIST_FOREACH (launch, &self->all, entry) {
        if (launch->pid != pid || launch->state == LAUNCH_ENDED)
            continue;
        if (launch->state == LAUNCH_STARTING)
            on_report(launch);
        if (launch->errors.loop)
            on_errors(launch);
        if (launch->state == LAUNCH_RUNNING)
            launch->state = LAUNCH_ENDED;
        launch->status = status;
        launch->ended_us = clock_now_us();
        callback_run(self->on_change);
    }
}
