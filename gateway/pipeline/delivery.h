/*
 * pipeline/delivery.h: puts one viewer's messages in order, and paces its updates.
 *
 * It holds one update at a time. A viewer that is slow or deaf therefore costs the memory of one
 * update, most of it shared, and misses frames instead of queueing them.
 */
#pragma once

#include "encode/encoder.h"
#include "pipeline/outbox.h"
#include "rfb/congestion.h"
#include "rfb/features.h"

/* An update on its way into the outbox. */
struct pending_update {
    struct rects lead;     /* the viewer's own rectangles: size, cursor, copies */
    struct update *pixels; /* may be NULL */
    struct update *video;  /* may be NULL */
    struct rects tail;     /* drawn over those */
    bool may_use_last_rect;
    bool uses_fences;
};

struct delivery {
    struct outbox outbox;
    struct congestion congestion;
    uint64_t frames_sent;

    struct pending_update pending; /* while it is being encoded */
    bool streaming;                /* its head has gone, and pieces follow as they are finished */
    int pieces_sent;
    size_t bytes_sent;
    struct buffer held;  /* messages that must wait for its end */
    struct blob *posted; /* see delivery_post */
};

void delivery_init(struct delivery *self);

/* Drops everything. The delivery can be used again, or forgotten. */
void delivery_clear(struct delivery *self);

/* Where to write a message other than an update. */
struct buffer *delivery_message(struct delivery *self);

/* Posts a large message, in place of any that is still posted. It goes when nothing else waits. */
void delivery_post(struct delivery *self, struct blob *message);

/* Moves up to `capacity` bytes to `out`, and returns how many. */
size_t delivery_take(struct delivery *self, uint8_t *out, size_t capacity);

/* The size of the messages that the viewer has made us write and has not read. */
size_t delivery_backlog(const struct delivery *self);

/* Sends a fence to be timed, if there is room for one. */
void delivery_ping(struct delivery *self, uint64_t now_us);

bool delivery_is_ready(const struct delivery *self, uint64_t now_us);

/*
 * Starts an update, and takes what `pending` holds. Call it only while the delivery is ready, and
 * follow it with delivery_advance.
 */
void delivery_start(struct delivery *self, struct pending_update pending);

/* Moves what has been encoded to the outbox, and at the end corrects `lossy` for it. */
void delivery_advance(struct delivery *self, region_t *lossy, uint64_t now_us);

static inline bool delivery_is_encoding(const struct delivery *self)
{
    return self->pending.pixels || self->pending.video;
}
