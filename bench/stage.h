/* The X clients that are being watched: a window over the whole screen, and one that echoes keys.
 */
#pragma once

#include <X11/Xlib.h>
#include <X11/extensions/XShm.h>
#include <pthread.h>
#include <stdatomic.h>

#include "page.h"

enum {
    STAGE_MAX_STEPS = 1024
};

struct act {
    page_scene *scene;
    int steps;
    int per_second;
};

struct canvas {
    Display *display;
    Window window;
    XImage *image;
    XShmSegmentInfo segment;
    pthread_t thread;
};

struct stage {
    const struct page *page;
    struct canvas main;
    struct canvas echo;
    atomic_uint echoes;

    struct act act;
    unsigned first; /* its step N is stamped with this plus N */
    _Atomic uint64_t drawn_us[STAGE_MAX_STEPS + 1];
};

/* Shows the top of the page. From then on each key raises the number in the echo's stamp. */
void stage_open(struct stage *self, struct page *page, const char *article_path,
                const char *film_path);

/* It plays on a thread of its own, until stage_finish returns. */
void stage_start(struct stage *self, struct act act);
void stage_finish(struct stage *self);

/* Draws what the screen showed at that step, over an earlier picture of the act. */
void stage_draw_expected(const struct stage *self, uint32_t *pixels, int step);
