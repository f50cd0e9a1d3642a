/*
 * net/file_sender.h: writes a download as a response, no faster than the client reads it.
 *
 * Without TLS the kernel moves the file to the socket, and the event loop touches none of it.
 */
#pragma once

#include "api/api.h"
#include "net/connection.h"

/* All zero has not started. */
struct file_sender {
    struct connection *connection;
    struct api_call *call;
};

/* Writes the head, and goes on until the connection closes, which it does after the last byte. */
void file_sender_start(struct file_sender *self, struct connection *connection,
                       struct api_call *call);
