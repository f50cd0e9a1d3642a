/* net/native.h: plain RFB over TCP, for native viewers. */
#pragma once

#include "net/listener.h"
#include "stream/stream.h"

struct native {
    struct loop *loop;
    struct stream *stream;
    struct listener listener;
    TAILQ_HEAD(, native_connection) connections;
};

bool native_init(struct native *self, struct loop *loop, struct stream *stream,
                 const struct endpoint *endpoint, struct error *error);

/* Closes the port and its connections. Does nothing if `self` is all zero. */
void native_destroy(struct native *self);
