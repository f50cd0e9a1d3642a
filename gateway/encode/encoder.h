/* encode/encoder.h: decides where an update is encoded, and sees that it is encoded once. */
#pragma once

#include "encode/update.h"
#include "util/histogram.h"

/* Viewers that keep up need one for each quality; the rest are for those that have skipped. */
enum {
    ENCODER_SHARED_UPDATES = 8
};

struct encoder {
    struct workers workers;                /* for Tight and H.264 */
    struct tight *tights[WORKERS_MAX + 1]; /* one a worker, and then the event loop's */
    struct update *shared[ENCODER_SHARED_UPDATES];
    unsigned next_shared;

    /* A thread of its own, so that a fifth of a second in ZRLE holds up no Tight viewer. */
    struct workers libvnc_worker;
    struct libvnc_encoder *libvnc;
    const struct frame *libvnc_frame; /* what it works on, while libvnc_jobs > 0 */
    int libvnc_jobs;

    struct histogram times; /* of whole updates */
    size_t live_bytes;      /* that it has made, and someone still holds */

    loop_callback *on_progress; /* a worker has finished a piece */
    void *context;
};

bool encoder_init(struct encoder *self, struct loop *loop, const struct kernels *kernels,
                  loop_callback *on_progress, void *context, struct error *error);
void encoder_destroy(struct encoder *self);

/* False while classic work on an older frame goes on: it must not hold all of the capture's. */
bool encoder_can_start(const struct encoder *self, const struct frame *frame,
                       enum rfb_encoding encoding);

/* For encoder_release. A small Tight update is finished on return; for others, await on_progress.
 */
struct update *encoder_start(struct encoder *self, struct frame *frame,
                             const struct update_spec *spec);

/* One more viewer waits for it, and will release it. */
struct update *encoder_share(struct update *update);

/* Work that nobody waits for any more is called off. Does nothing for NULL. */
void encoder_release(struct update *update);

/* Stops sharing the updates made so far. Call it whenever the picture changes. */
void encoder_forget(struct encoder *self);
