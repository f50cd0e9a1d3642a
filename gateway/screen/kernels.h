/*
 * screen/kernels.h: the inner loops over rows of pixels, once for each instruction set.
 *
 * All of them ignore a pixel's top byte, and every set gives the same results.
 */
#pragma once

#include "util/base.h"

/* How the pixels of a row relate to their neighbours. */
struct texture {
    unsigned repeated; /* equal to the pixel on the left, or to the one above */
    unsigned gentle;   /* not repeated, but within TEXTURE_GENTLE of the left in every channel */
};

/* The largest gentle step. Shading and sensor noise step by less; glyphs' edges mostly by more. */
enum {
    TEXTURE_GENTLE = 20
};

/* A row of the new frame, and the two rows of the old one that it may equal. */
struct rows {
    const uint32_t *now;
    const uint32_t *still;
    const uint32_t *moved; /* may be `still` again */
    ptrdiff_t to_next; /* pixels from these rows to the next ones, which are fetched meanwhile */
};

/* The result of comparing 64 pixels of `now`: a bit for each that differs. */
struct mismatch {
    uint64_t still;
    uint64_t moved;
};

struct kernels {
    const char *name;

    /* Compares `now` with both old rows at once: fetching them takes longer than comparing. */
    void (*compare)(struct rows rows, int count, struct mismatch *out);

    /* How many pixels at the start of the row have this colour. */
    int (*run_length)(const uint32_t *row, int count, uint32_t colour);

    /* Adds the texture of pixels 1 to count - 1 to the totals. */
    void (*measure_texture)(const uint32_t *row, const uint32_t *above, int count,
                            struct texture *totals);

    /* Writes three bytes a pixel: red, green, blue. */
    void (*pack_rgb)(const uint32_t *row, int count, uint8_t *out);
};

static inline struct rows rows_after(struct rows rows, int count)
{
    return (struct rows){rows.now + count, rows.still + count, rows.moved + count, rows.to_next};
}

extern const struct kernels kernels_portable;

/* The AVX2 kernels, or NULL where the processor lacks AVX2. */
const struct kernels *kernels_avx2(void);

/* The fastest set of kernels that this processor runs. */
const struct kernels *kernels_best(void);
