#include "h264.h"

#include <libyuv/convert_argb.h>

#include "client.h"

void h264_paint(struct h264_decoder *self, struct decoder *canvas, box_t box, const uint8_t *bytes,
                size_t length)
{
    if (!self->codec) {
        *self =
            (struct h264_decoder){avcodec_alloc_context3(avcodec_find_decoder(AV_CODEC_ID_H264)),
                                  av_packet_alloc(), av_frame_alloc()};
        insist(avcodec_open2(self->codec, NULL, NULL) == 0, "there is no H.264 decoder");
    }
    insist(av_new_packet(self->packet, (int)length) == 0, "no memory");
    memcpy(self->packet->data, bytes, length);
    const AVFrame *picture = self->picture;
    insist(avcodec_send_packet(self->codec, self->packet) == 0 &&
               avcodec_receive_frame(self->codec, self->picture) == 0 &&
               picture->width == box_width(box) && picture->height == box_height(box),
           "an H.264 rectangle did not give its picture");
    av_packet_unref(self->packet);

    uint32_t *out = canvas->pixels + (ptrdiff_t)box.y1 * canvas->width + box.x1;
    I420ToARGB(picture->data[0], picture->linesize[0], picture->data[1], picture->linesize[1],
               picture->data[2], picture->linesize[2], (uint8_t *)out, 4 * canvas->width,
               picture->width, picture->height);
    for (int y = 0; y < picture->height; y++, out += canvas->width)
        for (int x = 0; x < picture->width; x++)
            out[x] &= 0xffffff;
}
