#include "screen/kernels.h"

#include <stdlib.h>

#include "screen/frame.h"

static uint64_t compare_64(const uint32_t *a, const uint32_t *b, int count)
{
    /* Most pixels are unchanged, and compilers vectorise this first loop on any processor. */
    uint32_t any = 0;
    for (int i = 0; i < count; i++)
        any |= a[i] ^ b[i];
    if (!(any & PIXEL_RGB))
        return 0;

    uint64_t mask = 0;
    for (int i = 0; i < count; i++)
        mask |= (uint64_t)(((a[i] ^ b[i]) & PIXEL_RGB) != 0) << i;
    return mask;
}

static void compare(struct rows rows, int count, struct mismatch *out)
{
    for (int i = 0; i < count; i += 64, out++) {
        int width = MIN(count - i, 64);
        out->still = compare_64(rows.now + i, rows.still + i, width);
        out->moved =
            rows.moved == rows.still ? out->still : compare_64(rows.now + i, rows.moved + i, width);
    }
}

static int run_length(const uint32_t *row, int count, uint32_t colour)
{
    int length = 0;
    while (length < count && !((row[length] ^ colour) & PIXEL_RGB))
        length++;
    return length;
}

static int channel_step(uint32_t a, uint32_t b, int shift)
{
    return abs((int)(a >> shift & 0xff) - (int)(b >> shift & 0xff));
}

static void measure_texture(const uint32_t *row, const uint32_t *above, int count,
                            struct texture *totals)
{
    for (int i = 1; i < count; i++) {
        uint32_t pixel = row[i];
        uint32_t left = row[i - 1];
        if (!((pixel ^ left) & PIXEL_RGB) || !((pixel ^ above[i]) & PIXEL_RGB))
            totals->repeated++;
        else if (channel_step(pixel, left, 0) <= TEXTURE_GENTLE &&
                 channel_step(pixel, left, 8) <= TEXTURE_GENTLE &&
                 channel_step(pixel, left, 16) <= TEXTURE_GENTLE)
            totals->gentle++;
    }
}

static void pack_rgb(const uint32_t *row, int count, uint8_t *out)
{
    for (int i = 0; i < count; i++, out += 3) {
        out[0] = (uint8_t)(row[i] >> 16);
        out[1] = (uint8_t)(row[i] >> 8);
        out[2] = (uint8_t)row[i];
    }
}

const struct kernels kernels_portable = {"portable", compare, run_length, measure_texture,
                                         pack_rgb};

const struct kernels *kernels_best(void)
{
    const struct kernels *avx2 = kernels_avx2();
    return avx2 ? avx2 : &kernels_portable;
}
