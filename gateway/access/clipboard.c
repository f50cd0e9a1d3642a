#include "access/clipboard.h"

#include "util/log.h"

void clipboard_init(struct clipboard *self, struct display_clipboard *display,
                    const struct situation *situation, struct clipboard_listener listener)
{
    *self = (struct clipboard){.display = display, .situation = situation, .listener = listener};
}

bool clipboard_is_hidden_from(const struct clipboard *self, rights_t rights)
{
    return self->holds_paste && !rights_allow(rights, RIGHT_READ_PASTE);
}

struct clipboard_content clipboard_read(struct clipboard *self, bool retries)
{
    if (retries || self->display->content(self->display).state == CLIPBOARD_UNKNOWN)
        self->display->fetch(self->display, false);
    return self->display->content(self->display);
}

void clipboard_set(struct clipboard *self, struct blob *text)
{
    self->holds_paste = self->holds_private = false;
    self->display->set(self->display, text);
    if (!self->situation->window)
        self->listener.on_clip(self->listener.context, text);
}

/* Whether a person has pasted in a private turn, or while one is asked for. */
static bool holds_private_paste(const struct clipboard *self)
{
    return clipboard_is_hidden_from(
        self, rights_of((struct caller){.kind = CALLER_AGENT}, self->situation));
}

/* A private paste may spread, as to a clipboard manager, so taking our own clip back is too little.
 */
void clipboard_on_paste(struct clipboard *self)
{
    self->holds_paste = true;
    self->holds_private |= holds_private_paste(self);
}

/* What one viewer pastes goes to no other. Of one window, only what was copied in it leaves. */
void clipboard_on_copy(struct clipboard *self, enum clipboard_readers readers)
{
    enum copy_source source = self->display->source(self->display);
    self->copy_left = NULL;
    self->holds_private |= source != COPY_BY_NOBODY && self->situation->control.is_private;
    self->is_fetching_copy = source == COPY_IN_TARGET && readers != NO_READERS;
    if (self->is_fetching_copy)
        self->display->fetch(self->display, readers == READERS_OF_IMAGES);
}

void clipboard_on_fetched(struct clipboard *self)
{
    if (!self->is_fetching_copy)
        return;
    struct clipboard_content content = self->display->content(self->display);
    if (content.image_state == CLIPBOARD_FETCHING)
        return;
    self->is_fetching_copy = false;
    /* A clipboard manager may take a paste over before the private turn has begun. */
    if (content.is_what_we_set && holds_private_paste(self) && !self->situation->control.is_private)
        return;
    if (content.state == CLIPBOARD_TOO_LONG) {
        log_warning("copied text was not sent to viewers: it is over the limit of %d bytes",
                    CLIPBOARD_MAX_TEXT);
        self->copy_left = "too_long";
    } else if (content.image_state == CLIPBOARD_TOO_LONG) {
        self->copy_left = "image_too_large";
    } else if (content.image) {
        self->listener.on_clip(self->listener.context, content.image);
    } else if (content.text->length == 0) {
        self->copy_left = "not_text";
    } else {
        self->listener.on_clip(self->listener.context, content.text);
    }
}

void clipboard_on_lost(struct clipboard *self)
{
    clipboard_init(self, self->display, self->situation, self->listener);
}

void clipboard_on_new_target(struct clipboard *self)
{
    self->is_fetching_copy = false;
    self->copy_left = NULL;
}

void clipboard_assume_private_copy(struct clipboard *self)
{
    self->holds_private = true;
}

void clipboard_on_new_privacy(struct clipboard *self)
{
    self->copy_left = NULL;
    self->display->set_private(self->display, self->situation->control.is_private);
}

void clipboard_wipe(struct clipboard *self)
{
    if (!self->holds_paste && !self->holds_private)
        return;
    self->display->wipe(self->display, self->holds_private);
    self->holds_paste = self->holds_private = self->is_fetching_copy = false;
}
