/*
 * browser/origin_watch.h: which site a person's keys go to, for as long as one is asked to drive.
 *
 * It says that it does not know whenever there is doubt: while another program has the keyboard, or
 * none or several of the browser's windows claim it.
 */
#pragma once

#include "browser/browser.h"
#include "display/display.h"

/* An origin is "" where it is not known. */
struct origins_in_use {
    char page[ORIGIN_SIZE];
    char field[ORIGIN_SIZE]; /* of the frame that has the focus; that of the page if none has */
    char first[ORIGIN_SIZE]; /* the page's, when it was first known in this watch */
};

struct origin_watch {
    struct browser *browser; /* NULL without one, and then it never watches */
    struct display *display;
    struct callback on_change;
    bool is_watching;
    struct origins_in_use origins;

    struct timer poll;
    struct reply asked; /* for the list of tabs */
    struct reply list;  /* the last answer to that */
};

void origin_watch_init(struct origin_watch *self, struct browser *browser, struct display *display,
                       struct callback on_change);

/* Starts or stops watching. Stop before the browser is freed. */
void origin_watch_set(struct origin_watch *self, bool is_on);

/* Works the origins out again. Call it after any change of the browser or of the windows. */
void origin_watch_update(struct origin_watch *self);
