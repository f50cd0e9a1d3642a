#include "x11/reader.h"

#include <assert.h>

static const xcb_visualtype_t *root_visual(const xcb_screen_t *screen)
{
    for (xcb_depth_iterator_t depth = xcb_screen_allowed_depths_iterator(screen); depth.rem;
         xcb_depth_next(&depth))
        for (xcb_visualtype_iterator_t visual = xcb_depth_visuals_iterator(depth.data); visual.rem;
             xcb_visualtype_next(&visual))
            if (visual.data->visual_id == screen->root_visual)
                return visual.data;
    return NULL;
}

/* 0 unless rows are padded to 32 bits and bytes come in our order, as pixman needs them. */
static unsigned bits_per_pixel(const xcb_setup_t *setup, int depth)
{
    bool is_little_endian = setup->image_byte_order == XCB_IMAGE_ORDER_LSB_FIRST;
    if (is_little_endian != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__))
        return 0;
    for (xcb_format_iterator_t format = xcb_setup_pixmap_formats_iterator(setup); format.rem;
         xcb_format_next(&format))
        if (format.data->depth == depth && format.data->scanline_pad == 32)
            return format.data->bits_per_pixel;
    return 0;
}

static bool find_format(struct x11_reader *self, struct error *error)
{
    static const struct {
        uint32_t red_mask;
        pixman_format_code_t format;
    } known[] = {
        {0xff0000, PIXMAN_x8r8g8b8}, {0xff, PIXMAN_x8b8g8r8}, {0x3ff00000, PIXMAN_x2r10g10b10},
        {0xf800, PIXMAN_r5g6b5},     {0x1f, PIXMAN_b5g6r5},   {0x7c00, PIXMAN_x1r5g5b5},
    };
    const xcb_screen_t *screen = self->connection->screen;
    const xcb_visualtype_t *visual = root_visual(screen);
    unsigned bits = bits_per_pixel(xcb_get_setup(self->connection->xcb), screen->root_depth);

    for (size_t i = 0; visual && i < ARRAY_LENGTH(known); i++) {
        self->format = known[i].format;
        if (visual->_class == XCB_VISUAL_CLASS_TRUE_COLOR &&
            visual->red_mask == known[i].red_mask && bits == PIXMAN_FORMAT_BPP(self->format) &&
            screen->root_depth == PIXMAN_FORMAT_DEPTH(self->format))
            return true;
    }
    return error_set(error,
                     "its screen has depth %d, and only true colour at depth 15, 16, 24 or 30 can "
                     "be streamed; start Xvfb with -screen 0 %dx%dx24",
                     screen->root_depth, screen->width_in_pixels, screen->height_in_pixels);
}

bool x11_reader_init(struct x11_reader *self, struct x11_connection *connection,
                     void (*on_done)(void *context, struct frame *frame), void *context,
                     struct error *error)
{
    *self = (struct x11_reader){.connection = connection, .on_done = on_done, .context = context};
    return find_format(self, error);
}

void x11_reader_destroy(struct x11_reader *self)
{
    frame_unref(self->target);
    self->target = NULL;
    x11_reader_shrink(self);
}

void x11_reader_shrink(struct x11_reader *self)
{
    assert(!x11_reader_is_busy(self));
    x11_surface_destroy(&self->scratch, self->connection);
}

void x11_reader_widen(region_t *region, int width)
{
    /* Whole rows land in the frame as they are, where a narrower box has to be copied there. */
    region_t rows = region_empty();
    int count;
    const box_t *boxes = region_boxes(region, &count);
    for (int i = 0; i < count; i++)
        if (box_width(boxes[i]) > width / 2)
            region_add_box(&rows, (box_t){0, boxes[i].y1, width, boxes[i].y2});
    region_add(region, &rows);
    region_destroy(&rows);
    region_simplify(region, X11_READER_MAX_BOXES);
}

static size_t stride_of(const struct x11_reader *self, box_t box)
{
    return howmany((size_t)box_width(box) * PIXMAN_FORMAT_BPP(self->format), 32) * 4;
}

static void convert(const struct x11_reader *self, void *pixels, box_t box)
{
    const struct frame *target = self->target;
    pixman_image_t *from = must_have(pixman_image_create_bits(
        self->format, box_width(box), box_height(box), pixels, (int)stride_of(self, box)));
    pixman_image_t *to = must_have(pixman_image_create_bits(
        PIXMAN_x8r8g8b8, target->width, target->height, target->pixels, target->width * 4));
    pixman_image_composite32(PIXMAN_OP_SRC, from, NULL, to, 0, 0, 0, 0, box.x1, box.y1,
                             box_width(box), box_height(box));
    pixman_image_unref(from);
    pixman_image_unref(to);
}

static bool take_pixels(const struct x11_reader *self, const struct x11_read *read,
                        const void *reply)
{
    if (read->route == X11_READ_IN_SCRATCH) {
        convert(self, (uint8_t *)self->scratch.frame->pixels + read->scratch_offset, read->box);
    } else if (read->route == X11_READ_IN_REPLY) {
        size_t size = stride_of(self, read->box) * (size_t)box_height(read->box);
        if ((size_t)xcb_get_image_data_length(reply) < size)
            return false;
        convert(self, xcb_get_image_data(reply), read->box);
    }
    return true;
}

static void on_reply(void *context, const void *reply)
{
    struct x11_reader *self = context;
    if (!reply || !take_pixels(self, &self->reads[self->answered], reply))
        self->failed = true;
    if (++self->answered < self->read_count)
        return;

    struct frame *frame = self->target;
    self->target = NULL;
    self->on_done(self->context, self->failed ? NULL : frame);
    frame_unref(frame);
}

/* The boxes do not overlap, so a scratch of the frame's size holds them all. */
static bool have_scratch(struct x11_reader *self)
{
    const struct frame *target = self->target;
    const struct frame *scratch = self->scratch.frame;
    if (!scratch || scratch->width != target->width || scratch->height != target->height) {
        x11_surface_destroy(&self->scratch, self->connection);
        x11_surface_init(&self->scratch, self->connection, target->width, target->height, true);
    }
    return self->scratch.segment != XCB_NONE;
}

static unsigned request_shared(const struct x11_reader *self, xcb_drawable_t drawable, box_t box,
                               xcb_shm_seg_t segment, size_t offset)
{
    return xcb_shm_get_image(self->connection->xcb, drawable, (int16_t)box.x1, (int16_t)box.y1,
                             (uint16_t)box_width(box), (uint16_t)box_height(box), UINT32_MAX,
                             XCB_IMAGE_FORMAT_Z_PIXMAP, segment, (uint32_t)offset)
        .sequence;
}

static unsigned request_plain(const struct x11_reader *self, xcb_drawable_t drawable, box_t box)
{
    return xcb_get_image(self->connection->xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, drawable,
                         (int16_t)box.x1, (int16_t)box.y1, (uint16_t)box_width(box),
                         (uint16_t)box_height(box), UINT32_MAX)
        .sequence;
}

void x11_reader_start(struct x11_reader *self, xcb_drawable_t drawable, const region_t *region,
                      const struct x11_surface *target)
{
    assert(!x11_reader_is_busy(self));
    const box_t *boxes = region_boxes(region, &self->read_count);
    assert(self->read_count > 0 && self->read_count <= X11_READER_MAX_BOXES);
    self->target = frame_ref(target->frame);
    self->answered = 0;
    self->failed = false;

    bool shared = target->segment != XCB_NONE;
    size_t scratch_used = 0;
    for (int i = 0; i < self->read_count; i++) {
        box_t box = boxes[i];
        unsigned sequence;
        if (shared && self->format == PIXMAN_x8r8g8b8 && box_width(box) == self->target->width) {
            self->reads[i] = (struct x11_read){box, X11_READ_IN_PLACE, 0};
            sequence = request_shared(self, drawable, box, target->segment,
                                      stride_of(self, box) * (size_t)box.y1);
        } else if (shared && have_scratch(self)) {
            self->reads[i] = (struct x11_read){box, X11_READ_IN_SCRATCH, scratch_used};
            sequence = request_shared(self, drawable, box, self->scratch.segment, scratch_used);
            scratch_used += stride_of(self, box) * (size_t)box_height(box);
        } else {
            self->reads[i] = (struct x11_read){box, X11_READ_IN_REPLY, 0};
            sequence = request_plain(self, drawable, box);
        }
        x11_await(self->connection, sequence, on_reply, self);
    }
}
