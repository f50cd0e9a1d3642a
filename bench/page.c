#include "page.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"

enum {
    SIDE_BAR_WIDTH = 240, /* as in article.mjs */
    ROWS_PER_SCROLL = 11,
    STAMP_BITS = 16,
    STAMP_SQUARE = 8,
};

static void load_film(struct page *self, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    off_t size = lseek(fd, 0, SEEK_END);
    self->film = mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
    insist(self->film != MAP_FAILED, "cannot read the film");
    self->film_length = (int)((size_t)size / box_area(page_video_box()) / sizeof *self->film);
    close(fd);
}

void page_load(struct page *self, const char *article_path, const char *film_path, int width,
               int height)
{
    FILE *file = fopen(article_path, "re");
    char line[64];
    insist(file && fgets(line, sizeof line, file), "cannot read the article");
    char *rest = line + strlen("P6");
    int columns = (int)strtol(rest, &rest, 10);
    int rows = (int)strtol(rest, &rest, 10);
    insist(columns < width && rows > height, "the article does not fit the screen");

    *self = (struct page){.width = width, .height = height, .rendering = frame_new(columns, rows)};
    load_film(self, film_path);
    for (int i = 0; i < columns * rows; i++) {
        uint8_t rgb[3];
        insist(fread(rgb, 3, 1, file) == 1, "the article is cut short");
        self->rendering->pixels[i] = (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
    }
    fclose(file);
}

static box_t draw(const struct page *self, uint32_t *pixels, int offset)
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
    return box_at(0, 0, self->width, self->height);
}

box_t page_scroll(const struct page *self, uint32_t *pixels, int step)
{
    return draw(self, pixels, step * ROWS_PER_SCROLL);
}

/* Far enough each time that no row of the last picture is in it. */
box_t page_turn(const struct page *self, uint32_t *pixels, int step)
{
    return draw(self, pixels,
                step * (self->height + 333) % (self->rendering->height - self->height));
}

box_t page_video_box(void)
{
    return box_at(284, 100, 960, 540);
}

box_t page_play(const struct page *self, uint32_t *pixels, int step)
{
    box_t box = page_video_box();
    const uint32_t *from = self->film + (size_t)(step % self->film_length) * box_area(box);
    for (int y = box.y1; y < box.y2; y++)
        for (int x = box.x1; x < box.x2; x++)
            pixels[y * self->width + x] = *from++ & PIXEL_RGB;
    return box_around(box, page_frame_stamp());
}

box_t page_frame_stamp(void)
{
    return box_at(24, 16, STAMP_BITS * STAMP_SQUARE, STAMP_SQUARE);
}

box_t page_echo_stamp(const struct page *self)
{
    return box_shifted(page_frame_stamp(), 0, self->height - 32);
}

void page_stamp(uint32_t *pixels, int stride, box_t box, unsigned number)
{
    for (int y = box.y1; y < box.y2; y++)
        for (int x = box.x1; x < box.x2; x++)
            pixels[y * stride + x] = number >> (x - box.x1) / STAMP_SQUARE & 1 ? 0 : 0xffffff;
}

unsigned page_read_stamp(const uint32_t *pixels, int stride, box_t box)
{
    int middle = (box.y1 + STAMP_SQUARE / 2) * stride + box.x1 + STAMP_SQUARE / 2;
    unsigned number = 0;
    for (int bit = 0; bit < STAMP_BITS; bit++)
        number |= (unsigned)!(pixels[middle + bit * STAMP_SQUARE] & 0x8000) << bit;
    return number;
}
