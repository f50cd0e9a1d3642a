/* stream/viewer.h: one RFB connection, from its greeting to its end. */
#pragma once

#include "access/admission.h"
#include "access/turns.h"
#include "pipeline/feed.h"
#include "rfb/handshake.h"
#include "stream/held_input.h"
#include "stream/meter.h"

struct viewer {
    struct stream *stream;
    struct transport *transport;
    struct peer peer;

    bool is_admitted; /* and then these three hold, until it is closed */
    enum role role;
    struct link *link;       /* NULL where no key is needed */
    struct session *session; /* NULL unless it is our page */

    unsigned id; /* once it has joined */
    unsigned person;
    uint64_t joined_wall_us;
    struct meter sent;
    uint64_t received; /* bytes */

    enum {
        VIEWER_GREETING,
        VIEWER_WATCHING, /* its feed is in the broadcast */
        VIEWER_CLOSED,
    } state;
    struct rfb_handshake handshake;
    struct rfb_parser parser;
    struct feed feed;
    struct held_input held;
    unsigned buttons;         /* that it last said were down, whether or not that was delivered */
    uint64_t offer;           /* of the clipboard, that it may still ask for; or 0 */
    struct timer deadline;    /* for the handshake, and then for reading what waits */
    struct timer socket_poll; /* stands in for fences */
    TAILQ_ENTRY(viewer) entry;
};

/*
 * The transport owns the viewer, and flushes once it has stored the result. One that was refused is
 * told so in the handshake.
 */
struct viewer *viewer_new(struct stream *stream, struct transport *transport,
                          const struct admission *admission, const struct peer *peer);
void viewer_free(struct viewer *self);

struct person viewer_person(const struct viewer *self);

void viewer_receive(struct viewer *self, const uint8_t *bytes, size_t length);
size_t viewer_take_output(struct viewer *self, uint8_t *out, size_t capacity);
bool viewer_has_output(const struct viewer *self);

/* The transport had to wait, and has now written everything. */
void viewer_on_drained(struct viewer *self);

/* From here on it is sent nothing new, and its input counts for nothing. */
void viewer_close(struct viewer *self, enum close_code code, const char *reason);
