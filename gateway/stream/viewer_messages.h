/* stream/viewer_messages.h: the one table of a viewer's RFB messages, with each one's right. */
#pragma once

#include "stream/handover.h"
#include "stream/viewer_clipboard.h"

/* Where the messages go. */
struct viewer_messages {
    struct viewer_input *input;
    struct viewer_clipboard *clipboard;
    struct handover *handover;
};

/* Acts on a message if the viewer has its right. One without the right or a row has no effect. */
void viewer_messages_take(const struct viewer_messages *self, struct viewer *viewer,
                          const struct rfb_message *message, uint64_t now_us);
