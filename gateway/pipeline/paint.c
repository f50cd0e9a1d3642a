#include "pipeline/paint.h"

#include "encode/small.h"

enum {
    MAX_UNASKED_BOXES = 256,       /* what is left when a viewer asks for the screen in crumbs */
    EXACT_BYTES_PER_PIXEL = 2,     /* about what a photograph takes without loss */
    MIN_REFINED_AREA = 4 * 1024,   /* so that even the slowest link gets there */
    MAX_REFINED_AREA = 512 * 1024, /* a few milliseconds, which new changes may have to wait */
    MAX_EDGE_SHARE = 6, /* a scroll by more than one part in this many is as good as a new page */
    MIN_SHRUNK_AREA = 4 * 1024, /* anything less takes fewer bytes as it is */
    MIN_CATCH_UP = 32 * 1024, /* bytes of video: no more than the JPEG that it would get instead */
};

static const enum tight_quality best_in_tier[TIER_COUNT] = {TIGHT_HIGH, TIGHT_LOW, TIGHT_LOWER,
                                                            TIGHT_LOWEST};

/*
 * The quality that the viewer asked for or that its link carries, whichever is lower. A viewer that
 * wants no JPEG gets none.
 */
static enum tight_quality choose_quality(const struct feed *feed)
{
    enum tight_quality asked = tight_quality_for(feed->params.features.quality);

    return asked == TIGHT_EXACT ? asked : MAX(asked, best_in_tier[feed->tiering.tier]);
}

/*
 * How many pixels to make exact now. It is a power of two, so that viewers on like links arrive at
 * the same update and share it.
 */
static size_t area_to_refine(const struct congestion *congestion)
{
    size_t affordable = congestion_spare_bytes(congestion) / EXACT_BYTES_PER_PIXEL;
    if (affordable < MIN_REFINED_AREA)
        return congestion->count == 0 ? MIN_REFINED_AREA : 0;
    size_t area = MAX_REFINED_AREA;
    while (area > affordable)
        area /= 2;
    return area;
}

static region_t choose_refined(const struct feed *feed, const struct picture *picture, box_t area)
{
    size_t max_area = region_is_empty(&feed->lossy) || feed->shrink
                          ? 0
                          : area_to_refine(&feed->delivery.congestion);
    if (max_area == 0)
        return region_empty();
    region_t resting = region_copy(&feed->lossy);
    region_clip(&resting, area);
    region_subtract(&resting, picture->moving);
    region_subtract(&resting, &feed->owed.dirty);
    region_truncate(&resting, max_area);
    return resting;
}

/* Takes the video's box out of what the spec has to paint, if H.264 paints it or soon will. */
static void start_video(struct feed *feed, const struct picture *picture, struct update_spec *spec,
                        struct pending_update *pending, uint64_t now_us)
{
    box_t box = picture->video->box;
    if (!region_touches(&spec->changed, box))
        return;
    struct video_order order = {.position = &feed->video_position,
                                .frame = picture->frame,
                                .max_missed = MAX(feed->delivery.congestion.window, MIN_CATCH_UP),
                                .now_us = now_us,
                                .missed = &pending->lead};
    while (order.tier + 1 < TIER_COUNT && best_in_tier[order.tier + 1] <= spec->quality)
        order.tier++;
    enum video_answer answer = video_serve(picture->video, &order);
    pending->video = order.newest;
    if (answer != VIDEO_REFUSED)
        region_subtract_box(&spec->changed, box);
    if (answer == VIDEO_SERVED)
        region_subtract_box(&feed->owed.dirty, box);
}

static bool takes_tight(const struct client_params *params)
{
    return rfb_features_choose(&params->features, &params->format) == RFB_ENCODING_TIGHT;
}

void paint_choose_shrink(struct feed *feed, const struct picture *picture)
{
    bool may_shrink = !picture->is_curtain && !feed->is_driving && takes_tight(&feed->params);
    int shrink = may_shrink ? feed->params.features.shrink : 0;
    if (shrink < feed->shrink)
        region_add(&feed->params.repaint, &feed->lossy);
    feed->shrink = shrink;
}

/*
 * The edge that a scroll brings into view holds only slices of glyphs. They are slow to learn and
 * never come again, so Tight paints them unless the link is so poor that it would blur them.
 */
static bool suits_text(const struct feed *feed, const struct update_spec *spec)
{
    bool is_edge = feed->is_scrolling && spec->quality < TIGHT_LOWER &&
                   MAX_EDGE_SHARE * region_area(&spec->changed) < box_area(feed->screen);
    bool is_video = region_is_empty(&spec->refined) &&
                    box_contains(spec->video_box, region_extents(&spec->changed));
    return feed->params.features.text && !is_edge && !is_video;
}

/*
 * Starts the update in one of Porthole's own encodings, or returns NULL. They paint beyond what has
 * changed. No curtain goes through the text encoders, which learn from what others may see.
 */
static struct update *start_own(struct feed *feed, const struct picture *picture, box_t area,
                                struct encoder *encoder, struct update_spec spec)
{
    if (!takes_tight(&feed->params) || picture->is_curtain ||
        !box_equal(area, frame_box(picture->frame)))
        return NULL;
    if (!feed->shrink)
        return suits_text(feed, &spec)
                   ? encoder_start_text(encoder, picture->frame, spec, &feed->text_version)
                   : NULL;
    if (region_area(&spec.changed) < MIN_SHRUNK_AREA)
        return NULL;
    spec.shrink = feed->shrink;
    spec.changed =
        region_of_box(small_cover(picture->frame, region_extents(&spec.changed), spec.shrink));
    struct update *update = encoder_start(encoder, picture->frame, &spec);
    region_destroy(&spec.changed);
    return update;
}

void paint_owed(struct feed *feed, const struct picture *picture, box_t area,
                struct encoder *encoder, struct pending_update *pending, uint64_t now_us)
{
    const struct client_params *params = &feed->params;
    tiering_update(&feed->tiering, feed->delivery.congestion.busy_us,
                   box_is_empty(params->continuous), now_us);
    struct update_spec spec = {
        .changed = region_copy(&feed->owed.dirty),
        .refined = choose_refined(feed, picture, area),
        .encoding = rfb_features_choose(&params->features, &params->format),
        .quality = choose_quality(feed),
        /* gtk-vnc takes a finished stream for damage, and scripts on the WebSocket expect one. */
        .stream_end = feed->is_native ? DEFLATE_FLUSH : DEFLATE_FINISH,
        .video_box = picture->video_box,
    };
    region_clip(&spec.changed, area);
    if (libvnc_writes(spec.encoding)) {
        if (!feed->libvnc)
            feed->libvnc = libvnc_session_new(encoder->libvnc);
        spec.session = feed->libvnc;
        spec.format = params->format;
    } else if (picture->video && params->features.h264 && !feed->shrink &&
               box_contains(area, picture->video->box)) {
        start_video(feed, picture, &spec, pending, now_us);
    }
    region_subtract(&feed->owed.dirty, &spec.changed);
    region_clip(&feed->owed.dirty, feed->screen);
    region_simplify(&feed->owed.dirty, MAX_UNASKED_BOXES);

    if (!region_is_empty(&spec.changed) || !region_is_empty(&spec.refined)) {
        struct update *own = start_own(feed, picture, area, encoder, spec);
        pending->pixels = own ? own : encoder_start(encoder, picture->frame, &spec);
    }
    region_destroy(&spec.changed);
    region_destroy(&spec.refined);
}
