/* browser/reading.h: the tab that is shown, as one text with all of its frames, once it has
 * settled. */
#pragma once

#include "browser/page_text.h"

enum {
    READINGS_MAX = 4, /* at once; others wait */
};

struct reading_order {
    bool is_whole;     /* and not only the viewport */
    const char *find;  /* only the lines that hold this; it is copied */
    uint64_t quiet_us; /* first wait until the page has not changed for this long */
};

struct reading {
    struct browser *browser;
    struct reading_order order;
    struct outcome outcome;

    /* The result, once it is over and has not failed. */
    struct page_text page;
    bool has_settled;

    bool has_place;
    struct tab_search search;
    unsigned tab;
    uint64_t since_us; /* when the tab was found */
    unsigned settled_document;
    struct reply settle;
    struct page_parts parts;
};

struct reading *reading_new(struct browser *browser, struct reading_order order);

/* Goes on as far as it can, and returns whether it is over. */
bool reading_advance(struct reading *self);
void reading_free(struct reading *self);
