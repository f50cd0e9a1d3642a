#include "encode/deflate.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

struct deflater {
    struct isal_zstream stream;
    uint8_t memory[ISAL_DEF_LVL1_DEFAULT];
};

struct deflater *deflater_new(void)
{
    return must_calloc(1, sizeof(struct deflater));
}

void deflater_free(struct deflater *self)
{
    free(self);
}

/* What does not shrink is stored, at five bytes for every 64 kB and the zlib wrapper. */
size_t deflate_bound(size_t length)
{
    return length + length / 1024 + 64;
}

static void configure(struct deflater *self)
{
    self->stream.gzip_flag = IGZIP_ZLIB;
    self->stream.level = 1;
    self->stream.level_buf = self->memory;
    self->stream.level_buf_size = sizeof self->memory;
}

size_t deflate_into(struct deflater *self, const uint8_t *bytes, size_t length,
                    enum deflate_end end, uint8_t *out)
{
    struct isal_zstream *stream = &self->stream;
    isal_deflate_stateless_init(stream);
    configure(self);
    stream->end_of_stream = end == DEFLATE_FINISH;
    stream->flush = end == DEFLATE_FINISH ? NO_FLUSH : FULL_FLUSH;
    stream->next_in = (uint8_t *)bytes;
    stream->avail_in = (uint32_t)length;
    stream->next_out = out;
    stream->avail_out = (uint32_t)deflate_bound(length);
    if (isal_deflate_stateless(stream) != COMP_OK)
        abort(); /* only the settings and the room above could make it fail */
    return stream->total_out;
}

void deflate_begin(struct deflater *self)
{
    isal_deflate_init(&self->stream);
    configure(self);
}

void deflate_piece(struct deflater *self, const struct buffer *piece, bool is_last,
                   struct buffer *out)
{
    enum {
        STEP = 64 * 1024
    };
    struct isal_zstream *stream = &self->stream;
    stream->next_in = piece->data;
    stream->avail_in = (uint32_t)piece->length;
    stream->end_of_stream = is_last;
    do {
        stream->next_out = buffer_reserve(out, STEP);
        stream->avail_out = STEP;
        if (isal_deflate(stream) != COMP_OK)
            abort(); /* only the settings could make it fail */
        out->length += STEP - stream->avail_out;
    } while (stream->avail_out == 0 || stream->avail_in > 0);
}

bool inflate_up_to(const uint8_t *bytes, size_t length, size_t limit, struct buffer *out)
{
    enum {
        STEP = 256 * 1024
    };
    struct inflate_state *state = must_calloc(1, sizeof *state);
    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    state->next_in = (uint8_t *)bytes;
    state->avail_in = (uint32_t)length;

    int status = ISAL_DECOMP_OK;
    for (bool is_full = true; status == ISAL_DECOMP_OK && is_full && out->length < limit;) {
        size_t room = MIN(STEP, limit - out->length);
        state->next_out = buffer_reserve(out, room);
        state->avail_out = (uint32_t)room;
        status = isal_inflate(state);
        out->length += room - state->avail_out;
        is_full = state->avail_out == 0 && state->block_state != ISAL_BLOCK_FINISH;
    }
    free(state);
    return status == ISAL_DECOMP_OK;
}
