#include "util/spool.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define MAX_WAITING_BYTES (256 * KIB)

enum {
    FLUSH_TIMEOUT_S = 2
};

struct spool_line {
    struct buffer text;
    STAILQ_ENTRY(spool_line) entry;
};

void spool_init(struct spool *self, int fd, struct buffer (*describe_loss)(unsigned count))
{
    *self = (struct spool){.fd = fd,
                           .describe_loss = describe_loss,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .on_drained = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&self->waiting);
}

static struct buffer take_oldest(struct spool *self)
{
    struct spool_line *line = STAILQ_FIRST(&self->waiting);
    struct buffer text = line->text;
    STAILQ_REMOVE_HEAD(&self->waiting, entry);
    self->waiting_bytes -= text.length;
    free(line);
    return text;
}

static void write_all(int fd, const struct buffer *text)
{
    for (size_t done = 0; done < text->length;) {
        ssize_t count = write(fd, text->data + done, text->length - done);
        if (count > 0)
            done += (size_t)count;
        else if (count < 0 && errno == EAGAIN) /* another program has made it non-blocking */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        else
            return;
    }
}

/* Writes one line at a time, so that no other program's output lands in the middle of one. */
static void *drain(void *argument)
{
    struct spool *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!STAILQ_EMPTY(&self->waiting)) {
        struct buffer text = self->lost_lines && self->describe_loss
                                 ? self->describe_loss(self->lost_lines)
                                 : take_oldest(self);
        self->lost_lines = 0;
        pthread_mutex_unlock(&self->lock);
        write_all(self->fd, &text);
        buffer_destroy(&text);
        pthread_mutex_lock(&self->lock);
    }
    self->has_thread = false;
    pthread_cond_broadcast(&self->on_drained);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void enqueue(struct spool *self, struct buffer text)
{
    for (; self->waiting_bytes > MAX_WAITING_BYTES; self->lost_lines++)
        free(take_oldest(self).data);
    struct spool_line *line = must_calloc(1, sizeof *line);
    line->text = text;
    STAILQ_INSERT_TAIL(&self->waiting, line, entry);
    self->waiting_bytes += text.length;

    pthread_t thread;
    if (!self->has_thread && pthread_create(&thread, NULL, drain, self) == 0) {
        pthread_detach(thread);
        self->has_thread = true;
    }
}

/* Removes from `text` what the descriptor takes at once. One that cannot tell takes nothing. */
static void write_without_waiting(int fd, struct buffer *text)
{
    ssize_t count = pwritev2(fd, &(struct iovec){text->data, text->length}, 1, -1, RWF_NOWAIT);
    if (count <= 0)
        return;
    text->length -= (size_t)count;
    memmove(text->data, text->data + count, text->length);
}

void spool_write(struct spool *self, struct buffer line)
{
    pthread_mutex_lock(&self->lock);
    if (!self->has_thread && STAILQ_EMPTY(&self->waiting))
        write_without_waiting(self->fd, &line);
    if (line.length > 0)
        enqueue(self, line);
    else
        buffer_destroy(&line);
    pthread_mutex_unlock(&self->lock);
}

void spool_flush(struct spool *self)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += FLUSH_TIMEOUT_S;
    pthread_mutex_lock(&self->lock);
    for (int failure = 0; self->has_thread && !failure;)
        failure =
            pthread_cond_clockwait(&self->on_drained, &self->lock, CLOCK_MONOTONIC, &deadline);
    pthread_mutex_unlock(&self->lock);
}
