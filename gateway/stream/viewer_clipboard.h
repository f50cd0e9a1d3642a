/* stream/viewer_clipboard.h: RFB's clipboard messages, from viewers and to them. */
#pragma once

#include "access/clipboard.h"
#include "stream/viewer_input.h"

struct viewer_clipboard {
    struct viewers *viewers;
    struct viewer_input *input;
    struct clipboard *clipboard;

    struct blob *offered; /* the text that viewers were last told of, and may each ask for once */
    struct blob *offered_message;
    uint64_t offer; /* counts those */
};

/* Frees the text that viewers could still have asked for. */
void viewer_clipboard_withdraw_offer(struct viewer_clipboard *self);

/* Tells a controller that has just offered the extended form what the gateway supports of it. */
void viewer_clipboard_greet(struct viewer *viewer);

/* Whether the message asks for the sandbox's text. Every other one brings text, or announces it. */
bool viewer_clipboard_is_request(const struct rfb_cut_text *message);
void viewer_clipboard_on_request(struct viewer_clipboard *self, struct viewer *viewer);
void viewer_clipboard_on_paste(struct viewer_clipboard *self, struct viewer *viewer,
                               const struct rfb_cut_text *message);

/* Whether any viewer may read the clipboard. */
bool viewer_clipboard_has_readers(const struct viewer_clipboard *self);

/* Sends or offers new text to each viewer that may read the clipboard. */
void viewer_clipboard_announce(struct viewer_clipboard *self, struct blob *text);
