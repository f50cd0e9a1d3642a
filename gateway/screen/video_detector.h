/*
 * screen/video_detector.h: finds the one area that really is video: a photograph that keeps
 * changing in place. Its box is held steady, since a viewer needs a new decoder for each.
 */
#pragma once

#include "screen/delta.h"
#include "screen/frame.h"
#include "screen/kernels.h"

/* The video's box, and the evidence for the next one. All zero has seen nothing. */
struct video_detector {
    box_t box; /* with even sides; empty for none */
    uint64_t played_us;

    box_t last_cluster; /* of changed pixels */
    uint64_t last_cluster_us;
    box_t candidate; /* around what has changed twice running */
    box_t confirmed; /* the same without its first moments, when a page may still be loading */
    uint64_t steady_since_us;
    int steady_frames;
};

/* Discounts the time that the next change waited for capture, which says nothing of its pace. */
void video_detector_on_delay(struct video_detector *self, uint64_t delay_us);

void video_detector_on_change(struct video_detector *self, const struct kernels *kernels,
                              const struct frame *frame, const struct delta *change,
                              uint64_t now_us);

/*
 * The video's box, if it is playing and a few of its rows show that nearly all of it is new;
 * otherwise an empty box.
 */
box_t video_detector_find_renewed(const struct video_detector *self, const struct kernels *kernels,
                                  const struct frame *before, const struct frame *after,
                                  uint64_t now_us);

/* Whether the box has just shown a new picture. A pause keeps the box, for a while. */
bool video_detector_is_playing(const struct video_detector *self, uint64_t now_us);
