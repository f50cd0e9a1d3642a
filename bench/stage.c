#include "stage.h"

#include <X11/Xutil.h>
#include <sys/shm.h>
#include <time.h>

#include "client.h"
#include "util/clock.h"

static uint32_t *pixels_of(const struct stage *self)
{
    return (uint32_t *)self->image->data;
}

static void put(struct stage *self, box_t box)
{
    self->last_drawn_us = clock_now_us();
    XShmPutImage(self->display, self->window, DefaultGC(self->display, 0), self->image, box.x1,
                 box.y1, box.x1, box.y1, (unsigned)box_width(box), (unsigned)box_height(box),
                 False);
    XSync(self->display, False);
}

static void put_whole(struct stage *self)
{
    put(self, box_at(0, 0, self->page->width, self->page->height));
}

void stage_open(struct stage *self, struct page *page, const char *article_path)
{
    Display *display = XOpenDisplay(NULL);
    insist(display, "cannot open the display");
    page_load(page, article_path, DisplayWidth(display, 0), DisplayHeight(display, 0));
    unsigned width = (unsigned)page->width;
    unsigned height = (unsigned)page->height;

    *self = (struct stage){.page = page, .display = display, .number = 1};
    self->window =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, width, height, 0, 0, 0);
    XSelectInput(display, self->window, KeyPressMask | ExposureMask);
    XMapWindow(display, self->window);
    XSetInputFocus(display, self->window, RevertToParent, CurrentTime);
    XWarpPointer(display, None, self->window, 0, 0, 0, 0, 100, page->height - 50);

    self->image = XShmCreateImage(display, DefaultVisual(display, 0), 24, ZPixmap, NULL,
                                  &self->segment, width, height);
    self->segment.shmid = shmget(IPC_PRIVATE, (size_t)width * height * 4, IPC_CREAT | 0600);
    insist(self->segment.shmid >= 0, "no shared memory");
    self->segment.shmaddr = self->image->data = shmat(self->segment.shmid, NULL, 0);
    shmctl(self->segment.shmid, IPC_RMID, NULL);
    XShmAttach(display, &self->segment);

    page_draw(page, pixels_of(self), 0, self->number);
    put_whole(self);
}

static void *echo(void *context)
{
    struct stage *self = context;
    for (int key = 0; key < self->count;) {
        XEvent event;
        XNextEvent(self->display, &event);
        if (event.type == Expose)
            put_whole(self);
        if (event.type != KeyPress)
            continue;
        page_stamp(pixels_of(self), self->page->width, ++self->number);
        put(self, page_stamp_box());
        key++;
    }
    return NULL;
}

static void *scroll(void *context)
{
    struct stage *self = context;
    uint64_t start_us = clock_now_us();
    for (int frame = 1; frame <= self->count; frame++) {
        page_draw(self->page, pixels_of(self), frame * STAGE_ROWS_PER_FRAME, ++self->number);
        uint64_t due_us = start_us + (uint64_t)frame * SECOND_US / STAGE_HZ;
        struct timespec due = {(time_t)(due_us / SECOND_US), (long)(due_us % SECOND_US * 1000)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        put_whole(self);
    }
    return NULL;
}

static void start(struct stage *self, void *(*act)(void *context), int count)
{
    self->count = count;
    insist(pthread_create(&self->thread, NULL, act, self) == 0, "cannot start a thread");
}

void stage_start_echo(struct stage *self, int keys)
{
    start(self, echo, keys);
}

void stage_start_scroll(struct stage *self, int frames)
{
    start(self, scroll, frames);
}

void stage_finish(struct stage *self)
{
    pthread_join(self->thread, NULL);
}
