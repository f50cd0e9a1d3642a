/*
 * api/channel.h: the JSON that our page and the gateway say to each other, beside the RFB stream.
 *
 * docs/protocol.md lists the messages. Only the newest state waits to be sent, so a page that does
 * not read costs no memory.
 */
#pragma once

#include <jansson.h>

#include "api/core/parts.h"

enum {
    CHANNEL_MAX_MESSAGE = 4096
};

struct channels {
    const struct api_parts *parts;
    TAILQ_HEAD(, channel) all;
    struct timer state_delay; /* gathers changes before the pages hear of them */
};

struct channel {
    struct channels *owner;
    struct transport *transport;
    struct session_socket socket;
    struct session *session; /* NULL before its first message, and after its end */
    json_t *welcome;         /* waits to be sent */
    json_t *stats;           /* waits to be sent */
    json_t *state;           /* the newest */
    bool state_is_sent;
    TAILQ_ENTRY(channel) entry;
};

void channels_init(struct channels *self, const struct api_parts *parts);
void channels_destroy(struct channels *self);

/* Notes a change. In a moment, each page whose state is now different is sent the new one. */
void channels_on_change(struct channels *self);

void channel_init(struct channel *self, struct channels *owner, struct transport *transport);
void channel_destroy(struct channel *self);

/* Takes one whole message from the page. */
void channel_receive(struct channel *self, const uint8_t *bytes, size_t length);

/* The next message for the page, which the caller frees; or NULL. */
char *channel_take_output(struct channel *self);

/* Closes the transport. The page may resume later. */
void channel_close(struct channel *self, enum close_code code, const char *reason);

/* Whether the page has shown a key or a resume token, and has not been closed since. */
bool channel_is_admitted(const struct channel *self);
