/* display/note.h: a text that stays with the display, for a gateway that comes after a crash. */
#pragma once

enum {
    NOTE_MAX_LENGTH = 16 * 1024
};

struct display_note {
    void *backend;

    /* What the display had when it was opened, or NULL. Any program on it may have written that. */
    const char *(*read)(const struct display_note *self);

    /* Replaces the note, or removes it for NULL. It takes effect before any input that is added
     * later. */
    void (*write)(struct display_note *self, const char *text);
};
