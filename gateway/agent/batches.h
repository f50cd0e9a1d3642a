/* agent/batches.h: the agent's input, one batch after another, for as long as the agent drives. */
#pragma once

#include "agent/script.h"
#include "display/input.h"
#include "display/windows.h"
#include "util/loop.h"

enum {
    BATCH_MAX_STEPS = 256 * 1024,
};

enum batch_outcome {
    BATCH_WAITING,
    BATCH_DONE,
    BATCH_INTERRUPTED, /* by a person */
    BATCH_ABANDONED,
    BATCH_DISPLAY_LOST,
    BATCH_STALLED,
    BATCH_CANNOT_TYPE,
    BATCH_WINDOW_CLOSED,
    BATCH_WINDOW_UNREACHABLE,
};

struct batch {
    struct batches *owner;
    struct script script;
    uint32_t window; /* that its points are relative to, and that is first brought forward; or 0 */

    enum batch_outcome outcome;
    uint32_t completed; /* once it has ended: how many actions, */
    uint32_t typed;     /* and characters of the next, took effect */

    uint64_t started_us;
    uint64_t scan; /* the ticket that is awaited, while the window is being brought forward */
    size_t sent;   /* steps */
    TAILQ_ENTRY(batch) entry;
};

struct batches_listener {
    loop_callback *on_ended; /* a batch has got its outcome */

    /* An action of this type is about to be sent. `point` is where it first moves to, or NULL. */
    void (*on_action)(void *context, const char *type, const int point[2]);
    void *context;
};

struct batches {
    struct display_input *input;
    struct display_windows *windows;
    struct batches_listener listener;
    TAILQ_HEAD(, batch) waiting; /* the first is running */
    size_t step_count;
    struct drag_state drag; /* once the last of those has run */
    struct timer pause;
    struct timer stall;
};

void batches_init(struct batches *self, struct loop *loop, struct display_input *input,
                  struct display_windows *windows, struct batches_listener listener);

/* An empty script that goes on from those that have been added. */
struct script batches_new_script(const struct batches *self);

/* Whether the script can be added to those that wait, within the limit on all of them. */
bool batches_have_room(const struct batches *self, const struct script *script);

/* Queues a batch, and takes the script. The caller has checked the right to send input. */
struct batch *batches_add(struct batches *self, struct script script, uint32_t window);

/* Goes on with the first batch as far as it can. Call it after any activity of the display. */
void batches_advance(struct batches *self);

/* Ends every batch with this outcome, and releases what the running one holds down. */
void batches_interrupt(struct batches *self, enum batch_outcome outcome);

/* Frees the batch, and stops it first if it has not ended. */
void batch_free(struct batch *self);
