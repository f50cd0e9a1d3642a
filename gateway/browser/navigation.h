/* browser/navigation.h: sends the tab that is shown somewhere else, and waits until it is there. */
#pragma once

#include "browser/browser.h"

enum destination {
    GO_TO_URL,
    GO_TO_NEW_TAB, /* with that URL */
    GO_BACK,
    GO_FORWARD,
    GO_RELOAD,
    GO_CLOSE,
};

struct navigation {
    struct browser *browser;
    enum destination destination;
    char *url; /* NULL unless it goes to one */
    struct outcome outcome;

    enum {
        NAVIGATION_FINDING_TAB,
        NAVIGATION_OPENING_TAB,
        NAVIGATION_READING_HISTORY,
        NAVIGATION_GOING,
    } state;
    struct tab_search search;
    struct reply reply;
    unsigned tab;
    unsigned navigations; /* of the tab, before */
    number_t dialog_before;
    uint64_t since_us;
};

/* Sets the work up. A URL that is not a page's ends it at once, with BROWSER_BAD_ORDER. */
struct navigation *navigation_new(struct browser *browser, enum destination destination,
                                  const char *url);

/* Goes on as far as it can, and returns whether it is over. The new page may still be loading. */
bool navigation_advance(struct navigation *self);
void navigation_free(struct navigation *self);
