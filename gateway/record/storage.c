#include "record/storage.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "util/clock.h"

#define WRITE_TIMEOUT_US (10 * SECOND_US)
#define LAST_WRITE_TIMEOUT_US (30 * SECOND_US) /* it waits for all that the kernel holds */
#define MAX_QUEUED_VIDEO (4 * MIB)
#define LAST_LINE_ROOM (4 * KIB) /* kept free in the timeline, for saying that the disk is full */

struct patch {
    uint64_t offset;
    uint64_t value; /* in network order; its last `size` bytes are written */
    size_t size;
};

static void clear_writes(struct storage_writes *writes)
{
    buffer_destroy(&writes->video);
    buffer_destroy(&writes->patches);
    buffer_destroy(&writes->lines);
    *writes = (struct storage_writes){0};
}

static bool create_files(struct storage *self)
{
    const struct root *root = &self->task.files->root;
    bool was_there;
    self->has_begun = true;
    int folder = beneath_make_folder(root, self->task.path, &was_there)
                     ? beneath_open_folder(root, self->task.path)
                     : -1;
    if (folder < 0)
        return false;
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    if ((self->timeline.fd = openat(folder, TIMELINE_NAME, flags, DEFFILEMODE)) >= 0) {
        flock(self->timeline.fd, LOCK_EX); /* tells a live recording from an interrupted one */
        self->video.fd = openat(folder, VIDEO_NAME, flags, DEFFILEMODE);
    }
    close(folder);
    return self->video.fd >= 0;
}

static bool write_at(int fd, const uint8_t *bytes, size_t count, uint64_t offset)
{
    for (size_t done = 0; done < count;) {
        ssize_t written = pwrite(fd, bytes + done, count - done, (off_t)(offset + done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

/* Appends all of the bytes, or none. */
static bool append(struct stored_file *file, const struct buffer *bytes)
{
    if (write_at(file->fd, bytes->data, bytes->length, file->size)) {
        file->size += bytes->length;
        return true;
    }
    int failure = errno;
    (void)!ftruncate(file->fd, (off_t)file->size);
    errno = failure;
    return false;
}

static bool write_video(struct storage *self)
{
    const struct patch *patches = (const void *)self->writing.patches.data;
    bool is_written = append(&self->video, &self->writing.video);
    for (size_t i = 0; is_written && i < self->writing.patches.length / sizeof *patches; i++)
        is_written =
            write_at(self->video.fd, (const uint8_t *)(&patches[i].value + 1) - patches[i].size,
                     patches[i].size, patches[i].offset);
    return is_written;
}

static bool write_lines(struct storage *self)
{
    const struct buffer *lines = &self->writing.lines;
    if (lines->length > 0 && !self->is_last_write &&
        fallocate(self->timeline.fd, FALLOC_FL_KEEP_SIZE, (off_t)self->timeline.size,
                  (off_t)(lines->length + LAST_LINE_ROOM)) != 0 &&
        (errno == ENOSPC || errno == EDQUOT))
        return false;
    return append(&self->timeline, lines);
}

static bool write_all(struct file_task *task)
{
    struct storage *self = CONTAINER_OF(task, struct storage, task);
    if (!self->has_begun && !create_files(self))
        return false;
    int failure = write_video(self) ? 0 : errno;
    if (!write_lines(self))
        failure = failure ? failure : errno;
    if (self->is_last_write &&
        (fdatasync(self->video.fd) != 0 || fdatasync(self->timeline.fd) != 0))
        failure = failure ? failure : errno;
    if (self->is_last_write)
        flock(self->timeline.fd, LOCK_UN);
    errno = failure;
    return failure == 0;
}

static bool release(struct file_task *task)
{
    struct storage *self = CONTAINER_OF(task, struct storage, task);
    if (self->video.fd >= 0)
        close(self->video.fd);
    if (self->timeline.fd >= 0)
        close(self->timeline.fd);
    clear_writes(&self->queued);
    clear_writes(&self->writing);
    return true;
}

void storage_flush(struct storage *self)
{
    struct storage_writes *queued = &self->queued;
    bool has_work = queued->video.length || queued->patches.length || queued->lines.length;
    if (self->task.is_busy || self->is_closed || !(has_work || self->is_closing))
        return;
    self->writing = *queued;
    *queued = (struct storage_writes){0};
    self->is_last_write = self->is_closing;
    file_task_run(&self->task, write_all);
    timer_start(&self->timeout, self->is_last_write ? LAST_WRITE_TIMEOUT_US : WRITE_TIMEOUT_US);
}

static void on_written(struct file_task *task)
{
    struct storage *self = CONTAINER_OF(task, struct storage, task);
    timer_stop(&self->timeout);
    clear_writes(&self->writing);
    self->has_video = self->video.size > 0;
    self->is_closed = self->is_last_write;
    if (task->failure) { /* later frames would build on those that are lost */
        self->queued.video.length = self->queued.patches.length = 0;
        self->failure = self->failure ? self->failure : task->failure;
    }
    storage_flush(self);
    callback_run(self->on_change);
}

static void on_timeout(void *context)
{
    struct storage *self = context;
    self->failure = self->failure ? self->failure : STORAGE_TOO_SLOW;
    callback_run(self->on_change);
}

struct storage *storage_new(struct files *files, const char *folder, struct callback on_change)
{
    struct storage *self = file_task_new(files, sizeof *self, must_have(strdup(folder)), release);
    self->task.on_step = on_written;
    self->on_change = on_change;
    self->video.fd = self->timeline.fd = -1;
    timer_init(&self->timeout, files->loop, on_timeout, self);
    return self;
}

void storage_free(struct storage *self)
{
    timer_stop(&self->timeout);
    file_task_free(&self->task);
}

void storage_add_video(struct storage *self, const struct buffer *bytes)
{
    if (self->failure)
        return;
    buffer_put(&self->queued.video, bytes->data, bytes->length);
    self->video_size += bytes->length;
}

void storage_add_line(struct storage *self, const char *line)
{
    buffer_printf(&self->queued.lines, "%s\n", line);
    self->timeline_size += strlen(line) + 1;
}

void storage_patch_video(struct storage *self, uint64_t offset, uint64_t value, size_t size)
{
    if (!self->failure)
        buffer_put(&self->queued.patches, &(struct patch){offset, htobe64(value), size},
                   sizeof(struct patch));
}

void storage_close(struct storage *self)
{
    self->is_closing = true;
    storage_flush(self);
}

bool storage_is_behind(const struct storage *self)
{
    return self->queued.video.length > MAX_QUEUED_VIDEO;
}
