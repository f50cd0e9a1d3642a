/* files/download.h: a file that leaves, a piece at a time. */
#pragma once

#include "files/files.h"
#include "util/buffer.h"

struct download {
    struct file_task task;
    struct stat state; /* once its first step has opened it */
    uint64_t offset;   /* these two are set after that, and each piece moves them on */
    uint64_t left;
    struct buffer piece;      /* what download_read has read */
    struct callback on_piece; /* set by whoever sends it; from then on it hears of each step */

    int fd;
    int socket; /* our own copy, since the connection may close during a step */
};

/* Begins to open a file, and takes `path`. Free the download as a task. */
struct download *download_start(struct files *files, char *path);

/*
 * These begin the next piece. The first reads it into `piece`. The second has the kernel give a
 * socket as much as that takes at once. Both fail if the file has become shorter.
 */
void download_read(struct download *self);
void download_send(struct download *self, int socket);
