/* display/clipboard.h: the sandbox's clipboard, whose text has to be fetched from its owner. */
#pragma once

#include "util/buffer.h"

enum {
    CLIPBOARD_MAX_TEXT = 8 * 1024 * 1024
};

enum clipboard_state {
    CLIPBOARD_UNKNOWN, /* it has changed, and nobody has asked since */
    CLIPBOARD_FETCHING,
    CLIPBOARD_KNOWN,
    CLIPBOARD_TOO_LONG,
    CLIPBOARD_STUCK, /* its owner does not answer */
};

struct clipboard_content {
    enum clipboard_state state;
    struct blob *text;   /* borrowed; valid UTF-8 once known, and empty if it holds no text */
    bool is_what_we_set; /* the text is the same, though another program may offer it now */
};

enum copy_source {
    COPY_BY_NOBODY, /* it is empty, or holds what we put there */
    COPY_IN_TARGET, /* any copy counts while the desktop is the target */
    COPY_ELSEWHERE,
};

struct display_clipboard {
    void *backend;

    enum copy_source (*source)(const struct display_clipboard *self);
    struct clipboard_content (*content)(const struct display_clipboard *self);

    /* Starts to fetch the text, unless it is known or on its way. `on_fetched` follows. */
    void (*fetch)(struct display_clipboard *self);

    /* Puts text on the clipboard and the primary selection, and takes a reference. */
    void (*set)(struct display_clipboard *self, struct blob *text);

    /* Takes our own text off the selections, or else empties them all. */
    void (*wipe)(struct display_clipboard *self, bool whoever_owns_it);

    /*
     * Marks the start or the end of a private turn. The end wipes what was selected in it, and what
     * a slow program goes on to copy because of it.
     */
    void (*set_private)(struct display_clipboard *self, bool is_private);
};
