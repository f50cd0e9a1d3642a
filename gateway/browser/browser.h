/*
 * browser/browser.h: the sandbox's Chromium, whose pages can be read and acted on.
 *
 * Work on it goes in steps. Whoever owns the work advances it after each change that the listener
 * hears of, and each step asks for the next such moment with browser_wake_soon.
 */
#pragma once

#include "browser/chromium.h"
#include "browser/tabs.h"

enum browser_failure {
    BROWSER_NOT_FAILED,
    BROWSER_UNAVAILABLE, /* it did not start, or has gone */
    BROWSER_BAD_ORDER,
    BROWSER_LOAD_FAILED,
    BROWSER_NO_HISTORY,
    BROWSER_PAGE_STUCK,
    BROWSER_PAGE_CRASHED,
    BROWSER_ELEMENT_GONE,
    BROWSER_ELEMENT_COVERED,
    BROWSER_ELEMENT_DISABLED,
    BROWSER_ELEMENT_UNSUITED, /* for that action */
};

/* How some work has ended. All zero has not. */
struct outcome {
    bool is_over;
    enum browser_failure failure;
    struct error cause;
};

/* Ends work with a failure. Always returns false. */
bool outcome_fail(struct outcome *self, enum browser_failure failure, const char *format, ...)
    PRINTF_LIKE(3);

/* What the documents have reported of the pointer, for the one action that is under way. */
struct pointer_news {
    unsigned document; /* that it last moved in; 0 if it has not moved */
    double x;
    double y;
    bool hits;
    enum {
        PRESS_NONE,
        PRESS_HIT,
        PRESS_RELEASED, /* after a hit, and the page has handled that too */
        PRESS_MISSED,
    } press;
};

struct browser {
    struct loop *loop;
    struct callback on_change;

    /* Set by the owner, if it wants what tabs_listener's gets. It has `on_change`'s context. */
    void (*on_page)(void *context, const char *origin, const char *url);
    struct workers worker;
    struct devtools devtools;
    struct chromium chromium;
    struct secrets secrets;
    struct tabs tabs;

    bool is_attached; /* to the tabs of this connection */
    struct reply processes;
    struct timer tick;
    struct timer reconnect;

    unsigned reading_count;
    bool has_actor;
    struct pointer_news pointer;
};

/* Starts no browser yet, but attaches to one that the settings name. NULL on failure. */
struct browser *browser_new(struct children *children, struct chromium_settings settings,
                            struct callback on_change, struct error *error);

/* Takes NULL. All work on the browser must have been freed. */
void browser_free(struct browser *self);

/* Has the listener called again within a few milliseconds, for work that is waiting for a time. */
void browser_wake_soon(struct browser *self);

/* The browser's own process, as it knows itself; 0 if that is not known. */
pid_t browser_pid(const struct browser *self);

/* Whether a page could be read without starting the browser or opening a tab. */
bool browser_has_page(const struct browser *self);

/* The search for the tab that is shown. All zero has not begun. */
struct tab_search {
    uint64_t since_us;
    unsigned connections_tried;
    bool has_opened_tab;
    struct reply list; /* of the tabs, once one is found */
};

/* Gives the tab that is shown, and starts the browser for that. NULL while it waits, or has failed.
 */
struct tab *browser_find_tab(struct browser *self, struct tab_search *search,
                             struct outcome *outcome);
