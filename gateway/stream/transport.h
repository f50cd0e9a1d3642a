/* stream/transport.h: what the stream needs of a viewer's connection. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "access/close_code.h"
#include "util/source.h"

struct peer {
    char address[64];
    char forwarded_for[128]; /* the X-Forwarded-For header, which anyone can forge; or "" */
    struct source source;
};

/* A connection's functions. None frees the viewer, or calls into it but for viewer_take_output. */
struct transport {
    /* Writes as much of the viewer's output as the connection takes without waiting. */
    void (*flush)(struct transport *self);

    /* Writes the rest if it can, and hangs up soon either way. */
    void (*close)(struct transport *self, enum close_code code, const char *reason);

    /* Of the bytes that it has taken, how many the other end has not acknowledged; or SIZE_MAX. */
    size_t (*unacknowledged)(struct transport *self);

    /* Has a peer that is alive say something. NULL if there is no way to. */
    void (*ping)(struct transport *self);
    uint64_t heard_at_us; /* kept by those that can ping */
};
