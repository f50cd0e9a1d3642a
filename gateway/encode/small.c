#include "encode/small.h"

#include "encode/still.h"
#include "rfb/messages.h"
#include "screen/scale.h"

enum {
    JPEG_BLOCK = 16,
    JPEG_QUALITY = 60,
};

box_t small_cover(const struct frame *frame, box_t change, int factor)
{
    int block = JPEG_BLOCK * factor;
    box_t blocks = {change.x1 / block * block, change.y1 / block * block, roundup(change.x2, block),
                    roundup(change.y2, block)};
    return box_intersection(blocks, frame_box(frame));
}

void small_encode(const struct frame *frame, box_t box, int factor, struct rects *out)
{
    struct frame *small =
        scale_frame(frame, box, howmany(box_width(box), factor), howmany(box_height(box), factor));
    struct buffer jpeg = {0};
    still_write_thumbnail(&jpeg, small, JPEG_QUALITY);
    frame_unref(small);

    rfb_write_rect_head(&out->bytes, box, RFB_ENCODING_SMALL);
    buffer_put_u32(&out->bytes, (uint32_t)jpeg.length);
    buffer_put(&out->bytes, jpeg.data, jpeg.length);
    out->count++;
    region_add_box(&out->lossy, box);
    buffer_destroy(&jpeg);
}
