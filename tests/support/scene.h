/* Made-up pictures, as functions of position, so that any part can be drawn at any offset. */
#pragma once

#include <stdint.h>

#include "screen/region.h"

typedef uint32_t scene(uint32_t seed, int x, int y);

scene scene_text;    /* lines of words in shades of grey, on white */
scene scene_photo;   /* smooth, with grain */
scene scene_noise;   /* nothing compresses it */
scene scene_article; /* text with photographs and coloured words in it */
scene scene_bitmap;  /* the text, in two colours */
scene scene_flat;    /* the seed is the colour */

/* NULL for an unknown name. */
scene *scene_named(const char *name);

/* Fills `box`, whose top left corner shows the scene's point (from_x, from_y). */
void scene_draw(uint32_t *pixels, int stride, box_t box, scene *source, uint32_t seed, int from_x,
                int from_y);

/* A seeded generator: a number from `low` to `high`, both included. */
int random_between(uint32_t *state, int low, int high);
