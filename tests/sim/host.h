/* The gateway's process: what app/service.c does, and a supervisor that restarts it. */
#pragma once

#include <limits.h>

#include "app/gateway.h"
#include "timeline.h"

struct host {
    struct world *world;
    char revoked_path[PATH_MAX];
    char record_path[PATH_MAX];
    struct task restart;

    bool is_running;
    bool is_serving;   /* once the display has first opened */
    bool is_streaming; /* by its events, as is the window */
    uint32_t window;
    struct loop loop;
    struct display display;
    struct gateway gateway;
};

/* Starts the gateway, with its files in this folder. */
void host_start(struct host *self, struct world *world, const char *folder);
void host_on_display_open(struct host *self);

/*
 * Ends the gateway so that nothing outside hears a goodbye: not the display, the disk, the viewers
 * or the API's callers. Its memory is then freed in the usual way, for the leak checker's sake.
 */
void host_kill(struct host *self);
void host_restart_after(struct host *self, uint64_t delay_us);
