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

/* Shading and sensor noise step by less than this; the edges of glyphs mostly by more. */
enum {
    TEXTURE_GENTLE = 20
};

struct kernels {
    const char *name;

    /* Sets bit i % 64 of masks[i / 64] where a[i] and b[i] differ, and clears the others. */
    void (*compare)(const uint32_t *a, const uint32_t *b, int count, uint64_t *masks);

    /* How many pixels at the start of the row have this colour. */
    int (*run_length)(const uint32_t *row, int count, uint32_t colour);

    /* Adds pixels 1 to count - 1 to the totals. */
    void (*measure_texture)(const uint32_t *row, const uint32_t *above, int count,
                            struct texture *totals);

    /* Writes three bytes a pixel: red, green, blue. */
    void (*pack_rgb)(const uint32_t *row, int count, uint8_t *out);
};

extern const struct kernels kernels_portable;

/* NULL where the processor lacks AVX2. */
const struct kernels *kernels_avx2(void);

/* The fastest set that this processor runs. */
const struct kernels *kernels_best(void);
