/*
 * The fake `struct display`, in place of x11/. It is connected to the desktop as X clients are:
 * requests go one way, replies and events the other, each late and in order.
 */
#pragma once

#include "desktop.h"
#include "display/display.h"

struct backend;

/* A request, a reply or an event. `run` is called where it arrives, and uses what fields it likes.
 */
struct message {
    void (*run)(struct backend *backend, const struct message *self);
    unsigned number;
    unsigned serial;
    box_t box;
    struct input_action action;
    int actor;
    struct capture *capture;  /* the message is dropped if this is closed first */
    struct frame *frame;      /* owned */
    char *text;               /* owned */
    struct window_tree *tree; /* owned */
    uint64_t due_us;
    TAILQ_ENTRY(message) entry;
};

struct queue {
    TAILQ_HEAD(, message) messages;
    struct task task;
};

/* The stream's capture, or a screenshot's. */
struct capture {
    struct snapshot base;
    struct backend *backend;
    uint32_t window;
    frame_callback *on_frame;
    void *context;
    struct callback on_drawn;

    region_t damage;
    region_t being_read;
    struct frame *newest;
    bool is_busy;
    bool is_void; /* what is being read is to be thrown away */
    LIST_ENTRY(capture) entry;
};

/* Input that waits, and who sent it. */
struct queued_input {
    struct input_action action;
    int actor;
    const struct key *key; /* with which a person came in */
};

struct backend {
    struct world *world;
    struct desktop *desktop;
    struct display *display; /* NULL while no gateway runs */
    bool is_connected;
    bool is_being_lost;
    struct queue requests;
    struct queue replies;
    struct task reconnect;
    struct moment used; /* when a reply or an event last came */

    /* What follows is as this side has last heard of it, and starts over at each opening. */
    struct heard {
        box_t screen;
        struct capture stream;
        LIST_HEAD(, capture) captures;
        struct cursor cursor;
        uint32_t cursor_pixel;
        bool is_cursor_stale;
        unsigned cursor_epoch; /* a reply from an earlier one is dropped */
        struct pointer_place pointer;

        struct window_tree *tree;
        uint64_t scans_asked;
        uint64_t scans_done;
        struct task scan_later;
        box_t wanted_size;
        unsigned resizes_awaited;

        struct buffer input; /* of struct queued_input */
        unsigned unconfirmed;

        bool is_programs_copy;
        struct clipboard_content clipboard;
        unsigned clipboard_serial;
        char note[NOTE_MAX_LENGTH + 1];
    } heard;
};

void backend_init(struct backend *self, struct world *world);

/* Opens the display for a new gateway, as soon as the X server answers. */
void backend_attach(struct backend *self, struct display *display);

/* Hangs up as a crash does. X still acts on what it was sent, and the gateway is not told. */
void backend_sever(struct backend *self);

/* Frees what is left after backend_sever, once the gateway has let go of the display. */
void backend_detach(struct backend *self);

/* Kills the X server. The gateway hears of it at once. */
void backend_lose(struct backend *self);

/* The first sends a request to the desktop; the second a reply or an event to the gateway. */
void backend_request(struct backend *self, struct message message);
void backend_notify(struct backend *self, struct message message);

/* Drops the messages about a capture. */
void backend_cancel(struct backend *self, const struct capture *capture);

/* Whether the display is open, and nothing is on its way in either direction. */
bool backend_is_idle(const struct backend *self);

/* The backend of one of the display's interfaces, which may not be used while it is away. */
#define BACKEND_OF(interface) ((struct backend *)(interface)->backend)

/* backend_frames.c */
void frames_open(struct backend *self);
void frames_close(struct backend *self);
void frames_show(struct backend *self, uint32_t window);
void frames_on_damage(struct backend *self, const struct message *event);
void frames_on_new_size(struct backend *self, const struct message *event);
void frames_on_new_cursor(struct backend *self, const struct message *event);
void frames_on_motion(struct backend *self, const struct message *event);

/* backend_input.c */
void input_open(struct backend *self);
void input_close(struct backend *self);
void input_drop_viewers(struct backend *self);

/* backend_windows.c, which also resizes */
void windows_open(struct backend *self);
void windows_close(struct backend *self);
enum target_state windows_find_state(const struct backend *self, uint32_t window);
void windows_on_change(struct backend *self, const struct message *event);

/* backend_selection.c: the clipboard and the note */
void selection_open(struct backend *self);
void selection_close(struct backend *self);
void selection_on_new_owner(struct backend *self, const struct message *event);
