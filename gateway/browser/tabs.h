/*
 * browser/tabs.h: the browser's tabs and their documents. tab_events.h keeps them up to date.
 *
 * Any event may free one, so work that waits refers to them by their serials.
 */
#pragma once

#include "browser/devtools.h"
#include "browser/secrets.h"

enum {
    ORIGIN_SIZE = 300,
    DIALOG_NUMBERS = 3,
};

/* A number that the agent knows a tab, an element or a part of a dialog by. 0 is none. */
typedef uint32_t number_t;

/* The parts of a dialog, whose numbers follow each other. */
enum dialog_part {
    DIALOG_ACCEPT,
    DIALOG_DISMISS,
    DIALOG_FIELD,
};

struct tab {
    unsigned serial;
    char target[DEVTOOLS_ID_SIZE];
    char own_session[DEVTOOLS_ID_SIZE]; /* through which its page is attached */
    char session[DEVTOOLS_ID_SIZE];     /* of its page; "" until that is attached */
    char top_frame[DEVTOOLS_ID_SIZE];
    char opener[DEVTOOLS_ID_SIZE]; /* the target of the page that opened it; or "" */
    struct reply frame_tree;

    number_t number;
    char origin[ORIGIN_SIZE];   /* as the browser has it; "" for a page that has none */
    unsigned focus_order;       /* higher for the tab that was opened or focused later */
    uint64_t loading_since_us;  /* 0 unless it is loading */
    uint64_t asked_to_leave_us; /* when the page last asked for another, before that loads */
    unsigned navigations;       /* so far */
    bool is_sent;               /* to a URL, by the agent, and has yet to get there */
    bool has_crashed;
    bool is_stuck;          /* it has failed to answer in time */
    json_t *dialog;         /* what opened it; NULL unless one is open */
    bool is_dialog_private; /* it has been open during a private turn */
    char *dialog_answer;    /* for a prompt; or NULL */
    number_t dialog_number; /* of its first part */
    json_t *file_chooser;   /* the last that was intercepted; or NULL */
    char chooser_session[DEVTOOLS_ID_SIZE];
    double error_x; /* of our guess at where its page is on the screen, when that was last found */
    double error_y;
    TAILQ_ENTRY(tab) entry;
};

/* What one frame shows. It has our script, in a world of its own. */
struct document {
    unsigned serial;
    struct tab *tab;
    char session[DEVTOOLS_ID_SIZE];
    char frame[DEVTOOLS_ID_SIZE];
    char context[DEVTOOLS_ID_SIZE];
    char page_object[DEVTOOLS_ID_SIZE]; /* itself in the page's world; "" until it is read */
    char origin[ORIGIN_SIZE];           /* as its script has it; "" until that has told */
    json_int_t context_number;          /* which is unique only within its session */

    unsigned parent; /* the serial of the document that holds its frame, once that was read */
    unsigned frame_element; /* and the frame's id in that */
    struct buffer numbers;  /* number_t, by the script's id for each element */
    json_t *adopted;        /* an object whose keys are the nodes that the script has been given */

    struct reply focus; /* for browser/origin_watch.c */
    json_t *last_focus;
    TAILQ_ENTRY(document) entry;
};

struct tabs_listener {
    /* Takes what the script has reported, other than a secret. */
    void (*on_report)(void *context, const struct document *document, const json_t *report);

    /* A tab shows another page. `url` has no query, and is NULL unless the agent sent it there. */
    void (*on_page)(void *context, const char *origin, const char *url);
    loop_callback *on_change;
    void *context;
};

struct tabs {
    struct devtools *devtools;
    struct secrets *secrets;
    struct tabs_listener listener;
    TAILQ_HEAD(, tab) all;
    TAILQ_HEAD(documents, document) documents;
    json_t *sessions; /* an object: the serial of the tab that each page or frame is in */
    unsigned last_serial;
    number_t last_number;
    uint64_t private_since_us; /* by the wall clock; 0 unless what is typed is private */
    uint64_t landing_until_us; /* until when new pages still belong to the last private turn */
};

void tabs_init(struct tabs *self, struct devtools *devtools, struct secrets *secrets,
               struct tabs_listener listener);

/* Says whether what is typed from now on is private. */
void tabs_set_private(struct tabs *self, bool is_private);

/* Tells a document's script what tabs_set_private last said. */
void tabs_tell_of_privacy(struct tabs *self, const struct document *document);

/* Notes the origin that a tab has come to. */
void tabs_set_origin(struct tabs *self, struct tab *tab, const char *origin);

/* Notes what was typed into a document. `document` is NULL if only its tab is known. */
void tabs_add_secret(struct tabs *self, const struct tab *tab, const struct document *document,
                     const char *value, const char *replaces, bool is_private);

/* These give NULL if there is none. */
struct tab *tabs_find(const struct tabs *self, unsigned serial);
struct tab *tabs_find_target(const struct tabs *self, const char *target);
struct document *tabs_find_document(const struct tabs *self, unsigned serial);
struct document *tabs_find_frame(const struct tabs *self, const char *frame);

/* Asks the browser for the list that the next two functions take. */
void tabs_ask_for_list(struct tabs *self, struct reply *list);

/* The entry of such a list for a tab, or NULL. */
const json_t *tab_in_list(const struct tab *self, const struct reply *list);

/* Whether the tab is the one that its window shows. */
bool tab_is_active(const struct tab *self, const struct reply *list);

/* Of the tabs that are shown, the one that was last opened or focused; or NULL. */
struct tab *tabs_choose(const struct tabs *self, const struct reply *list);

/* Shows a tab, and raises its window. */
void tabs_activate(struct tabs *self, struct tab *tab);

/* Gives `count` numbers that have never been used, and returns the first. */
number_t tabs_new_numbers(struct tabs *self, unsigned count);

/*
 * Calls a function of the script, with a list of arguments, which it takes. script_result gives
 * what that returned, or NULL if it has not.
 */
void script_call(struct tabs *tabs, const struct document *document, const char *function,
                 json_t *arguments, struct reply *reply);
json_t *script_result(const struct reply *reply);

/* The parameters of such a call, for a caller that wants more than a value back. */
json_t *script_parameters(const struct document *document, const char *function, json_t *arguments);
