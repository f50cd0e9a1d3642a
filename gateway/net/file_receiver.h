/*
 * net/file_receiver.h: moves a request's body into an upload, no faster than the disk takes it.
 *
 * libwebsockets reads 4 kB for each poll, and stops at 100 MB unless there is a Content-Length. So
 * after its first delivery it is kept off the socket, and the rest is read here.
 */
#pragma once

#include "api/api.h"
#include "net/connection.h"
#include "util/chunked.h"

/* All zero takes nothing. */
struct file_receiver {
    struct connection *connection;
    struct api_call *call; /* NULL once that is answered */
    bool owes_continue;    /* the client waits to be asked for its body */
    bool has_socket;
    bool is_chunked;
    struct chunked chunked;
    uint64_t left; /* unless it is chunked */
};

/* Begins to feed the call's upload. The request's head must still be readable. */
void file_receiver_start(struct file_receiver *self, struct connection *connection,
                         struct api_call *call, bool is_chunked);

/* Takes bytes of the body that libwebsockets has read. */
void file_receiver_take(struct file_receiver *self, const uint8_t *bytes, size_t length);

void file_receiver_stop(struct file_receiver *self);
