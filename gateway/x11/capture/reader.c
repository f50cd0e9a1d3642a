#include "x11/capture/reader.h"

#include <assert.h>

/* The most boxes in a region to read. Each costs a request for each layer. */
enum {
    MAX_BOXES = 16
};

struct x11_read {
    const struct x11_layer *layer;
    bool is_bottom;
    pixman_format_code_t format;
    box_t box; /* in the picture */
    enum {
        IN_PLACE,
        IN_SCRATCH,
        IN_REPLY
    } route;
    size_t scratch_offset;
};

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

/*
 * The bits per pixel at this depth, or 0 unless rows are padded to 32 bits and bytes come in our
 * order, as pixman needs them.
 */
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
    if (self->target)
        x11_forget(self->connection, self);
    frame_unref(self->target);
    self->target = NULL;
    x11_reader_shrink(self);
    buffer_destroy(&self->reads);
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
    region_simplify(region, MAX_BOXES);
}

static size_t stride_of(const struct x11_read *read)
{
    return howmany((size_t)box_width(read->box) * PIXMAN_FORMAT_BPP(read->format), 32) * 4;
}

static size_t size_of(const struct x11_read *read)
{
    return stride_of(read) * (size_t)box_height(read->box);
}

static void draw(const struct x11_reader *self, const struct x11_read *read, void *pixels)
{
    box_t box = read->box;
    pixman_image_t *from = must_have(pixman_image_create_bits(
        read->format, box_width(box), box_height(box), pixels, (int)stride_of(read)));
    pixman_image_t *to = frame_image(self->target);
    pixman_image_set_clip_region32(to, (region_t *)&read->layer->area);
    pixman_image_composite32(read->is_bottom ? PIXMAN_OP_SRC : PIXMAN_OP_OVER, from, NULL, to, 0, 0,
                             0, 0, box.x1, box.y1, box_width(box), box_height(box));
    pixman_image_unref(from);
    pixman_image_unref(to);
}

static bool take_pixels(const struct x11_reader *self, const struct x11_read *read,
                        const void *reply)
{
    if (read->route == IN_SCRATCH) {
        draw(self, read, (uint8_t *)self->scratch.frame->pixels + read->scratch_offset);
    } else if (read->route == IN_REPLY) {
        if ((size_t)xcb_get_image_data_length(reply) < size_of(read))
            return false;
        draw(self, read, xcb_get_image_data(reply));
    }
    return true;
}

static size_t count_reads(const struct x11_reader *self)
{
    return self->reads.length / sizeof(struct x11_read);
}

static void on_reply(void *context, const void *reply)
{
    struct x11_reader *self = context;
    const struct x11_read *reads = (const struct x11_read *)self->reads.data;
    if (!reply || (!self->failed && count_reads(self) > 0 &&
                   !take_pixels(self, &reads[self->answered], reply)))
        self->failed = true;
    if (++self->answered < count_reads(self))
        return;

    struct frame *frame = self->target;
    self->target = NULL;
    self->on_done(self->context, self->failed ? NULL : frame);
    frame_unref(frame);
}

/* The format of a layer's pixels, or 0 for a depth that we cannot convert. */
static pixman_format_code_t format_of(const struct x11_reader *self, const struct x11_layer *layer)
{
    if (layer->depth == self->connection->screen->root_depth)
        return self->format;
    return layer->depth == 32 ? PIXMAN_a8r8g8b8 : 0;
}

static void plan_layer(struct x11_reader *self, const struct x11_layer *layer, bool is_bottom,
                       const region_t *region)
{
    int count;
    const box_t *boxes = region_boxes(region, &count);
    for (int i = 0; i < count; i++) {
        struct x11_read read = {layer,
                                is_bottom,
                                format_of(self, layer),
                                box_intersection(boxes[i], region_extents(&layer->area)),
                                IN_REPLY,
                                0};
        if (read.format && !box_is_empty(read.box))
            buffer_put(&self->reads, &read, sizeof read);
    }
}

static void blacken_uncovered(struct x11_reader *self, const struct x11_layer *bottom,
                              const region_t *region)
{
    region_t uncovered = region_copy(region);
    if (bottom && format_of(self, bottom))
        region_subtract(&uncovered, &bottom->area);
    int count;
    const box_t *boxes = region_boxes(&uncovered, &count);
    for (int i = 0; i < count; i++)
        pixman_fill(self->target->pixels, self->target->width, 32, boxes[i].x1, boxes[i].y1,
                    box_width(boxes[i]), box_height(boxes[i]), 0);
    region_destroy(&uncovered);
}

static bool can_land_in_place(const struct x11_reader *self, const struct x11_read *read)
{
    int boxes;
    region_boxes(&read->layer->area, &boxes);
    return read->is_bottom && boxes == 1 && box_width(read->box) == self->target->width &&
           (read->format == PIXMAN_x8r8g8b8 || read->format == PIXMAN_a8r8g8b8);
}

/*
 * Routes a read through shared memory where it can: straight into the frame, or into the
 * scratch. The scratch has a frame's size, which holds any one layer. What overlaps beyond
 * that comes by the socket.
 */
static void choose_shared_route(struct x11_reader *self, struct x11_read *read,
                                size_t *scratch_used)
{
    const struct frame *target = self->target;
    if (can_land_in_place(self, read)) {
        read->route = IN_PLACE;
        return;
    }
    const struct frame *scratch = self->scratch.frame;
    if (!scratch || scratch->width != target->width || scratch->height != target->height) {
        x11_surface_destroy(&self->scratch, self->connection);
        x11_surface_init(&self->scratch, self->connection, target->width, target->height, true);
    }
    if (self->scratch.segment != XCB_NONE &&
        *scratch_used + size_of(read) <= box_area(frame_box(target)) * 4) {
        read->route = IN_SCRATCH;
        read->scratch_offset = *scratch_used;
        *scratch_used += size_of(read);
    }
}

static unsigned request(const struct x11_reader *self, const struct x11_read *read,
                        xcb_shm_seg_t target_segment)
{
    const struct x11_layer *layer = read->layer;
    int16_t x = (int16_t)(read->box.x1 - layer->x + layer->border);
    int16_t y = (int16_t)(read->box.y1 - layer->y + layer->border);
    uint16_t width = (uint16_t)box_width(read->box);
    uint16_t height = (uint16_t)box_height(read->box);
    if (read->route == IN_REPLY)
        return xcb_get_image(self->connection->xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, layer->drawable, x,
                             y, width, height, UINT32_MAX)
            .sequence;

    bool is_in_place = read->route == IN_PLACE;
    size_t offset = is_in_place ? stride_of(read) * (size_t)read->box.y1 : read->scratch_offset;
    return xcb_shm_get_image(self->connection->xcb, layer->drawable, x, y, width, height,
                             UINT32_MAX, XCB_IMAGE_FORMAT_Z_PIXMAP,
                             is_in_place ? target_segment : self->scratch.segment, (uint32_t)offset)
        .sequence;
}

void x11_reader_start(struct x11_reader *self, const struct x11_layer *layers, int count,
                      const region_t *region, const struct x11_surface *target)
{
    assert(!x11_reader_is_busy(self));
    self->target = frame_ref(target->frame);
    self->reads.length = self->answered = 0;
    self->failed = false;
    blacken_uncovered(self, count > 0 ? layers : NULL, region);
    for (int i = 0; i < count; i++)
        plan_layer(self, &layers[i], i == 0, region);

    size_t scratch_used = 0;
    struct x11_read *reads = (struct x11_read *)self->reads.data;
    for (size_t i = 0; i < count_reads(self); i++) {
        if (target->segment != XCB_NONE)
            choose_shared_route(self, &reads[i], &scratch_used);
        x11_await(self->connection, request(self, &reads[i], target->segment), on_reply, self);
    }
    if (count_reads(self) == 0) /* all black; the callback still must not come during this call */
        x11_await(self->connection, xcb_get_input_focus(self->connection->xcb).sequence, on_reply,
                  self);
}
