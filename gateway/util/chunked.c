#include "util/chunked.h"

#include <ctype.h>

enum {
    MAX_SIZE_DIGITS = 8
};

static void end_line(struct chunked *self)
{
    bool is_empty = self->line_length == 0;
    self->line_length = 0;
    if (self->state == CHUNKED_TRAILER)
        self->state = is_empty ? CHUNKED_DONE : CHUNKED_TRAILER;
    else if (self->state == CHUNKED_AFTER_DATA)
        self->state = is_empty ? CHUNKED_SIZE : CHUNKED_MALFORMED;
    else if (is_empty)
        self->state = CHUNKED_MALFORMED;
    else
        self->state = self->left > 0 ? CHUNKED_DATA : CHUNKED_TRAILER;
}

static void read_framing(struct chunked *self, uint8_t byte)
{
    if (byte == '\n') {
        end_line(self);
        return;
    }
    if (byte == '\r')
        return;
    if (self->state == CHUNKED_SIZE && isxdigit(byte) && self->line_length < MAX_SIZE_DIGITS)
        self->left =
            self->left * 16 + (size_t)(isdigit(byte) ? byte - '0' : tolower(byte) - 'a' + 10);
    else if (self->state == CHUNKED_SIZE)
        self->state = byte == ';' && self->line_length > 0 ? CHUNKED_EXTENSION : CHUNKED_MALFORMED;
    self->line_length++;
}

void chunked_read(struct chunked *self, const uint8_t *bytes, size_t length, struct buffer *out)
{
    for (const uint8_t *end = bytes + length; bytes < end && self->state < CHUNKED_DONE;) {
        if (self->state != CHUNKED_DATA) {
            read_framing(self, *bytes++);
            continue;
        }
        size_t count = MIN(self->left, (size_t)(end - bytes));
        buffer_put(out, bytes, count);
        bytes += count;
        self->left -= count;
        if (self->left == 0)
            self->state = CHUNKED_AFTER_DATA;
    }
}
