/*
 * app/gateway.h: every part between the display and the sockets, built and connected.
 *
 * It knows neither X nor the network, so it also runs on a fake display and fake transports.
 */
#pragma once

#include "api/api.h"

struct gateway_settings {
    struct gateway_rules rules;
    struct access_settings access;
    struct stream_settings stream;
    struct broadcast_settings broadcast;
    struct children_settings children;
    struct chromium_settings browser;
    struct recorder_settings recorder;
    struct api_settings api;
    const char *files_root; /* NULL unless the rules allow files */
    const char *home;       /* where commands start if there is no such root */
};

struct gateway {
    struct display *display;
    struct callback on_event; /* set by the owner, if it wants to hear of each event */

    bool was_open;
    bool has_left_note;
    uint64_t last_turn_us; /* when the turn or a request for one last changed */

    struct workers text_worker; /* for JSON and clipboard text that are too large for the loop */
    struct situation situation;
    struct events events;
    struct turns turns;
    struct access access;
    struct clipboard clipboard;
    struct broadcast broadcast;
    struct stream *stream;
    struct batches batches;
    struct screenshots screenshots;
    struct children children;
    struct executions executions;
    struct files *files;       /* NULL unless the rules allow files */
    struct browser *browser;   /* NULL unless the rules allow the page */
    struct recorder *recorder; /* NULL unless the rules allow recordings */
    struct origin_watch origin_watch;
    struct api api;
};

/*
 * Builds the parts, and becomes the listener of the display, which has its name and need not be
 * open. No stream runs yet.
 */
bool gateway_init(struct gateway *self, struct loop *loop, struct display *display,
                  const struct gateway_settings *settings, struct error *error);

/* Stops the stream, and answers the calls that wait. The transports still have to write that. */
void gateway_stop(struct gateway *self, enum stream_ending ending);

/* Destroys the parts. Call it only once every connection has gone. */
void gateway_destroy(struct gateway *self);

/* For how long there has been no viewer, no turn, no request for one, and no use of the API. */
uint64_t gateway_idle_us(const struct gateway *self);
