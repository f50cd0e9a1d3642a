/* stream/viewer.h: one RFB connection: who it is, what waits to be sent to it, and its end. */
#pragma once

#include "access/admission.h"
#include "display/display.h"
#include "pipeline/broadcast.h"
#include "rfb/handshake.h"
#include "stream/held_input.h"
#include "stream/image_sender.h"
#include "stream/meter.h"
#include "stream/transport.h"

struct viewer;
struct text_message;

struct viewers_listener {
    /* Is told that a viewer has stopped watching. `is_expelled` if it may not just come back. */
    void (*on_leave)(void *context, struct viewer *viewer, bool is_expelled);
    loop_callback *on_output; /* some viewer has been given an update to read */
    void *context;
};

/* Every viewer that has not been closed, and what they share. */
struct viewers {
    struct loop *loop;
    const struct display *display;
    const struct situation *situation;
    const struct turns *turns;
    struct links *links;
    struct events *events;
    struct broadcast *broadcast;
    struct viewers_listener listener;

    TAILQ_HEAD(, viewer) all;
    unsigned admitted_count;
    unsigned last_id;
    uint64_t last_left_us;
    size_t incoming_text; /* bytes of clipboard text and images that are still arriving */
    uint64_t bytes_sent;
    struct histogram round_trips;
};

struct viewer {
    struct viewers *owner;
    struct transport *transport;
    struct peer peer;

    bool is_admitted;        /* and then these two hold, until it is closed */
    struct link *link;       /* NULL where no key is needed */
    struct session *session; /* NULL unless it is our page */
    struct session_socket socket;

    unsigned id; /* once it is watching */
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
    unsigned buttons;        /* that it last said were down, whether or not that was delivered */
    uint64_t muted_until_us; /* its keys are dropped for a moment after it has handed back */
    uint64_t offer;          /* of the clipboard, that it may still ask for; or 0 */
    const struct text_message *awaited_text; /* that it is owed once that is written; or NULL */
    struct image_sender image_sender;
    bool is_pasting;         /* a thread is reading its text, and what it sends next has to wait */
    bool has_hung_up;        /* meanwhile */
    struct buffer postponed; /* those bytes, which count as incoming text */
    size_t postponed_start;
    size_t uncounted;         /* bytes that are not in `received` until the paste has been queued */
    struct timer deadline;    /* for the handshake, and then for reading what waits */
    struct timer socket_poll; /* stands in for fences */
    TAILQ_ENTRY(viewer) entry;
};

/* Starts the handshake, in which a viewer that was refused is told so. */
struct viewer *viewer_new(struct viewers *owner, struct transport *transport,
                          const struct admission *admission, const struct peer *peer);

/*
 * Frees a viewer whose connection has gone, whether or not it was closed first. One that is pasting
 * stays, without its transport, until what it has sent has been read.
 */
void viewer_free(struct viewer *self);

/* Notes that the viewer came to the VNC port, where older programs are allowed for. */
void viewer_mark_native(struct viewer *self);

/* Counts the viewer in, with the link and the session that it has shown. */
void viewer_admit(struct viewer *self, const struct admission *admission);

/* Ends the handshake and adds the viewer to the broadcast. Its `person` has been set. */
void viewer_start_watching(struct viewer *self);

/* Works out again whether the viewer drives, and whether it gets a curtain or the picture. */
void viewer_update_feed(struct viewer *self);

struct person viewer_person(const struct viewer *self);

/* Whether the viewer is watching, and has these rights now. */
bool viewer_may(const struct viewer *self, rights_t needed);

struct viewer_stats {
    uint64_t frames; /* sent so far */
    uint64_t bytes_per_s;
    uint64_t rtt_us; /* 0 until one has been measured */
    unsigned tier;
};

struct viewer_stats viewer_stats(const struct viewer *self);

/* The viewer of a page, or NULL while it has none. */
struct viewer *viewer_of_session(const struct session *session);

/* Has the transport write what waits for the viewer. */
void viewer_flush(struct viewer *self);

/* Moves up to `capacity` bytes of what waits to `out`, for the transport, and returns how many. */
size_t viewer_take_output(struct viewer *self, uint8_t *out, size_t capacity);
bool viewer_has_output(const struct viewer *self);

/* Starts the viewer's next update if it can take one, as when its transport has drained. */
void viewer_serve(struct viewer *self);

/* Closes the transport. From here on the viewer is sent nothing new, and its input is ignored. */
void viewer_close(struct viewer *self, enum close_code code, const char *reason);
