#include "agent/output_log.h"

#include <string.h>

enum {
    MAX_UNFINISHED = 3 /* bytes of a character */
};

void output_log_destroy(struct output_log *self)
{
    buffer_destroy(&self->bytes);
    buffer_destroy(&self->sources);
}

/* Sets or clears a run of bits, which lies within the buffer. */
static void set_bits(uint8_t *bits, size_t first, size_t count, bool is_set)
{
    for (size_t bit = first, end = first + count; bit < end;) {
        size_t whole = bit % NBBY == 0 ? (end - bit) / NBBY : 0;
        memset(bits + bit / NBBY, is_set ? 0xff : 0, whole);
        if (whole == 0)
            bits[bit / NBBY] = (uint8_t)((bits[bit / NBBY] & ~(1U << bit % NBBY)) |
                                         (unsigned)is_set << bit % NBBY);
        bit += whole ? whole * NBBY : 1;
    }
}

void output_log_add(struct output_log *self, bool is_stderr, const uint8_t *bytes, size_t count)
{
    size_t size = MIN(self->end + count, OUTPUT_LOG_SIZE);
    size_t more_sources = howmany(size, NBBY) - self->sources.length;
    buffer_extend(&self->bytes, size - self->bytes.length);
    memset(buffer_extend(&self->sources, more_sources), 0, more_sources);
    for (size_t done = 0, run; done < count; done += run, self->end += run) {
        size_t place = self->end % OUTPUT_LOG_SIZE;
        run = MIN(count - done, OUTPUT_LOG_SIZE - place);
        memcpy(self->bytes.data + place, bytes + done, run);
        set_bits(self->sources.data, place, run, is_stderr);
    }
}

uint64_t output_log_start(const struct output_log *self)
{
    return self->end - self->bytes.length;
}

static bool is_from(const struct output_log *self, uint64_t position, bool is_stderr)
{
    size_t place = position % OUTPUT_LOG_SIZE;
    return (self->sources.data[place / NBBY] >> place % NBBY & 1) == is_stderr;
}

static uint8_t byte_at(const struct output_log *self, uint64_t position)
{
    return self->bytes.data[position % OUTPUT_LOG_SIZE];
}

static void read_between(const struct output_log *self, bool is_stderr, uint64_t from, uint64_t to,
                         struct buffer *out)
{
    from = MAX(from, output_log_start(self));
    if (from >= to)
        return;
    uint8_t *next = buffer_reserve(out, to - from);
    for (uint64_t position = from; position < to; position++)
        if (is_from(self, position, is_stderr))
            *next++ = byte_at(self, position);
    out->length = (size_t)(next - out->data);
}

void output_log_read(const struct output_log *self, bool is_stderr, uint64_t after,
                     struct buffer *out)
{
    read_between(self, is_stderr, after, self->end, out);
}

/* Where the stream's character that is unfinished at a position begins; or else that position. */
static uint64_t start_of_character(const struct output_log *self, bool is_stderr, uint64_t position)
{
    int count = 0;
    for (uint64_t before = position; before > output_log_start(self) && count < MAX_UNFINISHED;) {
        if (!is_from(self, --before, is_stderr))
            continue;
        uint8_t byte = byte_at(self, before);
        int length = 1 + (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
        count++;
        if ((byte & 0xc0) != 0x80)
            return length > count ? before : position;
    }
    return position;
}

void output_log_read_characters(const struct output_log *self, bool is_stderr, uint64_t after,
                                bool is_complete, struct buffer *out)
{
    read_between(self, is_stderr, start_of_character(self, is_stderr, after),
                 is_complete ? self->end : start_of_character(self, is_stderr, self->end), out);
}
