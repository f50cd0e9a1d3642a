/*
 * The X server and its programs, which outlive a gateway. There is one window, with a form at its
 * top. A key puts a new mark into the form, and some keys do more.
 */
#pragma once

#include "display/input_action.h"
#include "display/note.h"
#include "marks.h"
#include "screen/frame.h"
#include "timeline.h"

enum {
    KEY_CLEAR = 'x', /* takes every mark off the screen */
    KEY_COPY = 'c',
    KEY_RETITLE = 't',  /* and changes the cursor */
    KEY_MINIMISE = 'm', /* or restores */
    KEY_COUNT = 128,    /* buttons count as the first few */
    NOBODY = -1,
};

#define WINDOW_BOX box_at(16, 0, 96, 80)

struct world;

struct desktop {
    struct world *world;
    bool is_running;
    uint64_t thaws_us;     /* it is frozen until then */
    struct moment changed; /* when anything that a viewer shows last did */

    struct frame *pixels; /* at the screen's own size, of which a smaller screen shows a corner */
    box_t screen;
    int scrolled;
    uint32_t window; /* its id; 0 while it is closed */
    bool is_minimised;
    int pointer_x;
    int pointer_y;
    int pressed_by[KEY_COUNT]; /* a person, THE_API or NOBODY */

    /* Marks, or 0. */
    unsigned form;
    unsigned title;
    unsigned cursor;
    unsigned clipboard;

    bool is_clipboard_gateways;
    bool is_clipboard_touched;      /* since a private turn began or ended */
    char note[NOTE_MAX_LENGTH + 1]; /* "" for none */

    struct task program; /* draws by itself */
    int frames_left;     /* of what it is drawing */
};

void desktop_init(struct desktop *self, struct world *world, box_t size);
void desktop_destroy(struct desktop *self);

/* Starts a new X server, which has nothing of the last. */
void desktop_start(struct desktop *self);

/* A copy of what this box of the screen shows. */
struct frame *desktop_read(const struct desktop *self, box_t box);

/* Acts on input from a person or THE_API. */
void desktop_take_input(struct desktop *self, struct input_action action, int actor);
void desktop_release_all(struct desktop *self);

/* Gives the screen another size, or its own for an empty one. */
void desktop_resize(struct desktop *self, box_t size);
void desktop_set_clipboard(struct desktop *self, unsigned mark, bool is_gateways);
