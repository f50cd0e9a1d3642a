/* util/text.h: other people's text, made safe to pass on. */
#pragma once

#include "util/buffer.h"

/* Takes one character of UTF-8, or else one byte, which gives U+FFFD. */
uint32_t text_take_character(const char **next, const char *end);

/* These write UTF-8, with U+FFFD for every byte that is not valid. The first stops at a zero. */
void text_put_valid(struct buffer *out, const char *bytes, size_t length);
void text_put_valid_with_zeros(struct buffer *out, const char *bytes, size_t length);

/*
 * text_put_as_latin1 turns UTF-8 into Latin-1, with a question mark for what Latin-1 lacks.
 * text_put_latin1 turns Latin-1 into UTF-8.
 */
void text_put_as_latin1(struct buffer *out, const char *bytes, size_t length);
void text_put_latin1(struct buffer *out, const char *bytes, size_t length);

/* Whether `part` is in `text`, ignoring case in any alphabet. */
bool text_contains_folded(const char *text, const char *part);

enum text_style {
    TEXT_PLAIN,  /* for a terminal or a line of a log: control characters become \uXXXX */
    TEXT_QUOTED, /* escaped likewise, as a JSON string */
};

void text_put_escaped(struct buffer *out, const char *text, enum text_style style);
