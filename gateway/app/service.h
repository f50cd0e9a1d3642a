/* app/service.h: the gateway as a process, with X, the ports and signals around it. */
#pragma once

#include "app/desktop.h"
#include "app/gateway.h"
#include "net/server.h"

/* All that the service is started with. The strings outlive the service. */
struct service_settings {
    const char *display;                    /* unless it starts a desktop */
    const struct desktop_settings *desktop; /* NULL if the display is someone else's */
    struct gateway_settings gateway;
    struct server_settings server;

    bool token_is_generated;
    const char *token_file; /* that it was read from, or NULL */
    struct url webhook;     /* with no path for none */
    const char *webhook_secret;

    bool starts_stream;
    bool starts_recording;
    const char *window;    /* to stream, as window_id_parse takes it; NULL for the desktop */
    bool prints_links;     /* even though stdout is no terminal */
    uint64_t idle_exit_us; /* 0 for never */
};

/* Serves until a signal, or idleness. On failure it sets `error`, unless the log has said why. */
bool service_run(const struct service_settings *settings, struct error *error);
