/*
 * api/mcp/stdio_peer.h: a child process that takes and gives JSON, one message a line.
 *
 * The child is not trusted, so its messages and what it leaves unread are bounded. All JSON is
 * parsed and written on a thread.
 */
#pragma once

#include <jansson.h>

#include "util/children.h"

struct stdio_listener {
    /* Lends a request, a response or a notification of progress. Other lines are dropped. */
    void (*on_message)(void *context, json_t *message);

    /* Says that nothing more will come, and why. `last_words` is the end of its stderr. */
    void (*on_end)(void *context, const char *cause, const char *last_words);
    void *context;
};

struct stdio_peer;

/* Starts the command with `sh -c`. `worker` has one thread, which keeps the messages in order. */
struct stdio_peer *stdio_peer_start(struct children *children, struct workers *worker,
                                    const char *command, struct stdio_listener listener);

/* Sends a message, and takes it. Nothing else may refer to any part of it. */
void stdio_peer_send(struct stdio_peer *self, json_t *message);

/* Kills the child's process group. It may be called from the listener, which hears no more. */
void stdio_peer_free(struct stdio_peer *self);
