/* A viewer that talks as noVNC 1.7 does, over a WebSocket on loopback. */
#pragma once

#include "h264.h"

struct client {
    struct decoder decoder;
    struct h264_decoder h264;
    bool offers_h264;
    int fd;
    bool continuous;

    uint8_t incoming[256 * 1024];
    size_t start;
    size_t end;
    uint64_t left_in_frame;
};

/* It starts as all zero. */
void client_connect(struct client *self, int port, const char *path, bool offers_h264);

/* Handles messages until an update has been decoded. False if the time passes first. */
bool client_await_update(struct client *self, uint64_t deadline_us);

/* Reads and answers one message, which has begun to come. Returns whether it was an update. */
bool client_read(struct client *self);

void client_tap_key(struct client *self, uint32_t keysym);

void give_up(const char *message) __attribute__((noreturn));

#define insist(holds, message) ((holds) ? (void)0 : give_up(message))
