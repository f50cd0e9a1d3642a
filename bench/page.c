#include "page.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

enum {
    SIDE_BAR_WIDTH = 240, /* as in article.mjs */
    STAMP_BITS = 16,
    STAMP_SQUARE = 8,
};

void page_load(struct page *self, const char *path, int width, int height)
{
    FILE *file = fopen(path, "re");
    char line[64];
    insist(file && fgets(line, sizeof line, file), "cannot read the article");
    char *rest = line + strlen("P6");
    int columns = (int)strtol(rest, &rest, 10);
    int rows = (int)strtol(rest, &rest, 10);
    insist(columns < width && rows > height, "the article does not fit the screen");

    *self = (struct page){width, height, frame_new(columns, rows)};
    for (int i = 0; i < columns * rows; i++) {
        uint8_t rgb[3];
        insist(fread(rgb, 3, 1, file) == 1, "the article is cut short");
        self->rendering->pixels[i] = (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
    }
    fclose(file);
}

void page_draw(const struct page *self, uint32_t *pixels, int offset, unsigned number)
{
    const struct frame *rendering = self->rendering;
    insist(offset + self->height <= rendering->height, "the article is too short");
    int thumb_top = offset * self->height / rendering->height;
    int thumb_bottom = thumb_top + self->height * self->height / rendering->height;

    uint32_t *row = pixels;
    for (int y = 0; y < self->height; y++, row += self->width) {
        memcpy(row, frame_at(rendering, 0, y), SIDE_BAR_WIDTH * sizeof *row);
        memcpy(row + SIDE_BAR_WIDTH, frame_at(rendering, SIDE_BAR_WIDTH, offset + y),
               (size_t)(rendering->width - SIDE_BAR_WIDTH) * sizeof *row);
        for (int x = rendering->width; x < self->width; x++) {
            bool in_thumb = y >= thumb_top && y < thumb_bottom && x >= rendering->width + 2 &&
                            x < self->width - 2;
            row[x] = in_thumb ? 0xc1c1c1 : 0xf1f1f1;
        }
    }
    page_stamp(pixels, self->width, number);
}

box_t page_stamp_box(void)
{
    return box_at(24, 16, STAMP_BITS * STAMP_SQUARE, STAMP_SQUARE);
}

void page_stamp(uint32_t *pixels, int stride, unsigned number)
{
    box_t box = page_stamp_box();
    for (int y = box.y1; y < box.y2; y++)
        for (int x = box.x1; x < box.x2; x++)
            pixels[y * stride + x] = number >> (x - box.x1) / STAMP_SQUARE & 1 ? 0 : 0xffffff;
}

unsigned page_read_stamp(const uint32_t *pixels, int stride)
{
    box_t box = page_stamp_box();
    int middle = (box.y1 + STAMP_SQUARE / 2) * stride + box.x1 + STAMP_SQUARE / 2;
    unsigned number = 0;
    for (int bit = 0; bit < STAMP_BITS; bit++)
        number |= (unsigned)!(pixels[middle + bit * STAMP_SQUARE] & 0x8000) << bit;
    return number;
}
