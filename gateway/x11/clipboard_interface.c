#include "x11/clipboard_interface.h"

static struct x11_display *display_of(const struct display_clipboard *self)
{
    return self->backend;
}

static enum copy_source source(const struct display_clipboard *self)
{
    const struct x11_clipboard *clipboard = &display_of(self)->clipboard;
    const struct x11_window_group *group = &display_of(self)->group;
    if (clipboard->owner == XCB_NONE)
        return COPY_BY_NOBODY;
    bool is_in_target =
        group->count == 0 || (group->has_focus && x11_window_group_made(group, clipboard->owner));
    return is_in_target ? COPY_IN_TARGET : COPY_ELSEWHERE;
}

static struct clipboard_content content(const struct display_clipboard *self)
{
    const struct x11_clipboard *clipboard = &display_of(self)->clipboard;
    return (struct clipboard_content){clipboard->state, clipboard->text, clipboard->is_what_we_set,
                                      clipboard->image_state, clipboard->image};
}

static void fetch(struct display_clipboard *self, bool or_image)
{
    x11_clipboard_fetch(&display_of(self)->clipboard, or_image);
}

static void set(struct display_clipboard *self, struct blob *text)
{
    x11_selection_owner_set(&display_of(self)->clipboard.selection, text);
    x11_flush(&display_of(self)->connection);
}

static void wipe(struct display_clipboard *self, bool whoever_owns_it)
{
    x11_clipboard_wipe(&display_of(self)->clipboard, whoever_owns_it);
    x11_flush(&display_of(self)->connection);
}

static void set_private(struct display_clipboard *self, bool is_private)
{
    x11_traces_set_private(&display_of(self)->clipboard.traces, is_private);
    x11_flush(&display_of(self)->connection);
}

struct display_clipboard x11_clipboard_interface(struct x11_display *display)
{
    return (struct display_clipboard){
        .backend = display,
        .source = source,
        .content = content,
        .fetch = fetch,
        .set = set,
        .wipe = wipe,
        .set_private = set_private,
    };
}
