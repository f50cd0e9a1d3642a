#include "stage.h"

#include <X11/Xutil.h>
#include <sys/shm.h>
#include <time.h>

#include "client.h"
#include "util/clock.h"

static uint32_t *pixels_of(const struct canvas *self)
{
    return (uint32_t *)self->image->data;
}

static void put(struct canvas *self, box_t box)
{
    XShmPutImage(self->display, self->window, DefaultGC(self->display, 0), self->image, box.x1,
                 box.y1, box.x1, box.y1, (unsigned)box_width(box), (unsigned)box_height(box),
                 False);
    XSync(self->display, False);
}

static void open_canvas(struct canvas *self, Window parent, box_t box)
{
    unsigned width = (unsigned)box_width(box);
    unsigned height = (unsigned)box_height(box);
    self->window =
        XCreateSimpleWindow(self->display, parent, box.x1, box.y1, width, height, 0, 0, 0xffffff);
    XMapWindow(self->display, self->window);
    self->image = XShmCreateImage(self->display, DefaultVisual(self->display, 0), 24, ZPixmap, NULL,
                                  &self->segment, width, height);
    self->segment.shmid = shmget(IPC_PRIVATE, box_area(box) * 4, IPC_CREAT | 0600);
    insist(self->segment.shmid >= 0, "no shared memory");
    self->segment.shmaddr = self->image->data = shmat(self->segment.shmid, NULL, 0);
    shmctl(self->segment.shmid, IPC_RMID, NULL);
    XShmAttach(self->display, &self->segment);
    XSync(self->display, False);
}

static void *echo(void *context)
{
    struct stage *self = context;
    box_t box = box_at(0, 0, self->echo.image->width, self->echo.image->height);
    for (;;) {
        XEvent event;
        XNextEvent(self->echo.display, &event);
        self->echoes += event.type == KeyPress;
        page_stamp(pixels_of(&self->echo), box.x2, box, self->echoes);
        put(&self->echo, box);
    }
    return NULL;
}

static void start_thread(struct stage *self, struct canvas *canvas, void *(*run)(void *context))
{
    insist(pthread_create(&canvas->thread, NULL, run, self) == 0, "cannot start a thread");
}

static box_t draw_step(const struct stage *self, uint32_t *pixels, int step)
{
    box_t box = (step == 0 ? page_scroll : self->act.scene)(self->page, pixels, step);
    page_stamp(pixels, self->page->width, page_frame_stamp(), self->first + (unsigned)step);
    return box;
}

void stage_open(struct stage *self, struct page *page, const char *article_path,
                const char *film_path)
{
    Display *display = self->main.display = XOpenDisplay(NULL);
    self->echo.display = XOpenDisplay(NULL);
    insist(display && self->echo.display, "cannot open the display");
    page_load(page, article_path, film_path, DisplayWidth(display, 0), DisplayHeight(display, 0));
    self->page = page;
    self->first = 1;

    open_canvas(&self->main, DefaultRootWindow(display), box_at(0, 0, page->width, page->height));
    XSetInputFocus(display, self->main.window, RevertToParent, CurrentTime);
    XWarpPointer(display, None, self->main.window, 0, 0, 0, 0, 100, page->height - 80);
    put(&self->main, draw_step(self, pixels_of(&self->main), 0));

    XSelectInput(self->echo.display, self->main.window, KeyPressMask);
    open_canvas(&self->echo, self->main.window, page_echo_stamp(page));
    start_thread(self, &self->echo, echo);
}

static void *play(void *context)
{
    struct stage *self = context;
    uint64_t start_us = clock_now_us();
    for (int step = 0; step <= self->act.steps; step++) {
        box_t box = draw_step(self, pixels_of(&self->main), step);
        uint64_t due_us = start_us + (uint64_t)step * SECOND_US / (uint64_t)self->act.per_second;
        struct timespec due = {(time_t)(due_us / SECOND_US), (long)(due_us % SECOND_US * 1000)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        self->drawn_us[step] = clock_now_us();
        put(&self->main, box);
    }
    return NULL;
}

void stage_start(struct stage *self, struct act act)
{
    insist(act.steps <= STAGE_MAX_STEPS, "the act is too long");
    self->first += (unsigned)self->act.steps + 1;
    self->act = act;
    start_thread(self, &self->main, play);
}

void stage_finish(struct stage *self)
{
    pthread_join(self->main.thread, NULL);
}

void stage_draw_expected(const struct stage *self, uint32_t *pixels, int step)
{
    draw_step(self, pixels, step);
    page_stamp(pixels, self->page->width, page_echo_stamp(self->page), self->echoes);
}
