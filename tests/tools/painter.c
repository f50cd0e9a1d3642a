/*
 * An X client that draws what a test tells it to, and prints the input that its windows get.
 *
 *   window N X Y W H                  opens window N, which no window manager touches
 *   app N X Y W H OWNER               opens an ordinary one, transient for window OWNER unless -1.
 *                                     Like a browser's, it has no background and paints on Expose
 *   bare N X Y W H OWNER DEPTH KIND   opens one that paints only its left half, translucently at
 *                                     depth 32. KIND is app, menu, part (a child of OWNER), or
 *                                     see-through (a part with its parent's background)
 *   freeze | thaw                     stops that painting, as a busy program does, and resumes it
 *   draw N X Y W H SCENE SEED FX FY   puts the scene there, from its point (FX, FY)
 *   load N PATH                       gives it a picture from `dump`, which shows at `expose N`
 *   move N X Y | resize N W H | raise N | hide N | show N | close N | focus N
 *   shape N                           leaves out its top left 30x30
 *   cursor N SIZE ARGB                a square cursor of one colour, with its hot spot at (3, 5)
 *   grab | ungrab                     freezes the server for every other client
 *   grabkey KEYSYM MASK | grabkeyboard N | ungrabkeyboard
 *   convert N COUNT                   asks for the clipboard's text that many times, for window N
 *   own N COUNT                       makes window N the clipboard's owner, that many times
 *   owner                             answers with the window that owns the clipboard
 *   dump PATH [N]                     writes the screen, or what window N should show, as RGB
 *                                     bytes, and answers with its size
 */
#include <X11/Xatom.h>
#include <X11/Xcursor/Xcursor.h>
#include <X11/Xutil.h>
#include <X11/extensions/shape.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "scene.h"

enum {
    APP_MAX_SIDE = 1000
};

struct painter {
    Display *display;
    Visual *visual;
    struct canvas {
        Window window;
        Pixmap background; /* from which it is repainted */
        bool is_app;
        GC ink; /* NULL unless it is bare */
        unsigned width;
        unsigned height;
    } canvases[16];
    bool is_frozen;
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

static void describe_app(const struct painter *self, const struct canvas *canvas,
                         const struct command *command)
{
    char title[32];
    snprintf(title, sizeof title, "Painter \xdc %d", command_number(command, 1));
    XStoreName(self->display, canvas->window, title);
    XSetClassHint(self->display, canvas->window, &(XClassHint){"brush", "Painter"});
    XSetWMNormalHints(self->display, canvas->window, &(XSizeHints){.flags = USPosition | USSize});
    XSetWMHints(self->display, canvas->window, &(XWMHints){.flags = InputHint, .input = True});
    int owner = command_number(command, 6);
    if (owner >= 0)
        XSetTransientForHint(self->display, canvas->window, self->canvases[owner].window);
}

static void open_window(struct painter *self, struct canvas *canvas, const struct command *command)
{
    Display *display = self->display;
    Window root = DefaultRootWindow(display);
    unsigned width = (unsigned)command_number(command, 4);
    unsigned height = (unsigned)command_number(command, 5);
    canvas->is_app = command_is(command, "app");
    canvas->background =
        XCreatePixmap(display, root, canvas->is_app ? APP_MAX_SIDE : width,
                      canvas->is_app ? APP_MAX_SIDE : height, (unsigned)DefaultDepth(display, 0));
    XFillRectangle(display, canvas->background, DefaultGC(display, 0), 0, 0, UINT16_MAX,
                   UINT16_MAX);

    XSetWindowAttributes attributes = {
        .background_pixmap = canvas->is_app ? None : canvas->background,
        .override_redirect = !canvas->is_app,
        .event_mask =
            ExposureMask | KeyPressMask | KeyReleaseMask | ButtonPressMask | ButtonReleaseMask,
    };
    canvas->window =
        XCreateWindow(display, root, command_number(command, 2), command_number(command, 3), width,
                      height, 0, CopyFromParent, InputOutput, CopyFromParent,
                      CWBackPixmap | CWOverrideRedirect | CWEventMask, &attributes);
    canvas->width = width;
    canvas->height = height;
    if (canvas->is_app)
        describe_app(self, canvas, command);
    XMapWindow(display, canvas->window);
}

static void open_bare(struct painter *self, struct canvas *canvas, const struct command *command)
{
    Display *display = self->display;
    Window root = DefaultRootWindow(display);
    bool is_menu = strcmp(command->words[8], "menu") == 0;
    bool is_see_through = strcmp(command->words[8], "see-through") == 0;
    bool is_part = is_see_through || strcmp(command->words[8], "part") == 0;
    XVisualInfo visual = {.visual = self->visual, .depth = command_number(command, 7)};
    if (visual.depth == 32)
        XMatchVisualInfo(display, 0, 32, TrueColor, &visual);
    XSetWindowAttributes attributes = {
        .background_pixmap = is_see_through ? ParentRelative : None,
        .override_redirect = is_menu,
        .event_mask = ExposureMask,
        .colormap = XCreateColormap(display, root, visual.visual, AllocNone),
    };
    *canvas = (struct canvas){.width = (unsigned)command_number(command, 4),
                              .height = (unsigned)command_number(command, 5)};
    canvas->window = XCreateWindow(
        display, is_part ? self->canvases[command_number(command, 6)].window : root,
        command_number(command, 2), command_number(command, 3), canvas->width, canvas->height, 0,
        visual.depth, InputOutput, visual.visual,
        CWBackPixmap | CWBorderPixel | CWOverrideRedirect | CWEventMask | CWColormap, &attributes);
    canvas->ink =
        XCreateGC(display, canvas->window, GCForeground, &(XGCValues){.foreground = 0x80602000});
    describe_app(self, canvas, command);
    XMapWindow(display, canvas->window);
}

static void repaint(const struct painter *self, const struct canvas *canvas)
{
    if (canvas->ink && !self->is_frozen)
        XFillRectangle(self->display, canvas->window, canvas->ink, 0, 0, canvas->width / 2,
                       canvas->height);
    if (canvas->is_app && !self->is_frozen)
        XCopyArea(self->display, canvas->background, canvas->window, DefaultGC(self->display, 0), 0,
                  0, canvas->width, canvas->height, 0, 0);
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
    repaint(self, canvas);
}

/* For a screen of depth 24, and a picture of the window's size. */
static void load(struct painter *self, const struct canvas *canvas, const char *path)
{
    XImage *image = XGetImage(self->display, canvas->background, 0, 0, canvas->width,
                              canvas->height, AllPlanes, ZPixmap);
    size_t count = (size_t)canvas->width * canvas->height;
    uint32_t *pixels = (uint32_t *)image->data;
    FILE *file = fopen(path, "rb");
    uint8_t rgb[3];
    for (size_t i = 0; i < count && fread(rgb, sizeof rgb, 1, file) == 1; i++)
        pixels[i] = (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
    fclose(file);
    XPutImage(self->display, canvas->background, DefaultGC(self->display, 0), image, 0, 0, 0, 0,
              canvas->width, canvas->height);
    XDestroyImage(image);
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

static void dump(struct painter *self, const struct command *command)
{
    const Visual *visual = self->visual;
    XWindowAttributes root;
    XGetWindowAttributes(self->display, DefaultRootWindow(self->display), &root);
    Drawable source = root.root;
    if (*command->words[2]) {
        const struct canvas *canvas = &self->canvases[command_number(command, 2)];
        source = canvas->background;
        root.width = (int)canvas->width;
        root.height = (int)canvas->height;
    }
    XImage *image = XGetImage(self->display, source, 0, 0, (unsigned)root.width,
                              (unsigned)root.height, AllPlanes, ZPixmap);
    FILE *file = fopen(command->words[1], "we");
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

static void perform_rare(struct painter *self, struct canvas *canvas, const struct command *command)
{
    Display *display = self->display;
    if (command_is(command, "resize")) {
        canvas->width = (unsigned)command_number(command, 2);
        canvas->height = (unsigned)command_number(command, 3);
        XResizeWindow(display, canvas->window, canvas->width, canvas->height);
    } else if (command_is(command, "shape")) {
        XShapeCombineRectangles(display, canvas->window, ShapeBounding, 0, 0,
                                &(XRectangle){0, 0, 30, 30}, 1, ShapeSubtract, Unsorted);
    } else if (command_is(command, "freeze") || command_is(command, "thaw")) {
        self->is_frozen = command_is(command, "freeze");
        for (size_t i = 0; i < ARRAY_LENGTH(self->canvases); i++)
            repaint(self, &self->canvases[i]);
    } else if (command_is(command, "hide")) {
        XWithdrawWindow(display, canvas->window, 0);
    } else if (command_is(command, "show")) {
        XMapWindow(display, canvas->window);
    } else if (command_is(command, "grabkey")) {
        XGrabKey(display, XKeysymToKeycode(display, (KeySym)command_number(command, 1)),
                 (unsigned)command_number(command, 2), DefaultRootWindow(display), False,
                 GrabModeAsync, GrabModeAsync);
    } else if (command_is(command, "grabkeyboard")) {
        XGrabKeyboard(display, canvas->window, False, GrabModeAsync, GrabModeAsync, CurrentTime);
    } else if (command_is(command, "ungrabkeyboard")) {
        XUngrabKeyboard(display, CurrentTime);
    } else if (command_is(command, "convert")) {
        for (int i = 0; i < command_number(command, 2); i++)
            XConvertSelection(display, XInternAtom(display, "CLIPBOARD", False),
                              XInternAtom(display, "UTF8_STRING", False), XA_PRIMARY,
                              canvas->window, CurrentTime);
    } else if (command_is(command, "own")) {
        for (int i = 0; i < command_number(command, 2); i++)
            XSetSelectionOwner(display, XInternAtom(display, "CLIPBOARD", False), canvas->window,
                               CurrentTime);
    } else {
        abort();
    }
}

/* A window may have been closed while an event about it was on its way. */
static int ignore_error(Display *display, XErrorEvent *error)
{
    (void)display, (void)error;
    return 0;
}

static void perform(struct painter *self, const struct command *command)
{
    Display *display = self->display;
    struct canvas *canvas =
        &self->canvases[(size_t)command_number(command, 1) % ARRAY_LENGTH(self->canvases)];
    if (command_is(command, "window") || command_is(command, "app"))
        open_window(self, canvas, command);
    else if (command_is(command, "bare"))
        open_bare(self, canvas, command);
    else if (command_is(command, "draw"))
        draw(self, canvas, command);
    else if (command_is(command, "load"))
        load(self, canvas, command->words[2]);
    else if (command_is(command, "expose"))
        XClearWindow(display, canvas->window);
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
        perform_rare(self, canvas, command);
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
    XSetErrorHandler(ignore_error);
    setvbuf(stdout, NULL, _IOLBF, 0);

    for (;;) {
        for (XEvent event; XPending(self.display);) {
            XNextEvent(self.display, &event);
            print_event(&event);
            for (size_t i = 0; event.type == Expose && i < ARRAY_LENGTH(self.canvases); i++)
                if (self.canvases[i].window == event.xexpose.window)
                    repaint(&self, &self.canvases[i]);
        }
        struct pollfd fds[] = {{STDIN_FILENO, POLLIN, 0},
                               {ConnectionNumber(self.display), POLLIN, 0}};
        struct command command;
        if (poll(fds, ARRAY_LENGTH(fds), -1) < 0 || !fds[0].revents)
            continue;
        if (!command_read(&command))
            return 0;
        if (command_is(&command, "dump"))
            dump(&self, &command);
        else if (command_is(&command, "owner"))
            printf("= %lu\n",
                   XGetSelectionOwner(self.display, XInternAtom(self.display, "CLIPBOARD", False)));
        else
            perform(&self, &command);
    }
}
