/* encode/movie.h without x264. It keeps the rows that can hold a mark, and sums up each picture. */
#include "encode/movie.h"

#include "movie.h"
#include "world.h"

struct movie {
    struct frame *top; /* the picture's rows, down to the stamp's */
    struct sample_summary summary;
    unsigned cursor; /* its mark */
};

static const struct marks *known_marks;

void movies_check_against(const struct marks *marks)
{
    known_marks = marks;
}

struct movie *movie_new(int width, int height)
{
    struct movie *self = must_calloc(1, sizeof *self);
    self->top = frame_new(width, STAMP_Y + 1);
    self->summary = (struct sample_summary){.width = width, .height = height};
    return self;
}

void movie_free(struct movie *self)
{
    if (self)
        frame_unref(self->top);
    free(self);
}

struct movie_change movie_paint(struct movie *self, const struct frame *frame,
                                const region_t *region, const struct cursor *cursor, int x, int y)
{
    (void)x, (void)y;
    CHECK(frame->width == self->summary.width && frame->height == self->summary.height,
          "a movie is given a frame of another size");
    int total;
    const box_t *boxes = region_boxes(region, &total);
    for (int i = 0; i < total; i++) {
        box_t part = box_intersection(boxes[i], frame_box(self->top));
        for (int row = part.y1; row < part.y2 && !box_is_empty(part); row++)
            memcpy(frame_at(self->top, part.x1, row), frame_at(frame, part.x1, row),
                   (size_t)box_width(part) * sizeof(uint32_t));
    }

    self->cursor = cursor ? (unsigned)cursor->hot_x : 0;
    self->summary.has_cursor = cursor != NULL;
    self->summary.is_repeat = false;
    self->summary.stamp = *frame_at(self->top, STAMP_X, STAMP_Y);
    self->summary.has_padlock =
        !self->summary.stamp && *frame_at(frame, frame->width / 2, frame->height / 2) != 0;
    box_t box = box_intersection(region_extents(region), frame_box(frame));
    return (struct movie_change){box, (double)box_area(box) / (double)box_area(frame_box(frame))};
}

void movie_encode(struct movie *self, bool is_key, bool is_fine, struct buffer *out)
{
    static const uint8_t parameter_sets[] = {0, 0, 0, 4, 7, 0, 0, 0, 0, 0, 0, 1, 8};
    (void)is_fine;
    marks_check_pixels(known_marks, THE_API, self->top->pixels, MARK_ROWS * self->top->width,
                       "a recording");
    marks_check(known_marks, THE_API, self->cursor, "a recording's cursor");
    if (is_key)
        buffer_put(out, parameter_sets, sizeof parameter_sets);
    buffer_put_u32(out, sizeof self->summary);
    buffer_put(out, &self->summary, sizeof self->summary);
    self->summary.is_repeat = true;
}
