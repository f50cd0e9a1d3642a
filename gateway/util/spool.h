/*
 * util/spool.h: writes lines to a descriptor whose reader may have stopped, and never waits for it.
 *
 * The descriptor is shared with other programs, so it cannot be made non-blocking. What it does not
 * take at once is written by a thread, which lives only as long as lines wait. Any thread may call
 * these functions.
 */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "util/buffer.h"

struct spool {
    int fd;

    /* Makes the line that stands for the oldest ones, dropped when too many waited. May be NULL. */
    struct buffer (*describe_loss)(unsigned count);

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t on_drained;
    STAILQ_HEAD(, spool_line) waiting;
    size_t waiting_bytes;
    unsigned lost_lines;
    bool has_thread;
};

/* Sets up an empty spool. It must never be freed, since its thread may be stuck until we exit. */
void spool_init(struct spool *self, int fd, struct buffer (*describe_loss)(unsigned count));

/* Writes a line, now or later, and takes the buffer. */
void spool_write(struct spool *self, struct buffer line);

/* Blocks until every line is written, but for no more than two seconds. */
void spool_flush(struct spool *self);
