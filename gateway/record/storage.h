/*
 * record/storage.h: a recording's two files, written on a thread.
 *
 * What it is given goes to the kernel as soon as the write before has returned, so a kill loses
 * next to nothing. After a failure both files end with something whole, and only lines are still
 * taken.
 */
#pragma once

#include "files/files.h"
#include "util/buffer.h"

#define VIDEO_NAME "video.mp4"
#define TIMELINE_NAME "timeline.jsonl"

/* The errno of a write that has taken too long. */
#define STORAGE_TOO_SLOW ETIMEDOUT

struct storage_writes {
    struct buffer video;
    struct buffer patches; /* struct patch, for after that */
    struct buffer lines;
};

struct storage {
    struct file_task task; /* its path is the recording's folder */
    struct callback on_change;
    struct timer timeout;
    struct storage_writes queued;
    uint64_t video_size; /* these two count what is queued too */
    uint64_t timeline_size;
    int failure;    /* the first errno, or 0 */
    bool has_video; /* some of it is in the file */
    bool is_closing;
    bool is_closed; /* all is on the disk, or has failed to get there */

    /* The thread's, while the task is busy. */
    struct storage_writes writing;
    bool is_last_write;
    bool has_begun;
    struct stored_file {
        int fd;
        uint64_t size;
    } video, timeline;
};

/* The first write makes the folder. `on_change` hears of each write's end, and of a failure. */
struct storage *storage_new(struct files *files, const char *folder, struct callback on_change);

/* Lets go of it. It is freed once the write that is under way has ended. */
void storage_free(struct storage *self);

/* These queue bytes for the end of a file, or a number for a place in the video that is queued. */
void storage_add_video(struct storage *self, const struct buffer *bytes);
void storage_add_line(struct storage *self, const char *line);
void storage_patch_video(struct storage *self, uint64_t offset, uint64_t value, size_t size);

/* Starts to write what is queued. */
void storage_flush(struct storage *self);

/* Writes the rest, and waits for the disk to have it. */
void storage_close(struct storage *self);

/* Whether so much waits for the disk that frames are to be left out. */
bool storage_is_behind(const struct storage *self);
