/* stream/stream.h: the one stream: its display, its links and its viewers, from start to end. */
#pragma once

#include "access/admission.h"
#include "access/events.h"
#include "access/revocations.h"
#include "access/signed_key.h"
#include "agent/batches.h"
#include "agent/launches.h"
#include "agent/screenshots.h"
#include "display/display.h"
#include "pipeline/broadcast.h"
#include "stream/metrics.h"
#include "stream/viewer.h"
#include "stream/viewer_clipboard.h"

/* The gateway's. The strings outlive the stream. */
struct stream_settings {
    const char *display;
    const char *standing_keys[2];  /* by role; NULL to make one at each start */
    struct stream_rules defaults;  /* a stream can add `view_only`, but never lift it */
    enum clipboard_ways clipboard; /* for viewers */
    struct broadcast_settings broadcast;
    struct signer signer;
    const char *revoked_path; /* with a signer */
    bool allows_resize;
    bool allows_launch;
    bool owns_display; /* so that it ends with the gateway */
    bool locks_xtest;  /* while a person drives */
    bool is_exposed;   /* some port can be reached from other machines */
};

struct stream {
    struct loop *loop;
    struct stream_settings settings;
    struct display *display;

    struct situation situation; /* see stream_situation */
    bool running;
    bool was_asked_for; /* rather than begun by the gateway as it started */
    struct stream_rules rules;
    uint32_t window; /* 0 for the desktop */
    bool is_minimised;
    struct clipboard clipboard;
    struct broadcast broadcast;
    struct links links;
    struct revocations revocations;
    struct metrics metrics;

    struct sessions sessions;
    struct admission_throttles throttles;
    struct events events;
    struct turns turns;
    struct batches batches;
    struct screenshots screenshots;
    struct launches launches;

    TAILQ_HEAD(, viewer) viewers;
    unsigned viewer_count; /* of those that have proved their right to be there */
    struct timer shedding;
    unsigned last_viewer_id;
    uint64_t last_used_us;
    bool has_warned_of_no_auth;
};

/* Listens to the display, which need not be open. No stream runs yet. */
bool stream_init(struct stream *self, struct loop *loop, struct display *display,
                 const struct stream_settings *settings, struct error *error);

/* It is stopped, and every viewer has been freed. */
void stream_destroy(struct stream *self);

/* The open application window that the id stands for, in the display's newest tree. */
const struct window *stream_find_window(const struct stream *self, uint32_t id,
                                        struct error *error);

/* Only while none is running. The window is one just found, or NULL for the desktop. */
void stream_start(struct stream *self, struct stream_rules rules, const struct window *window);

/* Only while one is running. Viewers stay connected. */
void stream_switch(struct stream *self, const struct window *window);

enum stream_ending {
    ENDED_BY_REQUEST,
    ENDED_BY_SHUTDOWN,
    ENDED_BY_IDLENESS,
    ENDED_WITH_WINDOW,
    ENDED_WITH_DISPLAY,
};

/* Closes every viewer, and kills every link. Does nothing if none is running. */
void stream_stop(struct stream *self, enum stream_ending ending);

/* Pages may resume afterwards. */
void stream_close_viewers(struct stream *self, enum close_code code, const char *reason);

/* Caps the role by the stream's rules. */
struct link *stream_add_link(struct stream *self, struct link_terms terms, const char *key);

/* These also close whoever came in with the link. */
void stream_revoke_link(struct stream *self, struct link *link);
void stream_end_expired_links(struct stream *self);

/* While none runs, those that the next would have. */
struct stream_rules stream_rules(const struct stream *self);

/* Brings the copy of all that rights depend on up to date, and gives it. */
const struct situation *stream_situation(struct stream *self);

/* Empty without a display. */
box_t stream_screen(const struct stream *self);

/* What this person gets in place of the picture. */
enum curtain stream_curtain_for(const struct stream *self, struct person person);

/* That may have changed for some viewers. */
void stream_update_curtains(struct stream *self);

/* How many have finished their handshake. */
unsigned stream_count_watching(const struct stream *self);
