#include "pipeline/pointer_overlay.h"

#include <string.h>

#include "rfb/messages.h"

enum {
    REACH = 32 /* from the hot spot. It goes raw, and any X client can make the cursor huge */
};

box_t pointer_overlay_box(struct pointer_overlay overlay, const struct cursor *cursor)
{
    if (!overlay.serial)
        return (box_t){0};
    return box_intersection(cursor_box(cursor_or_arrow(cursor), overlay.x, overlay.y),
                            box_at(overlay.x - REACH, overlay.y - REACH, 2 * REACH, 2 * REACH));
}

void pointer_overlay_write(struct rects *out, struct pointer_overlay overlay, box_t box,
                           const struct cursor *cursor, const struct frame *frame,
                           const struct rfb_format *format)
{
    struct frame *patch = frame_new(box_width(box), box_height(box));
    for (int y = 0; y < patch->height; y++)
        memcpy(frame_at(patch, 0, y), frame_at(frame, box.x1, box.y1 + y),
               (size_t)patch->width * sizeof(uint32_t));
    frame_draw_cursor(patch, cursor, overlay.x - box.x1, overlay.y - box.y1);

    rfb_write_rect_head(&out->bytes, box, RFB_ENCODING_RAW);
    for (size_t i = 0; i < box_area(box); i++)
        rfb_format_put_pixel(format, patch->pixels[i] & PIXEL_RGB, &out->bytes);
    out->count++;
    frame_unref(patch);
}
