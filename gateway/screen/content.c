#include "screen/content.h"

enum {
    CELL = 32,          /* two of JPEG's blocks each way */
    SAMPLE_STEP = 4,    /* rows; what kind of picture a cell holds shows in a few of them */
    MAX_GAP = 3 * CELL, /* of sky or shadow within a photograph, that still is part of it */
    VIDEO_ROWS = 23,
    MIN_PHOTO_AREA = 1024, /* under this, JPEG's 600 bytes of tables eat the gain */
};

static bool is_photo(const struct kernels *kernels, const struct frame *frame, box_t cell)
{
    struct texture texture = {0};
    unsigned sampled = 0;
    for (int y = cell.y1 + 1; y < cell.y2; y += SAMPLE_STEP) {
        /* The pixel left of the cell, if there is one, lets the kernel work in whole vectors. */
        int x = MAX(cell.x1 - 1, 0);
        kernels->measure_texture(frame_at(frame, x, y), frame_at(frame, x, y - 1), cell.x2 - x,
                                 &texture);
        sampled += (unsigned)(cell.x2 - x - 1);
    }
    /* Even dense text is a third background, and has few gentle steps. */
    return texture.gentle * 3 > sampled || texture.repeated * 8 < sampled;
}

static void add_run(region_t *photos, box_t run)
{
    if (box_area(run) >= MIN_PHOTO_AREA && box_width(run) >= 2 * CELL)
        region_add_box(photos, run);
}

void content_find_photos(const struct kernels *kernels, const struct frame *frame, box_t box,
                         region_t *photos)
{
    if (box_area(box) < MIN_PHOTO_AREA)
        return;
    for (int y = box.y1; y < box.y2; y += CELL) {
        box_t run = {0};
        for (int x = box.x1; x < box.x2; x += CELL) {
            box_t cell = box_intersection(box_at(x, y, CELL, CELL), box);
            if (!is_photo(kernels, frame, cell))
                continue;
            if (cell.x1 - run.x2 > MAX_GAP) {
                add_run(photos, run);
                run = cell;
            }
            run = box_around(run, cell);
        }
        add_run(photos, run);
    }
}

bool content_is_video(const struct kernels *kernels, const struct frame *frame, box_t box)
{
    struct texture texture = {0};
    unsigned sampled = 0;
    for (int i = 0; i < VIDEO_ROWS; i++) {
        int y = box.y1 + 1 + i * (box_height(box) - 1) / VIDEO_ROWS;
        kernels->measure_texture(frame_at(frame, box.x1, y), frame_at(frame, box.x1, y - 1),
                                 box_width(box), &texture);
        sampled += (unsigned)box_width(box) - 1;
    }
    /* Text and diagrams are flat with sharp edges. Video is shaded, or has little that is flat. */
    unsigned sharp = sampled - texture.repeated - texture.gentle;
    return (texture.gentle > 2 * sharp && texture.gentle * 50 > sampled) ||
           texture.repeated * 4 < sampled;
}
