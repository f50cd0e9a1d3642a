#include "files/download.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define READ_SIZE (256 * KIB)
#define SEND_SIZE (4 * MIB)

static bool open_file(struct file_task *task)
{
    struct download *self = CONTAINER_OF(task, struct download, task);
    self->fd = beneath_open_file(&task->files->root, task->path, &self->state);
    return self->fd >= 0;
}

static bool move_on(struct download *self, ssize_t count)
{
    if (count <= 0) {
        errno = count == 0 ? ENODATA : errno;
        return false;
    }
    self->offset += (uint64_t)count;
    self->left -= (uint64_t)count;
    return true;
}

static bool read_piece(struct file_task *task)
{
    struct download *self = CONTAINER_OF(task, struct download, task);
    size_t size = MIN(self->left, READ_SIZE);
    self->piece.length = 0;
    ssize_t count = pread(self->fd, buffer_reserve(&self->piece, size), size, (off_t)self->offset);
    self->piece.length = (size_t)MAX(count, 0);
    return move_on(self, count);
}

static bool send_piece(struct file_task *task)
{
    struct download *self = CONTAINER_OF(task, struct download, task);
    off_t offset = (off_t)self->offset;
    ssize_t count = sendfile(self->socket, self->fd, &offset, MIN(self->left, SEND_SIZE));
    return move_on(self, count) || errno == EAGAIN;
}

static bool release(struct file_task *task)
{
    struct download *self = CONTAINER_OF(task, struct download, task);
    if (self->fd >= 0)
        close(self->fd);
    if (self->socket >= 0)
        close(self->socket);
    buffer_destroy(&self->piece);
    return true;
}

static void on_step(struct file_task *task)
{
    struct download *self = CONTAINER_OF(task, struct download, task);
    callback_run(self->on_piece.run ? self->on_piece : task->files->on_change);
}

struct download *download_start(struct files *files, char *path)
{
    struct download *self = file_task_new(files, sizeof *self, path, release);
    self->task.on_step = on_step;
    self->fd = self->socket = -1;
    file_task_run(&self->task, open_file);
    return self;
}

void download_read(struct download *self)
{
    file_task_run(&self->task, read_piece);
}

void download_send(struct download *self, int socket)
{
    if (self->socket < 0)
        self->socket = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    file_task_run(&self->task, send_piece);
}
