/*
 * A small RFB decoder for the unit tests and the benchmark: Raw, CopyRect and Tight, in 32 bits
 * with red in the lowest byte for Raw, as noVNC asks. It uses zlib, where the gateway uses ISA-L.
 * Anything that breaks the protocol ends the process.
 */
#pragma once

#include <turbojpeg.h>
#include <zlib.h>

#include "screen/region.h"
#include "util/buffer.h"

struct decoder {
    /* Reads exactly `count` bytes. NULL for decoder_read_all. */
    void (*read)(struct decoder *self, void *bytes, size_t count);

    /* Paints an H.264 rectangle. NULL where none is expected. */
    void (*paint_h264)(struct decoder *self, box_t box, const uint8_t *bytes, size_t length);

    /* Paints a text rectangle; see text_decoder.h. NULL where none is expected. */
    void (*paint_text)(struct decoder *self, box_t box, const uint8_t *bytes, size_t length);
    void *learnt_text;

    bool only_skims; /* it finds where each message ends, and paints nothing */
    box_t watched;
    bool has_touched_watched;

    uint32_t *pixels; /* 0x00RRGGBB */
    int width;
    int height;

    struct decoder_totals {
        size_t bytes;
        size_t copied_area;
        size_t painted_area;
        size_t jpeg_area;
        unsigned fills;
        unsigned palettes;
        unsigned rects;
        unsigned texts;
        unsigned text_starts; /* of those, how many had it forget */
        unsigned abandoned_texts;
    } totals;

    box_t cursor;         /* the last one's size, at its hot spot */
    uint32_t fence_flags; /* of the last fence */
    struct buffer fence_payload;

    const uint8_t *next; /* in decoder_read_all */
    const uint8_t *end;
    z_stream streams[4];
    tjhandle jpeg;
    struct buffer packed;
    struct buffer plain;
};

void decoder_init(struct decoder *self, int width, int height,
                  void (*read)(struct decoder *self, void *bytes, size_t count));
void decoder_destroy(struct decoder *self);

/* Ends the process, with this description of what the server sent, unless the condition holds. */
void decoder_require(bool holds, const char *what);

/* Reads one message from the server, and returns its type. */
unsigned decoder_read_message(struct decoder *self);

/* Reads the buffer, which holds whole messages, and empties it. */
void decoder_read_all(struct decoder *self, struct buffer *messages);
