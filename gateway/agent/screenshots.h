/* agent/screenshots.h: the agent's pictures: awaits quiet, captures, and encodes on a thread. */
#pragma once

#include "display/frames.h"
#include "display/windows.h"
#include "encode/still.h"
#include "screen/settle.h"
#include "util/workers.h"

struct screenshot_order {
    uint32_t window; /* showing in the newest tree; 0 for the desktop */
    enum still_format format;
    int quality;
    bool with_pointer;
    bool is_base64;
    box_t region; /* of the picture; empty for all of it. It is cut to the picture */
    box_t size;   /* to scale that to; empty for none */

    /* It watches from before an action, and takes no picture until screenshot_go_on. */
    bool is_on_hold;
    uint64_t reaction_us; /* the quiet to wait for instead, while nothing has changed */
    uint64_t quiet_us;
    uint64_t timeout_us;
    const char *known_tags; /* an If-None-Match header; it is copied */
};

enum screenshot_state {
    SCREENSHOT_QUEUED,
    SCREENSHOT_WATCHING,
    SCREENSHOT_FINDING_POINTER,
    SCREENSHOT_ENCODING,
    SCREENSHOT_DONE,
    SCREENSHOT_WINDOW_GONE,
    SCREENSHOT_DISPLAY_LOST,
};

struct screenshot {
    struct screenshots *owner;
    struct screenshot_order order;
    enum screenshot_state state;
    bool is_abandoned;
    bool has_place; /* among the few that may hold pixels at once */

    struct snapshot *snapshot; /* while it is watching, or finding the pointer */
    struct settle settle;
    struct frame *frame; /* the newest */
    uint64_t ordered_us;
    uint64_t began_us;    /* when its first frame was read */
    uint64_t acted_us;    /* when its hold ended; or 0 */
    uint64_t captured_us; /* when the last capture began */
    struct timer timer;
    struct job job;

    /* The result, once the state is SCREENSHOT_DONE. */
    bool has_settled;
    bool has_changed; /* since its first frame, by more than a caret */
    char tag[32];
    struct buffer file; /* empty if the tag was known */
    TAILQ_ENTRY(screenshot) entry;
};

struct screenshots {
    struct loop *loop;
    struct display_frames *frames;
    struct display_windows *windows;
    struct callback on_ended;
    struct workers worker; /* not the stream's, whose bands would wait behind a whole screen */
    TAILQ_HEAD(, screenshot) unfinished;
    int places_taken;
};

/* Starts the encoding thread. `on_ended` is called whenever a screenshot awaits its action, is
 * done, or has failed. */
bool screenshots_init(struct screenshots *self, struct loop *loop, struct display_frames *frames,
                      struct display_windows *windows, struct callback on_ended,
                      struct error *error);
void screenshots_destroy(struct screenshots *self);

/* Starts a screenshot, or queues it. The display must be open. */
struct screenshot *screenshots_add(struct screenshots *self, struct screenshot_order order);

/* Whether it is on hold and has its first frame, so that the action can begin. */
bool screenshot_awaits_action(const struct screenshot *self);

/* Ends that hold, after the action. */
void screenshot_go_on(struct screenshot *self);

/* Notes that the result has been handed on. Until then it counts against those that wait. */
void screenshot_collect(struct screenshot *self);

/* Frees the screenshot in any state, and stops the work on it. */
void screenshot_free(struct screenshot *self);

/* These pass on what the display's listener is told. */
void screenshots_on_activity(struct screenshots *self);
void screenshots_on_tree(struct screenshots *self);
void screenshots_on_lost(struct screenshots *self);
