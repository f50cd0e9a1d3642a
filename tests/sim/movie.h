/* What a sample holds in the simulation, where movie.c stands in for encode/movie.c and x264. */
#pragma once

#include "marks.h"

/* A snapshot has its window's id in this pixel, or STAMP_OF_DESKTOP. A curtain is black there. */
enum {
    STAMP_X = 0,
    STAMP_Y = MARK_ROWS,
    STAMP_OF_DESKTOP = 1,
};

/* The last bytes of each sample. */
struct sample_summary {
    int width;
    int height;
    uint32_t stamp;
    uint32_t is_repeat; /* nothing was painted since the sample before */
    uint32_t has_padlock;
    uint32_t has_cursor;
};

/* Makes every movie check its pictures against these marks. */
void movies_check_against(const struct marks *marks);
