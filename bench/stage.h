/* The X client that is being watched: one window over the whole screen, on a thread of its own. */
#pragma once

#include <X11/Xlib.h>
#include <X11/extensions/XShm.h>
#include <pthread.h>

#include "page.h"

enum {
    STAGE_ROWS_PER_FRAME = 11,
    STAGE_HZ = 60
};

struct stage {
    const struct page *page;
    Display *display;
    Window window;
    XImage *image;
    XShmSegmentInfo segment;
    pthread_t thread;

    /* The act's, until stage_finish. */
    unsigned number; /* of the picture that is showing */
    int count;
    uint64_t last_drawn_us;
};

/* Shows the top of the page. */
void stage_open(struct stage *self, struct page *page, const char *article_path);

/* Each starts an act, in which every new picture has the next number. */
void stage_start_echo(struct stage *self, int keys);     /* redraws the stamp at each key */
void stage_start_scroll(struct stage *self, int frames); /* puts the whole window each time */
void stage_finish(struct stage *self);
