/*
 * record/mp4.h: one H.264 track as fragmented MP4, with a fragment for each frame.
 *
 * A fragment has to state how long its frame lasts, which is known only when the next one comes. A
 * muxer therefore holds the last frame back, and a crash on a still screen loses it. This one
 * writes each frame at once, and corrects its duration in place. docs/recordings.md has the format.
 */
#pragma once

#include "record/storage.h"

enum {
    MP4_MAX_HEADER_SIZE = 1024
};

struct mp4_sample {
    struct buffer bytes; /* as movie_encode writes them */
    uint64_t time_ms;
    bool is_key;
    int width;
    int height;
};

/* Set `storage`, and leave the rest zero. */
struct mp4 {
    struct storage *storage;
    uint64_t duration_offset; /* of the whole video's, in the file */
    uint32_t count;           /* of fragments */
    struct mp4_fragment {
        uint64_t offset;
        uint64_t time_ms;
    } last, before_last;
};

/* Appends a frame. The first begins at 0, and each other one after the one before, whatever its
 * time. */
void mp4_add(struct mp4 *self, const struct mp4_sample *sample);

/* Moves the last frame, which is not the first, to a later time. The one before lasts until then.
 */
void mp4_postpone_last(struct mp4 *self, uint64_t time_ms);

/* How long the video is. */
uint64_t mp4_duration_ms(const struct mp4 *self);

/* Reads that from the start of a file. 0 if it is not there. */
uint64_t mp4_read_duration_ms(const uint8_t *header, size_t size);
