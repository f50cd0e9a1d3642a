#include "files/upload.h"

/* Ends a step. A failure removes the draft before anyone can be told of it. */
static bool unless_failed(struct upload *self, bool is_done)
{
    if (!is_done)
        draft_discard(&self->draft);
    return is_done;
}

static bool open_draft(struct file_task *task)
{
    struct upload *self = CONTAINER_OF(task, struct upload, task);
    return unless_failed(self, draft_open(&self->draft, &task->files->root, task->path,
                                          self->stated_size, self->may_replace));
}

static bool write_draft(struct file_task *task)
{
    struct upload *self = CONTAINER_OF(task, struct upload, task);
    return unless_failed(self, draft_write(&self->draft, self->writing.data, self->writing.length));
}

static bool publish_draft(struct file_task *task)
{
    struct upload *self = CONTAINER_OF(task, struct upload, task);
    const struct root *root = &task->files->root;
    bool is_published = draft_publish(&self->draft, root, &self->has_replaced);
    /* A program may take the file away as soon as it is there. */
    if (is_published && !file_entry_read(&self->entry, root, task->path))
        fstat(self->draft.fd, &self->entry.state);
    draft_discard(&self->draft);
    return is_published;
}

static bool release(struct file_task *task)
{
    struct upload *self = CONTAINER_OF(task, struct upload, task);
    draft_discard(&self->draft);
    buffer_destroy(&self->arrived);
    buffer_destroy(&self->writing);
    file_entry_destroy(&self->entry);
    return true;
}

static void on_step(struct file_task *task)
{
    struct upload *self = CONTAINER_OF(task, struct upload, task);
    if (task->failure || self->state == UPLOAD_PUBLISHING) {
        self->state = task->failure ? UPLOAD_FAILED : UPLOAD_PUBLISHED;
        callback_run(task->files->on_change);
        return;
    }
    self->state = UPLOAD_ARRIVING;
    upload_advance(self);
    callback_run(self->on_room);
}

struct upload *upload_start(struct files *files, char *path, uint64_t stated_size, bool may_replace)
{
    struct upload *self = file_task_new(files, sizeof *self, path, release);
    self->task.on_step = on_step;
    self->stated_size = stated_size;
    self->may_replace = may_replace;
    file_task_run(&self->task, open_draft);
    return self;
}

size_t upload_room(const struct upload *self)
{
    return UPLOAD_BUFFER_SIZE - MIN(self->arrived.length, UPLOAD_BUFFER_SIZE);
}

void upload_advance(struct upload *self)
{
    if (self->state != UPLOAD_ARRIVING || self->task.is_busy)
        return;
    if (self->arrived.length > 0) {
        struct buffer written = self->writing;
        self->writing = self->arrived;
        self->arrived = written;
        self->arrived.length = 0;
        file_task_run(&self->task, write_draft);
    } else if (self->has_all) {
        self->state = UPLOAD_WRITTEN;
        callback_run(self->task.files->on_change);
    }
}

void upload_publish(struct upload *self)
{
    self->state = UPLOAD_PUBLISHING;
    file_task_run(&self->task, publish_draft);
}
