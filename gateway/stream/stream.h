/* stream/stream.h: the one stream: its display, its links, its viewers, and the gate for input. */
#pragma once

#include "stream/broadcast.h"
#include "stream/viewer.h"
#include "x11/opener.h"

/* The strings outlive the stream. */
struct stream_settings {
    const char *display;
    const char *standing_keys[2]; /* by role; NULL to make one */
    bool require_auth;
    bool view_only;
};

struct stream {
    struct loop *loop;
    struct stream_settings settings;
    struct x11_opener *opener;
    struct x11_display *display; /* NULL while it is away */
    bool has_tried;
    enum x11_failure failure; /* of the last try to open it */
    struct error why_not_open;

    struct broadcast broadcast;
    struct links links;
    struct link *standing_links[2]; /* by role */
    TAILQ_HEAD(, viewer) viewers;
    unsigned last_viewer_id;
};

/* Starts to open the display, and opens it again whenever it is lost. */
bool stream_init(struct stream *self, struct loop *loop, const struct stream_settings *settings,
                 struct error *error);

/* Every viewer has been freed. */
void stream_destroy(struct stream *self);

void stream_close_viewers(struct stream *self, enum close_code code, const char *reason);

/* The role that a key, or NULL for none, gives. False if it gives none. */
bool stream_admit(const struct stream *self, const char *key, enum role *role);

/* The rest need the display. */
box_t stream_screen(const struct stream *self);

/* The gate: every key and pointer event passes here. Follow with stream_send_input. */
void stream_take_input(struct stream *self, struct viewer *viewer,
                       const struct rfb_message *message);
void stream_send_input(struct stream *self);
void stream_release_input(struct stream *self, struct viewer *viewer);
