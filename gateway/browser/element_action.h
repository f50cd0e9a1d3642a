/*
 * browser/element_action.h: one action on something that has a number in the page's text.
 *
 * It sends no input itself. It says what it wants next, and its owner sends that through X.
 */
#pragma once

#include "browser/aiming.h"

enum element_purpose {
    ELEMENT_POINT, /* a move, or a scroll */
    ELEMENT_CLICK,
    ELEMENT_TYPE,
    ELEMENT_SELECT,
    ELEMENT_UPLOAD,
};

struct element_order {
    number_t number;
    enum element_purpose purpose;
    const char *text; /* what is typed, or the option; or "". It outlives the action */
    json_t *files;    /* absolute paths; or NULL. Likewise */
};

enum wanted_input {
    WANTS_NOTHING,
    WANTS_MOVE,  /* to the aiming's `pointer` */
    WANTS_CLICK, /* a plain one, where the pointer is */
    WANTS_OWN,   /* what the action itself is: its click, its scroll or its text */
    WANTS_STEPS, /* Down `steps` times, or Up if that is negative, and then Enter */
};

struct element_action {
    struct browser *browser;
    struct element_order order;
    box_t screen;
    struct outcome outcome;
    struct aiming aiming;
    int steps;

    enum {
        ACTION_QUEUED,
        ACTION_AIMING,
        ACTION_PRESSING,
        ACTION_OPENING, /* a field, a drop-down or a file chooser */
        ACTION_CHECKING,
        ACTION_ENDING,
        ACTION_SHOWING_TAB,
    } state;
    bool has_browser; /* one action at a time has the pointer */
    unsigned tab;
    unsigned document;
    unsigned id;
    char intercepted[DEVTOOLS_ID_SIZE]; /* the session whose file choosers we take; or "" */
    struct reply reply;
    uint64_t step_us;
};

struct element_action *element_action_new(struct browser *browser, struct element_order order,
                                          box_t screen);

/* Goes on as far as it can. Call it only once the input that it last wanted has been sent. */
enum wanted_input element_action_advance(struct element_action *self);
void element_action_free(struct element_action *self);
