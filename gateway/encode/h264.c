#include "encode/h264.h"

#include <stdlib.h>

#include "rfb/messages.h"

#if HAVE_X264
#include <libyuv/convert.h>
#include <x264.h>
#endif

enum {
    RESET_ALL_CONTEXTS = 2
};

struct h264 {
    box_t box;
    int quantiser;
    unsigned references;
#if HAVE_X264
    x264_t *encoder; /* opened for the first frame, since that takes too long for the event loop */
    x264_picture_t picture;
#endif
};

bool h264_is_built_in(void)
{
    return HAVE_X264;
}

struct h264 *h264_new(box_t box, int quantiser)
{
    struct h264 *self = must_calloc(1, sizeof *self);
    *self = (struct h264){.box = box, .quantiser = quantiser, .references = 1};
    return self;
}

struct h264 *h264_ref(struct h264 *self)
{
    self->references++;
    return self;
}

void h264_unref(struct h264 *self)
{
    if (!self || --self->references > 0)
        return;
#if HAVE_X264
    if (self->encoder) {
        x264_encoder_close(self->encoder);
        x264_picture_clean(&self->picture);
    }
#endif
    free(self);
}

static void start_rect(struct rects *out, box_t box, size_t length, uint32_t flags)
{
    rfb_write_rect_head(&out->bytes, box, RFB_ENCODING_H264);
    buffer_put_u32(&out->bytes, (uint32_t)length);
    buffer_put_u32(&out->bytes, flags);
    out->count++;
}

void h264_write_reset(struct rects *out, box_t box)
{
    start_rect(out, box, 0, RESET_ALL_CONTEXTS);
}

#if HAVE_X264

/* Opens x264 with one slice and no frame held back: noVNC expects a picture from each rectangle. */
static void open_encoder(struct h264 *self)
{
    x264_param_t settings;
    x264_param_default_preset(&settings, "ultrafast", "zerolatency");
    settings.i_log_level = X264_LOG_NONE;
    settings.i_threads = 1;
    settings.b_sliced_threads = 0;
    settings.i_width = box_width(self->box);
    settings.i_height = box_height(self->box);
    settings.i_fps_num = 60;
    settings.i_fps_den = 1;
    settings.i_keyint_max = X264_KEYINT_MAX_INFINITE;
    settings.rc.i_rc_method = X264_RC_CQP; /* so that one viewer's key frame costs nobody quality */
    settings.rc.i_qp_constant = self->quantiser;
    settings.rc.f_ip_factor = 1;
    /* Real motion is not in whole pixels, so this saves a third of the bytes. */
    settings.analyse.i_subpel_refine = 1;
    settings.b_deblocking_filter = 1;

    /* What libyuv makes, and what a decoder that ignores these takes it for. */
    settings.vui.i_colmatrix = 6; /* BT.601, in limited range */
    settings.vui.i_colorprim = 1; /* sRGB's primaries */
    settings.vui.i_transfer = 13; /* and its curve */
    x264_param_apply_profile(&settings, "baseline");

    self->encoder = must_have(x264_encoder_open(&settings));
    if (x264_picture_alloc(&self->picture, X264_CSP_I420, settings.i_width, settings.i_height) < 0)
        must_have(NULL);
}

void h264_encode(struct h264 *self, const struct frame *frame, bool is_key, struct rects *out)
{
    if (!self->encoder)
        open_encoder(self);
    const x264_image_t *planes = &self->picture.img;
    ARGBToI420((const uint8_t *)frame_at(frame, self->box.x1, self->box.y1),
               frame->width * (int)sizeof *frame->pixels, planes->plane[0], planes->i_stride[0],
               planes->plane[1], planes->i_stride[1], planes->plane[2], planes->i_stride[2],
               box_width(self->box), box_height(self->box));
    self->picture.i_type = is_key ? X264_TYPE_IDR : X264_TYPE_AUTO;
    self->picture.i_pts++;

    x264_nal_t *units;
    int count;
    x264_picture_t encoded;
    int length = x264_encoder_encode(self->encoder, &units, &count, &self->picture, &encoded);
    if (length <= 0)
        must_have(NULL); /* with these settings it fails only for memory */
    start_rect(out, self->box, (size_t)length, 0);
    buffer_put(&out->bytes, units[0].p_payload, (size_t)length); /* they lie one after another */
    region_add_box(&out->lossy, self->box);
}

#else

void h264_encode(struct h264 *self, const struct frame *frame, bool is_key, struct rects *out)
{
    (void)self, (void)frame, (void)is_key, (void)out;
    abort(); /* nothing asks for it unless h264_is_built_in */
}

#endif
