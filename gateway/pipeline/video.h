/*
 * pipeline/video.h: the H.264 streams of the video area, one for each tier that someone is in.
 *
 * A frame builds on the one before, so a viewer must get them all. One that was briefly not ready
 * catches up from the last few; one that joins, or fell further behind, gets JPEG until a key
 * frame. A frame is encoded only when some viewer can take it, so a lone slow viewer simply skips.
 */
#pragma once

#include "encode/encoder.h"
#include "rfb/tiering.h"

enum {
    FRAME_RING_LENGTH = 32 /* half a second */
};

struct frame_ring {
    struct h264 *codec; /* NULL while nobody is in this tier */
    struct update *frames[FRAME_RING_LENGTH];
    uint64_t first; /* frames are numbered on from one codec to the next */
    uint64_t end;
    uint64_t serial; /* of the newest frame's picture */
    uint64_t keyed_us;
    uint64_t used_us;
    bool needs_key;
};

/* The video area and its frame rings. All zero but for the encoder has no video. */
struct video {
    struct encoder *encoder;
    box_t box;
    uint64_t serial; /* changes with the pixels in the box */
    struct frame_ring rings[TIER_COUNT];
};

/* One viewer's position in a frame ring. All zero is none. */
struct video_position {
    struct frame_ring *ring;
    uint64_t next;     /* the frame that it needs */
    box_t decoder_box; /* that it has a decoder for */
    /* How often it fell behind. Each time makes it wait longer to ask for a key frame. */
    unsigned falls;
    uint64_t fell_us;
};

/* Sets the video area. If that changes it, every H.264 stream is freed. */
void video_set_box(struct video *self, box_t box);

/* Frees the streams that nobody has used lately, and returns whether any is left. */
bool video_prune(struct video *self, uint64_t now_us);

struct video_order {
    struct video_position *position;
    unsigned tier;
    struct frame *frame;
    size_t max_missed; /* bytes that it may be sent to catch up */
    uint64_t now_us;
    struct rects *missed;  /* gets those, to go first */
    struct update *newest; /* is set, for encoder_release */
};

enum video_answer {
    VIDEO_SERVED,
    VIDEO_BUSY,    /* ask again when the encoder has made progress */
    VIDEO_REFUSED, /* paint the box in another way */
};

enum video_answer video_serve(struct video *self, struct video_order *order);
