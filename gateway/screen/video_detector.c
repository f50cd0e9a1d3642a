#include "screen/video_detector.h"

#include "screen/content.h"
#include "util/clock.h"

#define MAX_FRAME_GAP_US (105 * MILLISECOND_US) /* slower than this is a slide show */
#define FIRST_BOX_US (200 * MILLISECOND_US)     /* longer than a fade or a menu's animation */
#define NEXT_BOX_US (2 * SECOND_US)             /* each costs a key frame */

enum {
    MIN_STEADY_FRAMES = 3,
    MIN_WIDTH = 160, /* anything smaller is cheap enough as JPEG */
    MIN_HEIGHT = 90,
    MAX_WIDTH = 4096, /* what decoders take */
    MAX_HEIGHT = 2304,
    SAMPLED_ROWS = 12,
    CLUSTER_GAP = 8,
    MAX_CLUSTER_PASSES = 4,
};

static box_t grown(box_t box, int margin)
{
    return (box_t){box.x1 - margin, box.y1 - margin, box.x2 + margin, box.y2 + margin};
}

static size_t overlap(box_t a, box_t b)
{
    return box_area(box_intersection(a, b));
}

static bool is_large_enough(box_t box)
{
    return box_width(box) >= MIN_WIDTH && box_height(box) >= MIN_HEIGHT;
}

/* The box around the region's largest box and all that hangs together with it. */
static box_t find_cluster(const region_t *region)
{
    int count;
    const box_t *boxes = region_boxes(region, &count);
    box_t cluster = {0};
    for (int i = 0; i < count; i++)
        if (box_area(boxes[i]) > box_area(cluster))
            cluster = boxes[i];
    for (int pass = 0; pass < MAX_CLUSTER_PASSES; pass++) {
        for (int i = 0; i < count; i++) {
            box_t box = boxes[pass % 2 ? count - 1 - i : i];
            if (overlap(grown(cluster, CLUSTER_GAP), box))
                cluster = box_around(cluster, box);
        }
    }
    return cluster;
}

/*
 * Whether a large move touches the box. A scroll takes the video elsewhere, and what only
 * slides is better copied.
 */
static bool is_being_moved(box_t box, const struct delta *change)
{
    for (const struct move *move = change->moves; move < change->moves + change->move_count; move++)
        if (overlap(grown(box, CLUSTER_GAP), region_extents(&move->to)) &&
            2 * region_area(&move->to) >= box_area(box))
            return true;
    return false;
}

static void follow_candidate(struct video_detector *self, box_t cluster, uint64_t now_us)
{
    bool is_next =
        !box_is_empty(self->last_cluster) && now_us - self->last_cluster_us <= MAX_FRAME_GAP_US;
    if (!is_large_enough(cluster) || (is_next && !overlap(cluster, self->last_cluster)))
        return;
    box_t twice = box_intersection(cluster, self->last_cluster);
    box_t candidate = is_next ? box_around(self->candidate, twice) : (box_t){0};
    if (box_area(candidate) > box_area(self->candidate) * 21 / 20 || box_is_empty(candidate)) {
        self->steady_since_us = now_us;
        self->steady_frames = 0;
    }
    self->steady_frames++;
    bool is_settled = now_us - self->steady_since_us >= FIRST_BOX_US / 2;
    self->confirmed = is_settled ? box_around(self->confirmed, twice) : twice;
    self->candidate = candidate;
    self->last_cluster = cluster;
    self->last_cluster_us = now_us;
}

static void judge_candidate(struct video_detector *self, const struct kernels *kernels,
                            const struct frame *frame, uint64_t now_us)
{
    box_t box = self->confirmed;
    box.x2 -= box_width(box) % 2;
    box.y2 -= box_height(box) % 2;
    size_t shared = overlap(box, self->box);
    bool is_urgent = !video_detector_is_playing(self, now_us) || 2 * shared < box_area(box);
    if (self->steady_frames < MIN_STEADY_FRAMES ||
        now_us - self->steady_since_us < (is_urgent ? FIRST_BOX_US : NEXT_BOX_US))
        return;
    self->candidate = (box_t){0};

    /* What is left over goes as JPEG, so a box that nearly fits is kept. */
    bool is_same = shared >= box_area(box) * 49 / 50 && shared >= box_area(self->box) * 9 / 10;
    bool is_rival = shared == 0 && video_detector_is_playing(self, now_us) &&
                    box_area(box) <= box_area(self->box);
    if (!is_same && !is_rival && is_large_enough(box) && box_width(box) <= MAX_WIDTH &&
        box_height(box) <= MAX_HEIGHT && content_is_video(kernels, frame, box))
        self->box = box;
}

void video_detector_on_delay(struct video_detector *self, uint64_t delay_us)
{
    self->last_cluster_us += delay_us;
    self->played_us += delay_us;
}

void video_detector_on_change(struct video_detector *self, const struct kernels *kernels,
                              const struct frame *frame, const struct delta *change,
                              uint64_t now_us)
{
    if (now_us - self->played_us > NEXT_BOX_US || is_being_moved(self->box, change))
        self->box = (box_t){0};
    box_t cluster = find_cluster(&change->dirty);
    if (is_being_moved(cluster, change))
        self->last_cluster = (box_t){0};
    else
        follow_candidate(self, cluster, now_us);
    judge_candidate(self, kernels, frame, now_us);

    region_t inside = region_copy(&change->dirty);
    region_clip(&inside, self->box);
    bool is_new = 32 * region_area(&inside) > box_area(self->box);
    region_destroy(&inside);
    if (is_new && content_is_video(kernels, frame, self->box))
        self->played_us = now_us;
}

bool video_detector_is_playing(const struct video_detector *self, uint64_t now_us)
{
    return !box_is_empty(self->box) && now_us - self->played_us <= MAX_FRAME_GAP_US;
}

box_t video_detector_find_renewed(const struct video_detector *self, const struct kernels *kernels,
                                  const struct frame *before, const struct frame *after,
                                  uint64_t now_us)
{
    box_t box = self->box;
    int runs = box_width(box) / 64;
    int unchanged = 0;
    if (!video_detector_is_playing(self, now_us))
        return (box_t){0};
    for (int i = 0; i < SAMPLED_ROWS; i++) {
        struct mismatch found[MAX_WIDTH / 64];
        int y = box.y1 + i * (box_height(box) - 1) / (SAMPLED_ROWS - 1);
        const uint32_t *old = frame_at(before, box.x1, y);
        kernels->compare((struct rows){frame_at(after, box.x1, y), old, old, 0}, 64 * runs, found);
        for (int run = 0; run < runs; run++)
            unchanged += !found[run].still;
    }
    /* Less than one row, so that the box still shrinks when an edge stops changing. */
    return unchanged < MIN(runs, SAMPLED_ROWS) ? box : (box_t){0};
}
