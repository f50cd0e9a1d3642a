/* encode/cut_text.h: clipboard text to and from RFB's two forms, Latin-1 and extended (UTF-8). */
#pragma once

#include "util/buffer.h"
#include "util/error.h"

/* The flags in the first word of an extended message. */
enum {
    CUT_FORMAT_TEXT = 1 << 0,
    CUT_CAPS = 1 << 24,
    CUT_REQUEST = 1 << 25,
    CUT_NOTIFY = 1 << 27,
    CUT_PROVIDE = 1 << 28,
};

/*
 * The cut_text_write_* functions each write a whole ServerCutText message. `text` is
 * UTF-8 with plain newlines.
 */
void cut_text_write_caps(struct buffer *out, uint32_t max_length);
void cut_text_write_action(struct buffer *out, uint32_t action);
void cut_text_write_provide(struct buffer *out, const struct blob *text);
void cut_text_write_latin1(struct buffer *out, const struct blob *text);

/*
 * Reads the text from what follows the first word of a Provide message. Returns NULL if it is
 * damaged, or inflates past `max_length`.
 */
struct blob *cut_text_read_provide(const uint8_t *bytes, size_t length, size_t max_length,
                                   struct error *error);
struct blob *cut_text_read_latin1(const uint8_t *bytes, size_t length);
