/*
 * An X client that draws what a test tells it to, and prints the input that its windows get.
 *
 *   window N X Y W H                    opens window N, which no window manager touches
 *   draw N X Y W H SCENE SEED FX FY     puts the scene there, from its point (FX, FY)
 *   move N X Y | raise N | close N | focus N
 *   cursor N SIZE ARGB                  a square cursor of one colour, with its hot spot at (3, 5)
 *   grab | ungrab                       freezes the server for every other client
 *   dump PATH                           writes the screen as RGB bytes, and answers with its size
 */
#include <X11/Xcursor/Xcursor.h>
#include <X11/Xutil.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "scene.h"

struct painter {
    Display *display;
    Visual *visual;
    struct canvas {
        Window window;
        Pixmap background; /* from which the server repaints it */
    } canvases[16];
};

static unsigned long to_channel(uint32_t byte, unsigned long mask)
{
    int bits = __builtin_popcountl(mask);
    return (unsigned long)(byte << 8 | byte) >> (16 - bits) << __builtin_ctzl(mask);
}

static uint8_t from_channel(unsigned long pixel, unsigned long mask)
{
    int bits = __builtin_popcountl(mask);
    unsigned long value = (pixel & mask) >> __builtin_ctzl(mask);
    return (uint8_t)((value << bits | value) >> (2 * bits - 8));
}

static void open_window(struct painter *self, struct canvas *canvas, const struct command *command)
{
    Display *display = self->display;
    Window root = DefaultRootWindow(display);
    unsigned width = (unsigned)command_number(command, 4);
    unsigned height = (unsigned)command_number(command, 5);
    canvas->background =
        XCreatePixmap(display, root, width, height, (unsigned)DefaultDepth(display, 0));
    XFillRectangle(display, canvas->background, DefaultGC(display, 0), 0, 0, width, height);

    XSetWindowAttributes attributes = {
        .background_pixmap = canvas->background,
        .override_redirect = True,
        .event_mask = KeyPressMask | KeyReleaseMask | ButtonPressMask | ButtonReleaseMask,
    };
    canvas->window =
        XCreateWindow(display, root, command_number(command, 2), command_number(command, 3), width,
                      height, 0, CopyFromParent, InputOutput, CopyFromParent,
                      CWBackPixmap | CWOverrideRedirect | CWEventMask, &attributes);
    XMapWindow(display, canvas->window);
}

static void draw(struct painter *self, const struct canvas *canvas, const struct command *command)
{
    const Visual *visual = self->visual;
    int left = command_number(command, 2);
    int top = command_number(command, 3);
    unsigned width = (unsigned)command_number(command, 4);
    unsigned height = (unsigned)command_number(command, 5);
    scene *source = scene_named(command->words[6]);
    uint32_t seed = (uint32_t)command_number(command, 7);
    int from_x = command_number(command, 8);
    int from_y = command_number(command, 9);

    XImage *image =
        XCreateImage(self->display, self->visual, (unsigned)DefaultDepth(self->display, 0), ZPixmap,
                     0, NULL, width, height, 32, 0);
    image->data = calloc((size_t)width * height, 4);
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            uint32_t rgb = source(seed, from_x + x, from_y + y);
            XPutPixel(image, x, y,
                      to_channel(rgb >> 16, visual->red_mask) |
                          to_channel(rgb >> 8 & 0xff, visual->green_mask) |
                          to_channel(rgb & 0xff, visual->blue_mask));
        }
    }
    XPutImage(self->display, canvas->background, DefaultGC(self->display, 0), image, 0, 0, left,
              top, width, height);
    XDestroyImage(image);
    XClearArea(self->display, canvas->window, left, top, width, height, False);
}

static void set_cursor(struct painter *self, const struct canvas *canvas,
                       const struct command *command)
{
    int size = command_number(command, 2);
    XcursorImage *image = XcursorImageCreate(size, size);
    image->xhot = 3;
    image->yhot = 5;
    for (int i = 0; i < size * size; i++)
        image->pixels[i] = (XcursorPixel)command_number(command, 3);
    XDefineCursor(self->display, canvas->window, XcursorImageLoadCursor(self->display, image));
    XcursorImageDestroy(image);
}

static void dump(struct painter *self, const char *path)
{
    const Visual *visual = self->visual;
    XWindowAttributes root;
    XGetWindowAttributes(self->display, DefaultRootWindow(self->display), &root);
    XImage *image = XGetImage(self->display, root.root, 0, 0, (unsigned)root.width,
                              (unsigned)root.height, AllPlanes, ZPixmap);
    FILE *file = fopen(path, "we");
    for (int y = 0; y < root.height; y++) {
        for (int x = 0; x < root.width; x++) {
            unsigned long pixel = XGetPixel(image, x, y);
            putc_unlocked(from_channel(pixel, visual->red_mask), file);
            putc_unlocked(from_channel(pixel, visual->green_mask), file);
            putc_unlocked(from_channel(pixel, visual->blue_mask), file);
        }
    }
    fclose(file);
    XDestroyImage(image);
    printf("= %d %d\n", root.width, root.height);
}

static void perform(struct painter *self, const struct command *command)
{
    Display *display = self->display;
    struct canvas *canvas =
        &self->canvases[(size_t)command_number(command, 1) % ARRAY_LENGTH(self->canvases)];
    if (command_is(command, "window"))
        open_window(self, canvas, command);
    else if (command_is(command, "draw"))
        draw(self, canvas, command);
    else if (command_is(command, "move"))
        XMoveWindow(display, canvas->window, command_number(command, 2),
                    command_number(command, 3));
    else if (command_is(command, "raise"))
        XRaiseWindow(display, canvas->window);
    else if (command_is(command, "close"))
        XDestroyWindow(display, canvas->window);
    else if (command_is(command, "focus"))
        XSetInputFocus(display, canvas->window, RevertToParent, CurrentTime);
    else if (command_is(command, "cursor"))
        set_cursor(self, canvas, command);
    else if (command_is(command, "grab"))
        XGrabServer(display);
    else if (command_is(command, "ungrab"))
        XUngrabServer(display);
    else
        abort();
    XSync(display, False);
    printf("= %lu\n", canvas->window);
}

static void print_event(XEvent *event)
{
    if (event->type == KeyPress || event->type == KeyRelease) {
        KeySym keysym;
        char text[8];
        XLookupString(&event->xkey, text, sizeof text, &keysym, NULL);
        printf("key %s %lu %u\n", event->type == KeyPress ? "down" : "up", keysym,
               event->xkey.state);
    } else if (event->type == ButtonPress || event->type == ButtonRelease) {
        printf("button %s %u %d %d\n", event->type == ButtonPress ? "down" : "up",
               event->xbutton.button, event->xbutton.x, event->xbutton.y);
    } else if (event->type == MappingNotify) {
        XRefreshKeyboardMapping(&event->xmapping);
    }
}

int main(void)
{
    struct painter self = {.display = XOpenDisplay(NULL)};
    if (!self.display)
        return 1;
    self.visual = DefaultVisual(self.display, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);

    for (;;) {
        for (XEvent event; XPending(self.display);) {
            XNextEvent(self.display, &event);
            print_event(&event);
        }
        struct pollfd fds[] = {{STDIN_FILENO, POLLIN, 0},
                               {ConnectionNumber(self.display), POLLIN, 0}};
        struct command command;
        if (poll(fds, ARRAY_LENGTH(fds), -1) < 0 || !fds[0].revents)
            continue;
        if (!command_read(&command))
            return 0;
        if (command_is(&command, "dump"))
            dump(&self, command.words[1]);
        else
            perform(&self, &command);
    }
}
