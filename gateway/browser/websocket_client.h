/*
 * browser/websocket_client.h: the little of a WebSocket's client that a browser's debugging port
 * needs. It has no TLS, and answers no ping, since Chromium sends none.
 */
#pragma once

#include "util/url.h"

/*
 * Connects to the URL of a browser's WebSocket, or to that of its port if the URL has no path.
 * Blocks for a few seconds at most. Gives a socket that does not block, or -1.
 */
int websocket_connect(const struct url *url, struct error *error);

/* Writes what goes before a text message of this length. */
void websocket_put_head(struct buffer *out, size_t length);

/* All zero is between two frames. */
struct websocket_reader {
    uint8_t head[10];
    size_t head_length;
    uint64_t left; /* of the payload, once the head is whole */
};

/* Appends the messages in bytes that are cut at any point, and a zero after each. */
void websocket_read(struct websocket_reader *self, const uint8_t *bytes, size_t length,
                    struct buffer *out);
