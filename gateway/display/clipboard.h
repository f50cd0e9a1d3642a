/*
 * display/clipboard.h: the sandbox's clipboard, whose content has to be fetched from its owner.
 *
 * A clip is a blob that holds either valid UTF-8 or a PNG file. Its first bytes tell which, since
 * no UTF-8 starts as a PNG file does.
 */
#pragma once

#include <string.h>

#include "util/buffer.h"

enum {
    CLIPBOARD_MAX_TEXT = 8 * 1024 * 1024,
    CLIPBOARD_MAX_IMAGE = 16 * 1024 * 1024, /* holds a screenshot of a photograph in 4K */
};

/* Whether the bytes start with PNG's signature. The gateway reads no more of an image than that. */
static inline bool starts_as_png(const void *bytes, size_t length)
{
    static const char signature[] = "\x89PNG\r\n\x1a\n";
    return length >= sizeof signature - 1 && memcmp(bytes, signature, sizeof signature - 1) == 0;
}

static inline bool clip_is_image(const struct blob *clip)
{
    return starts_as_png(clip->data, clip->length);
}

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
    bool is_what_we_set; /* the same text or again an image, though another program offers it */

    enum clipboard_state image_state; /* CLIPBOARD_UNKNOWN unless an image was looked for */
    struct blob *image;               /* borrowed; a PNG file, or NULL */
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

    /*
     * Starts to fetch the text, unless it is known or on its way. `on_fetched` follows. If there is
     * no text, `or_image` goes on to look for an image, and `on_fetched` follows once more.
     */
    void (*fetch)(struct display_clipboard *self, bool or_image);

    /* Puts text on the clipboard and the primary selection, and takes a reference. */
    void (*set)(struct display_clipboard *self, struct blob *text);

    /* Takes our own clip off the selections, or else empties them all. */
    void (*wipe)(struct display_clipboard *self, bool whoever_owns_it);

    /*
     * Marks the start or the end of a private turn. The end wipes what was selected in it, and what
     * a slow program goes on to copy because of it.
     */
    void (*set_private)(struct display_clipboard *self, bool is_private);
};
