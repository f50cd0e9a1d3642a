/*
 * files/files.h: a folder whose files can be moved, and the threads that do so.
 *
 * A disk may hang, so every touch of it is a step of a task, on a thread. Those threads have the
 * access of the user whose files these are, so the kernel checks each permission.
 */
#pragma once

#include "files/beneath.h"
#include "util/account.h"
#include "util/workers.h"

enum {
    FILES_MAX_TASKS = 64
};

struct files {
    struct loop *loop;
    struct root root;
    const struct account *user; /* NULL for our own */
    struct callback on_change;  /* a task has something new for the call that started it */
    struct workers workers;
    bool is_user[WORKERS_MAX]; /* by thread: whether it has taken that user's access */
    unsigned task_count;
};

struct file_task;

/* Does something on a thread. On failure it returns false, with errno set. */
typedef bool file_step(struct file_task *task);

/* Work in steps, one at a time. It is the first member of a larger struct. */
struct file_task {
    struct files *files;
    char *path;   /* relative to the root */
    bool is_busy; /* a step is under way, and what the step uses is the thread's */
    int failure;  /* the errno of the last step, or 0 */

    void (*on_step)(struct file_task *self); /* after each; NULL to tell the files' listener */
    file_step *release;                      /* frees what the larger struct holds */
    file_step *step;
    int step_failure;
    bool is_let_go;
    struct job job;
};

/* Checks that the user can use the folder, and starts the threads. Blocks. NULL on failure. */
struct files *files_new(struct loop *loop, const char *root, const struct account *user,
                        struct callback on_change, struct error *error);

/* Waits a moment for the disk, and frees all if it answers. Let go of every task first. Takes NULL.
 */
void files_free(struct files *self);

/* Allocates a zeroed struct of `size` bytes that starts with a task. Takes `path`. */
void *file_task_new(struct files *files, size_t size, char *path, file_step *release);

/* Starts a step of a task that is not busy. */
void file_task_run(struct file_task *self, file_step *step);

/* Lets go of a task. It is released and freed once any step that has started is over. */
void file_task_free(struct file_task *self);
