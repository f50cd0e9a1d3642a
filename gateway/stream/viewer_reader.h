/* stream/viewer_reader.h: takes a viewer's bytes through the handshake, and then as messages. */
#pragma once

#include "stream/handover.h"
#include "stream/viewer_messages.h"

struct viewer_reader {
    struct access *access;
    struct handover *handover;
    struct viewer_messages messages;
};

/* Takes a viewer's bytes, cut at any point. A viewer that breaks the protocol is closed. */
void viewer_reader_take(const struct viewer_reader *self, struct viewer *viewer,
                        const uint8_t *bytes, size_t length);

/* Reads what had to wait while the viewer was pasting, and frees it if it has hung up meanwhile. */
void viewer_reader_resume(const struct viewer_reader *self, struct viewer *viewer);
