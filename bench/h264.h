/* The probe's H.264: libavcodec, which is also what Chromium decodes it with. */
#pragma once

#include <libavcodec/avcodec.h>

#include "decoder.h"

/* All zero is ready for use. */
struct h264_decoder {
    AVCodecContext *codec;
    AVPacket *packet;
    AVFrame *picture;
};

void h264_paint(struct h264_decoder *self, struct decoder *canvas, box_t box, const uint8_t *bytes,
                size_t length);
