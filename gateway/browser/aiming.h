/*
 * browser/aiming.h: brings the real pointer onto an element.
 *
 * No formula gives a page's place on the screen under every window manager, zoom and bar. So the
 * pointer goes to a guess, the page says where it saw that, and the guess is corrected. The aim
 * holds only once the element has seen the pointer make its last step of one pixel, which also
 * proves that nothing lies over it: no other frame, no bubble and no window.
 */
#pragma once

#include "browser/browser.h"
#include "screen/region.h"

enum {
    AIMING_MAX_DEPTH = 16 /* of frames */
};

struct spot {
    double x;
    double y;
};

struct aiming {
    struct browser *browser;
    box_t screen;
    json_t *target;  /* the first arguments of the script's `locate` */
    bool is_menu;    /* once it is aimed: a click opens a drop-down */
    bool wants_move; /* the owner is to move the pointer to `pointer`, and then clear this */
    struct spot pointer;

    enum {
        AIMING_RESTING,
        AIMING_LOCATING,
        AIMING_APPROACHING,
        AIMING_CONFIRMING,
        AIMING_RECHECKING, /* once the page has reacted to the pointer */
    } state;
    unsigned tab;
    unsigned documents[AIMING_MAX_DEPTH]; /* the element's first, and the top one last */
    size_t depth;
    struct reply location;
    struct reply recheck;
    struct reply
        places[AIMING_MAX_DEPTH]; /* of each document in the next; of the top one, its window */
    struct spot seen; /* where the page saw the pointer last, in pixels from its corner */
    int attempt;
    int probes; /* in this attempt */
    int silences;
    uint64_t since_us;
    uint64_t step_us;
};

/* Begins to aim at an element of a document. Takes `target`. */
void aiming_init(struct aiming *self, struct browser *browser, box_t screen,
                 const struct document *document, json_t *target);

/* Returns whether the pointer is on the element. A press anywhere else in the tab is then
 * swallowed. */
bool aiming_advance(struct aiming *self, struct outcome *outcome);

/* Stops the tab from swallowing presses. Does nothing to an aiming that is all zero. */
void aiming_destroy(struct aiming *self);
