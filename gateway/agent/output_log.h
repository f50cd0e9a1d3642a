/* agent/output_log.h: the latest bytes of a command's stdout and stderr, in the order they came. */
#pragma once

#include "util/buffer.h"

#define OUTPUT_LOG_SIZE MIB

/* All zero is empty. A position counts the bytes of both streams since the start. */
struct output_log {
    uint64_t end;
    struct buffer bytes;   /* a ring, once it has grown to OUTPUT_LOG_SIZE */
    struct buffer sources; /* a bit for each of those, set if it is from stderr */
};

void output_log_destroy(struct output_log *self);
void output_log_add(struct output_log *self, bool is_stderr, const uint8_t *bytes, size_t count);

/* The position of the oldest byte that is still kept. */
uint64_t output_log_start(const struct output_log *self);

/* Appends the bytes that one stream has from a position on, as far as they are kept. */
void output_log_read(const struct output_log *self, bool is_stderr, uint64_t after,
                     struct buffer *out);

/*
 * As output_log_read, but in whole characters of UTF-8. One that is cut off by the end is left for
 * the read that goes on from there, unless the log `is_complete`.
 */
void output_log_read_characters(const struct output_log *self, bool is_stderr, uint64_t after,
                                bool is_complete, struct buffer *out);
