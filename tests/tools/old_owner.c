/*
 * Owns the clipboard as a program from before UTF8_STRING does, with Xlib's own encoder.
 *
 *   old_owner TEXT TARGET...   answers only these targets, each STRING or COMPOUND_TEXT
 */
#include <X11/Xatom.h>
#include <X11/Xutil.h>
#include <locale.h>
#include <stdio.h>

static void answer(const XSelectionRequestEvent *request, char *text, char **targets)
{
    Display *display = request->display;
    XSelectionEvent notice = {.type = SelectionNotify,
                              .requestor = request->requestor,
                              .selection = request->selection,
                              .target = request->target,
                              .time = request->time};
    for (; *targets; targets++) {
        XICCEncodingStyle style = request->target == XA_STRING ? XStringStyle : XCompoundTextStyle;
        XTextProperty value;
        if (request->target != XInternAtom(display, *targets, False) ||
            Xutf8TextListToTextProperty(display, &text, 1, style, &value) < 0)
            continue;
        XSetTextProperty(display, request->requestor, &value, request->property);
        XFree(value.value);
        notice.property = request->property;
    }
    XSendEvent(display, request->requestor, False, 0, &(XEvent){.xselection = notice});
}

int main(int argc, char **argv)
{
    Display *display = XOpenDisplay(NULL);
    if (argc < 3 || !display || !setlocale(LC_CTYPE, "C.UTF-8"))
        return 1;
    Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    XSetSelectionOwner(display, XInternAtom(display, "CLIPBOARD", False), window, CurrentTime);
    XSync(display, False);
    puts("owned");
    fflush(stdout);

    for (XEvent event; XNextEvent(display, &event) == 0 && event.type != SelectionClear;)
        if (event.type == SelectionRequest)
            answer(&event.xselectionrequest, argv[1], argv + 2);
    return 0;
}
