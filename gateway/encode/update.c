#include "encode/update.h"

#include <assert.h>
#include <stdlib.h>

#include "encode/small.h"
#include "encode/text/bands.h"
#include "util/clock.h"

enum {
    VIDEO_CHEAPNESS = 4 /* video needs no analysis, so a piece can hold more of it */
};

static void cut_into_pieces(struct update *self, size_t piece_area)
{
    self->pieces = must_calloc((size_t)self->boxes.count, sizeof *self->pieces);
    for (int box = 0; box < self->boxes.count;) {
        struct piece *piece = &self->pieces[self->piece_count++];
        *piece = (struct piece){.update = self, .first_box = box, .rects.lossy = region_empty()};
        for (size_t area = 0; box < self->boxes.count && area < piece_area; box++)
            area +=
                box_area(self->boxes.items[box]) / (box < self->video_boxes ? VIDEO_CHEAPNESS : 1);
        piece->end_box = box;
    }
    self->pieces_left = self->piece_count;
}

static void cover(struct update *self, const region_t *region)
{
    if (self->spec.text)
        bands_cover(&self->boxes, self->frame, region);
    else
        boxes_cover(&self->boxes, region);
}

/* Covers the changed region with boxes, none of which reaches both into the video and out of it. */
static void cover_changed(struct update *self)
{
    if (self->spec.shrink) {
        boxes_append(&self->boxes, region_extents(&self->spec.changed));
        return;
    }
    region_t part = region_copy(&self->spec.changed);
    region_clip(&part, self->spec.video_box);
    boxes_cover(&self->boxes, &part);
    self->video_boxes = self->boxes.count;
    region_destroy(&part);

    part = region_copy(&self->spec.changed);
    region_subtract_box(&part, self->spec.video_box);
    cover(self, &part);
    region_destroy(&part);
}

struct update *update_new(struct frame *frame, const struct update_spec *spec, size_t piece_area)
{
    struct update *self = must_calloc(1, sizeof *self);
    *self = (struct update){.frame = frame_ref(frame),
                            .source = frame,
                            .spec = *spec,
                            .started_us = clock_now_us(),
                            .references = 1};
    self->spec.changed = region_copy(&spec->changed);
    self->spec.refined = region_copy(&spec->refined);
    if (spec->session)
        libvnc_session_ref(spec->session);
    if (spec->codec)
        h264_ref(spec->codec);
    if (spec->text)
        text_ref(spec->text);

    cover_changed(self);
    self->changed_boxes = self->boxes.count;
    cover(self, &spec->refined);
    assert(self->boxes.count > 0);
    cut_into_pieces(self, piece_area);
    return self;
}

struct update *update_ref(struct update *self)
{
    self->references++;
    return self;
}

void update_unref(struct update *self)
{
    if (!self || --self->references > 0)
        return;
    assert(update_is_finished(self));
    for (int i = 0; i < self->piece_count; i++) {
        blob_unref(self->pieces[i].bytes);
        region_destroy(&self->pieces[i].rects.lossy);
    }
    free(self->pieces);
    boxes_destroy(&self->boxes);
    libvnc_session_unref(self->spec.session);
    h264_unref(self->spec.codec);
    region_destroy(&self->spec.changed);
    region_destroy(&self->spec.refined);
    free(self);
}

/* Paints a box in the text encoding, and with Tight what that leaves. */
static void encode_text(struct piece *self, struct tight *tight, box_t box, bool is_refined)
{
    const struct update *update = self->update;
    const struct update_spec *spec = &update->spec;
    enum tight_quality quality = is_refined ? TIGHT_EXACT : spec->quality;
    struct text_order order = {.frame = update->frame,
                               .wanted = is_refined ? &spec->refined : &spec->changed,
                               .video_box = is_refined ? (box_t){0} : spec->video_box,
                               .is_exact = quality == TIGHT_EXACT,
                               .now_us = update->started_us};
    region_t left = region_empty();
    text_encode(spec->text, &order, box, &self->rects, &left);
    region_intersect(&left, order.wanted);
    region_subtract_box(&left, order.video_box);

    struct boxes boxes = {0};
    boxes_cover(&boxes, &left);
    for (int i = 0; i < boxes.count; i++)
        tight_encode(tight, update->frame, boxes.items[i], quality, &self->rects);
    boxes_destroy(&boxes);
    region_destroy(&left);
}

void piece_encode(struct piece *self, struct tight *tight)
{
    const struct update *update = self->update;
    const struct update_spec *spec = &update->spec;
    if (spec->codec) {
        h264_encode(spec->codec, update->frame, spec->is_key, &self->rects);
        return;
    }
    if (!spec->session) /* libvncserver's thread has no `tight` of its own */
        tight_set_stream_end(tight, spec->stream_end);
    for (int i = self->first_box; i < self->end_box; i++) {
        box_t box = update->boxes.items[i];
        size_t length_before = self->rects.bytes.length;
        if (spec->shrink)
            small_encode(update->frame, box, spec->shrink, &self->rects);
        else if (spec->text && i >= update->video_boxes)
            encode_text(self, tight, box, i >= update->changed_boxes);
        else if (spec->encoding == RFB_ENCODING_TIGHT)
            (i < update->video_boxes ? tight_encode_video : tight_encode)(
                tight, update->frame, box, i < update->changed_boxes ? spec->quality : TIGHT_EXACT,
                &self->rects);
        else
            libvnc_encode(spec->session, update->frame, box, spec->encoding, &spec->format,
                          &self->rects);
        if (i >= update->changed_boxes)
            self->refined_bytes += self->rects.bytes.length - length_before;
    }
}

void piece_finish(struct piece *self)
{
    struct update *update = self->update;
    self->bytes = blob_from_buffer(&self->rects.bytes);
    if (--update->pieces_left == 0) {
        frame_unref(update->frame);
        update->frame = NULL;
        text_unref(update->spec.text);
        update->spec.text = NULL;
    }
}

unsigned update_rect_count(const struct update *self)
{
    unsigned count = 0;
    for (int i = 0; i < self->piece_count; i++)
        count += self->pieces[i].rects.count;
    return count;
}

size_t update_refined_bytes(const struct update *self)
{
    size_t bytes = 0;
    for (int i = 0; i < self->piece_count; i++)
        bytes += self->pieces[i].refined_bytes;
    return bytes;
}

void update_track_lossy(const struct update *self, region_t *lossy)
{
    region_subtract(lossy, &self->spec.changed);
    for (int i = 0; i < self->piece_count; i++)
        region_add(lossy, &self->pieces[i].rects.lossy);
    region_subtract(lossy, &self->spec.refined); /* painted last */
}
