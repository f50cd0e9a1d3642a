/* stream/viewer_clipboard.h: RFB's clipboard messages, from viewers and to them. */
#pragma once

#include "access/clipboard.h"
#include "stream/viewer_input.h"
#include "util/workers.h"

/* The offered text as one of RFB's messages, written once for all viewers. */
struct text_message {
    void (*write)(struct buffer *out, const struct blob *text);
    struct blob *bytes; /* NULL until someone has needed them */

    struct viewer_clipboard *owner;
    struct job job;
    struct blob *job_text; /* NULL unless the job is under way */
    struct buffer job_bytes;
};

struct viewer_clipboard {
    struct viewers *viewers;
    struct viewer_input *input;
    struct clipboard *clipboard;
    struct workers *worker; /* for large texts */

    /* Is told that a viewer is no longer pasting, even if it has been closed meanwhile. */
    void (*on_pasted)(void *context, struct viewer *viewer);
    void *context;

    struct blob *offered; /* the text that viewers were last told of, and may each ask for once */
    uint64_t offer;       /* counts those */
    struct text_message provide;
    struct text_message latin1;
};

/* Finishes setting up, once the fields as far as `context` have been set. */
void viewer_clipboard_init(struct viewer_clipboard *self);

/* Frees the text and the image that viewers could still have asked for. */
void viewer_clipboard_withdraw_offer(struct viewer_clipboard *self);

/* Tells a controller that has just offered the extended form what the gateway supports of it. */
void viewer_clipboard_greet(struct viewer *viewer);

/* Whether the message asks for the sandbox's text. Every other one brings text, or announces it. */
bool viewer_clipboard_is_request(const struct rfb_cut_text *message);
void viewer_clipboard_on_request(struct viewer_clipboard *self, struct viewer *viewer);

/* Takes the message that the viewer's parser has just read. A large text sets `is_pasting`. */
void viewer_clipboard_on_paste(struct viewer_clipboard *self, struct viewer *viewer,
                               const struct rfb_cut_text *message);

/* Takes the image that the viewer's parser has just read, or closes the viewer if it is no PNG. */
void viewer_clipboard_on_image(struct viewer_clipboard *self, struct viewer *viewer);

/* The most that any viewer may read of the clipboard, and can take. */
enum clipboard_readers viewer_clipboard_readers(const struct viewer_clipboard *self);

/* Sends or offers new text or an image to each viewer that may read it, and can take it. */
void viewer_clipboard_announce(struct viewer_clipboard *self, struct blob *clip);
