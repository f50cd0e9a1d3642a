/*
 * encode/text/text.h: boxes of pixels in the text encoding, which Porthole's own view decodes.
 *
 * It keeps a copy of all that the viewer has learnt, so each rectangle can be decoded only after
 * all those before it. Hashes only suggest what the viewer may have, and the pixels are compared.
 */
#pragma once

#include "rfb/rects.h"
#include "screen/frame.h"
#include "screen/kernels.h"

/* For one thread at a time. Only the event loop's thread touches the reference count. */
struct text;

/* Makes an encoder that knows nothing. Its first rectangle has the viewer forget everything too. */
struct text *text_new(const struct kernels *kernels, uint64_t now_us);
struct text *text_ref(struct text *self);
void text_unref(struct text *self);

struct text_order {
    const struct frame *frame;
    const region_t *wanted; /* photographs outside it are left alone */
    box_t video_box;        /* is left alone too */
    bool is_exact;          /* no photograph may go as JPEG */
    uint64_t now_us;
};

/*
 * Paints a box exactly, and adds what it does not paint to `left`: new photographs that may go as
 * JPEG, and everything while too much that is new has come too quickly.
 */
void text_encode(struct text *self, const struct text_order *order, box_t box, struct rects *out,
                 region_t *left);
