/* encode/encoder.h: decides where an update is encoded, and sees that it is encoded once. */
#pragma once

#include "encode/text/pool.h"
#include "encode/update.h"
#include "util/histogram.h"

/*
 * How many updates are kept for sharing. Viewers that keep up need one for each quality; the rest
 * are for those that have skipped.
 */
enum {
    ENCODER_SHARED_UPDATES = 8
};

struct encoder {
    struct workers workers;                /* for all but libvncserver */
    struct tight *tights[WORKERS_MAX + 1]; /* one a worker, and then the event loop's */
    struct update *shared[ENCODER_SHARED_UPDATES];
    unsigned next_shared;
    struct text_pool texts;
    const struct kernels *kernels;

    /* libvncserver's own thread, so that a fifth of a second in ZRLE holds up no Tight viewer. */
    struct workers libvnc_worker;
    struct libvnc_encoder *libvnc;
    const struct frame *libvnc_frame; /* what it works on, while libvnc_jobs > 0 */
    int libvnc_jobs;

    struct histogram times; /* of whole updates */
    size_t live_bytes;      /* of encoded output that someone still holds */

    loop_callback *on_progress; /* a worker has finished a piece */
    void *context;
};

bool encoder_init(struct encoder *self, struct loop *loop, const struct kernels *kernels,
                  loop_callback *on_progress, void *context, struct error *error);
void encoder_destroy(struct encoder *self);

/*
 * Whether an update of this frame can start. For libvncserver's encodings it cannot while they
 * still work on an older frame, since they must not hold all of the capture's frames.
 */
bool encoder_can_start(const struct encoder *self, const struct frame *frame,
                       enum rfb_encoding encoding);

/*
 * Starts to encode an update, or shares an equal one. The caller passes it to encoder_release. A
 * small Tight update is finished on return; for others, await on_progress.
 */
struct update *encoder_start(struct encoder *self, struct frame *frame,
                             const struct update_spec *spec);

/*
 * Does as encoder_start in the text encoding, for a viewer that holds this version of the pool, and
 * moves it to the next. Returns NULL if Tight has to do instead.
 */
struct update *encoder_start_text(struct encoder *self, struct frame *frame,
                                  struct update_spec spec, uint64_t *version);

/* Adds a viewer to those that wait for the update. That viewer calls encoder_release too. */
struct update *encoder_share(struct update *update);

/* Releases an update, and calls off work that nobody waits for any more. Does nothing for NULL. */
void encoder_release(struct update *update);

/* Stops sharing the updates made so far. Call it whenever the picture changes. */
void encoder_forget(struct encoder *self);
