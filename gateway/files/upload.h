/* files/upload.h: a file that arrives. One buffer fills while a thread writes the other. */
#pragma once

#include "files/draft.h"
#include "files/files.h"
#include "files/listing.h"

#define UPLOAD_BUFFER_SIZE (512 * KIB)

struct upload {
    struct file_task task;
    enum {
        UPLOAD_OPENING,
        UPLOAD_ARRIVING,
        UPLOAD_WRITTEN, /* it waits for upload_publish */
        UPLOAD_PUBLISHING,
        UPLOAD_PUBLISHED,
        UPLOAD_FAILED, /* with the task's `failure`; nothing of it is left */
    } state;
    struct buffer arrived;   /* whoever has the bytes appends them, and calls upload_advance */
    bool has_all;            /* likewise set by them */
    struct callback on_room; /* set by them; called once it is open, and after each write */

    uint64_t stated_size;
    bool may_replace;
    struct buffer writing;
    struct draft draft;
    bool has_replaced;
    struct file_entry entry; /* once it is published */
};

/* Begins an upload, and takes `path`. `stated_size` is 0 if it is unknown. Free it as a task. */
struct upload *upload_start(struct files *files, char *path, uint64_t stated_size,
                            bool may_replace);

/* How many more bytes `arrived` should take now. */
size_t upload_room(const struct upload *self);

/* Starts to write what has arrived, unless a write is under way. */
void upload_advance(struct upload *self);

/* Begins to give a written upload its name. */
void upload_publish(struct upload *self);
