/* stream/stream.h: the one stream, from its start to its end: its target and its viewers. */
#pragma once

#include "access/clipboard.h"
#include "stream/handover.h"
#include "stream/viewers.h"
#include "util/workers.h"

struct stream_settings {
    bool locks_xtest; /* while a person drives */
    bool is_exposed;  /* some port can be reached from other machines */
};

/* What the stream works with. All of it outlives the stream. */
struct stream_parts {
    struct loop *loop;
    struct display *display;
    const struct situation *situation;
    struct access *access;
    struct turns *turns;
    struct events *events;
    struct clipboard *clipboard;
    struct broadcast *broadcast;
    struct workers *text_worker; /* its jobs must be finished before the stream is freed */
};

struct stream;

/* Makes the stream, which does not run until stream_start. */
struct stream *stream_new(struct stream_parts parts, struct stream_settings settings);

/* Frees the stream. It must have been stopped, and every viewer freed. */
void stream_free(struct stream *self);

/*
 * Starts a stream while none runs. The window is from the newest tree, or NULL for the desktop.
 * `is_asked_for` is false for the one that the gateway starts by itself.
 */
void stream_start(struct stream *self, struct stream_rules rules, const struct window *window,
                  bool is_asked_for);

/* Shows another window, or the desktop for NULL, in the running stream. Viewers stay connected. */
void stream_switch(struct stream *self, const struct window *window);

enum stream_ending {
    ENDED_BY_REQUEST,
    ENDED_BY_SHUTDOWN,
    ENDED_BY_IDLENESS,
    ENDED_WITH_WINDOW,
    ENDED_WITH_DISPLAY,
};

/* Ends any turn, closes every viewer, and ends every link. Does nothing if no stream runs. */
void stream_stop(struct stream *self, enum stream_ending ending);

struct stream_status {
    bool is_running;
    struct stream_rules rules; /* while none runs, those that the next would have */
    uint32_t window;           /* 0 for the desktop */

    bool is_resizable; /* by whoever drives */
};

struct stream_status stream_status(const struct stream *self);

struct stream_sizes {
    box_t screen;  /* of the desktop; empty without a display */
    box_t picture; /* of the target; the same */
    bool is_minimised;
};

/* The sizes as they are; or without RIGHT_SEE_ACTIVITY, as they were when the app last had that. */
struct stream_sizes stream_sizes(const struct stream *self, rights_t granted);

/* Whether the gateway started the stream by itself, and nobody is watching or has a turn. */
bool stream_is_unused(const struct stream *self);
const struct viewers *stream_viewers(const struct stream *self);

/* Judges what someone shows, and whether there is room for them. See access/admission.h. */
struct admission stream_admit(struct stream *self, const struct credentials *credentials);

/* Makes a new connection's viewer. The transport owns it, and flushes once it has stored it. */
struct viewer *stream_add_viewer(struct stream *self, struct transport *transport,
                                 const struct admission *admission, const struct peer *peer);

/* Takes bytes from a viewer's connection, cut at any point. */
void stream_receive(struct stream *self, struct viewer *viewer, const uint8_t *bytes,
                    size_t length);

/* Closes a viewer so that its page cannot resume, and ends its turn. False if none has that id. */
bool stream_remove_viewer(struct stream *self, unsigned long id);

/* Stops sending frames to a page whose tab is hidden, or goes on sending them. */
void stream_set_hidden(struct session *session, bool is_hidden);

/* Takes a person's Done or Decline, as handover_end_turn describes. */
void stream_end_turn(struct stream *self, unsigned person, enum turn_ending ending, uint64_t after);

/* Takes input, pictures and the pointer away from the viewers that a change of turn excludes. */
void stream_on_turn(struct stream *self, struct turn_change change);

/* Closes the viewers that came in with a link which is ending. */
void stream_on_link_end(struct stream *self, const struct link *link, enum close_code code,
                        const char *reason);

/* Notices that the streamed window has been minimised, restored or closed. */
void stream_on_activity(struct stream *self);

/* Closes every viewer, and stops a stream of one window. Pages of the desktop may resume. */
void stream_on_display_lost(struct stream *self);

/* The first says what viewers may read of the clipboard; the second gives them text or an image. */
enum clipboard_readers stream_clipboard_readers(const struct stream *self);
void stream_on_clip(struct stream *self, struct blob *clip);
