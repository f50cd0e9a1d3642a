/*
 * access/clipboard.h: the sandbox's clipboard, as far as viewers and the API may know it.
 *
 * It remembers whether the text or the image is a person's, to hide it and to wipe it.
 */
#pragma once

#include "access/rights.h"
#include "display/clipboard.h"

/* What the viewers that may read the clipboard can take. */
enum clipboard_readers {
    NO_READERS,
    READERS_OF_TEXT,
    READERS_OF_IMAGES, /* and of text */
};

struct clipboard_listener {
    /* Passes the clipboard's new text or image to the viewers that may read it. */
    void (*on_clip)(void *context, struct blob *clip);
    void *context;
};

struct clipboard {
    struct display_clipboard *display;
    const struct situation *situation;
    struct clipboard_listener listener;

    bool is_fetching_copy; /* a clip is on its way, and is for viewers */
    bool holds_paste;      /* the clip that we offer is a person's */
    bool holds_private;    /* something was copied or pasted for a private turn */

    /* Why the latest copy stayed behind: "not_text", "too_long" or "image_too_large"; or NULL. */
    const char *copy_left;
};

void clipboard_init(struct clipboard *self, struct display_clipboard *display,
                    const struct situation *situation, struct clipboard_listener listener);

/* Whether the clipboard is to look empty to a caller with these rights. */
bool clipboard_is_hidden_from(const struct clipboard *self, rights_t rights);

/*
 * Gives the clipboard's content, and starts to fetch it if it is unknown. With `retries`, it also
 * asks an owner that was stuck.
 */
struct clipboard_content clipboard_read(struct clipboard *self, bool retries);

/* Sets the text for the API, and takes a reference. */
void clipboard_set(struct clipboard *self, struct blob *text);

/* Notes that a person's clip is on its way to the clipboard, in its place among their keys. */
void clipboard_on_paste(struct clipboard *self);

/* These pass on what the display's listener is told. Only what has readers is fetched. */
void clipboard_on_copy(struct clipboard *self, enum clipboard_readers readers);
void clipboard_on_fetched(struct clipboard *self);
void clipboard_on_lost(struct clipboard *self);

/* Keeps a copy that was made in the old target from the viewers of the new one. */
void clipboard_on_new_target(struct clipboard *self);

/* Has everything wiped at the end of this turn, since what was copied in it so far is unknown. */
void clipboard_assume_private_copy(struct clipboard *self);

/* Tells the display that a private turn has begun or ended. It wipes what was selected in between.
 */
void clipboard_on_new_privacy(struct clipboard *self);

/* Removes what a person has pasted, or has copied in a private turn. */
void clipboard_wipe(struct clipboard *self);
