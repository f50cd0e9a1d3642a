#include "files/files.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/clock.h"

#define SHUTDOWN_TIMEOUT_US (2 * SECOND_US)

struct root_check {
    struct root *root;
    const char *path;
    struct error *error;
    bool is_good;
};

static void check_root(void *context)
{
    struct root_check *check = context;
    check->is_good = root_init(check->root, check->path, check->error);
}

struct files *files_new(struct loop *loop, const char *root, const struct account *user,
                        struct callback on_change, struct error *error)
{
    struct files *self = must_calloc(1, sizeof *self);
    *self = (struct files){.loop = loop, .user = user, .on_change = on_change};
    struct root_check check = {&self->root, root, error, false};
    if (account_act(user, check_root, &check, error) && check.is_good &&
        workers_init(&self->workers, loop, WORKERS_MAX, error))
        return self;
    free(self);
    return NULL;
}

void files_free(struct files *self)
{
    if (!self)
        return;
    uint64_t deadline_us = clock_now_us() + SHUTDOWN_TIMEOUT_US;
    while (self->task_count > 0 && clock_now_us() < deadline_us)
        loop_dispatch(self->loop, 100);
    if (self->task_count > 0) {
        workers_abandon(&self->workers);
        return;
    }
    workers_destroy(&self->workers);
    free(self);
}

static void run_step(struct job *job, int worker)
{
    struct file_task *self = CONTAINER_OF(job, struct file_task, job);
    struct files *files = self->files;
    if (files->user && !files->is_user[worker])
        files->is_user[worker] = account_enter_on_thread(files->user);
    bool may_run = !files->user || files->is_user[worker] || self->step == self->release;
    self->step_failure = may_run && self->step(self) ? 0 : errno;
}

static void on_step_done(struct job *job)
{
    struct file_task *self = CONTAINER_OF(job, struct file_task, job);
    self->is_busy = false;
    self->failure = self->step_failure;
    if (self->step == self->release) {
        self->files->task_count--;
        free(self->path);
        free(self);
    } else if (self->is_let_go) {
        file_task_run(self, self->release);
    } else if (self->on_step) {
        self->on_step(self);
    } else {
        callback_run(self->files->on_change);
    }
}

void *file_task_new(struct files *files, size_t size, char *path, file_step *release)
{
    struct file_task *self = must_calloc(1, size);
    *self = (struct file_task){.files = files,
                               .path = path,
                               .release = release,
                               .job = {.run = run_step, .done = on_step_done}};
    files->task_count++;
    return self;
}

void file_task_run(struct file_task *self, file_step *step)
{
    self->step = step;
    self->is_busy = true;
    workers_submit(&self->files->workers, &self->job);
}

void file_task_free(struct file_task *self)
{
    self->is_let_go = true;
    if (self->is_busy)
        workers_cancel(&self->files->workers, &self->job);
    else
        file_task_run(self, self->release);
}
