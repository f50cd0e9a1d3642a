/* encode/update.h: the pixels of one update, in pieces that are encoded one by one or side by side.
 */
#pragma once

#include "encode/h264.h"
#include "encode/libvnc_encoder.h"
#include "encode/text/text.h"
#include "encode/tight.h"
#include "screen/boxes.h"
#include "util/workers.h"

/* What to encode, and how. Viewers with equal specs for one frame get the same bytes. */
struct update_spec {
    region_t changed; /* at `quality` */
    region_t refined; /* exactly */
    enum rfb_encoding encoding;
    enum tight_quality quality;
    enum deflate_end stream_end;
    box_t video_box; /* where video is playing; may be empty */

    /* For a small view, where `changed` is one box, the factor by which to shrink it; or 0. */
    int shrink;

    /* For the text encoding, which leaves the rest to Tight. encoder_start_text sets these. */
    struct text *text; /* until the last piece is encoded */
    uint64_t from_version;
    uint64_t to_version; /* 0 for any other encoding */

    /* For H.264, where `changed` is the codec's box. */
    struct h264 *codec;
    bool is_key;

    /* For libvncserver's encodings. */
    struct libvnc_session *session;
    struct rfb_format format;
};

struct piece {
    struct job job;
    struct update *update;
    int first_box;
    int end_box;
    struct rects rects;
    size_t refined_bytes;
    struct blob *bytes; /* NULL until it is encoded */
};

struct update {
    struct encoder *encoder;
    struct frame *frame; /* until the last piece is encoded */
    const void *source;  /* that frame still, to tell updates apart by */
    struct update_spec spec;
    struct boxes boxes; /* those of `changed`, with the video's first; then those of `refined` */
    int video_boxes;
    int changed_boxes;
    struct piece *pieces;
    int piece_count;
    int pieces_left;
    uint64_t started_us;
    unsigned waiters; /* the viewers that wait for it */
    unsigned references;
};

/* Makes an update in pieces of about `piece_area` pixels, none encoded yet. Copies the spec. */
struct update *update_new(struct frame *frame, const struct update_spec *spec, size_t piece_area);
struct update *update_ref(struct update *self);
void update_unref(struct update *self);

/* Encodes one piece, on any thread that has `tight` to itself. Those of text must go in order. */
void piece_encode(struct piece *self, struct tight *tight);

/* Marks a piece as done and sets its `bytes`. Call it after piece_encode, on the event loop. */
void piece_finish(struct piece *self);

static inline bool update_is_finished(const struct update *self)
{
    return self->pieces_left == 0;
}

/* How many rectangles a finished update has. */
unsigned update_rect_count(const struct update *self);
/* How many bytes of a finished update are for its `refined` region. */
size_t update_refined_bytes(const struct update *self);

/* Corrects a viewer's set of inexact pixels for what a finished update paints. */
void update_track_lossy(const struct update *self, region_t *lossy);
