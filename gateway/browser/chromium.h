/* browser/chromium.h: gets a connection to a Chromium, by starting one or by attaching to one. */
#pragma once

#include <limits.h>

#include "browser/devtools.h"
#include "util/children.h"

/* The strings outlive the gateway. */
struct chromium_settings {
    const char *command; /* for a shell, which adds our flags; NULL for chromium */
    const char *profile; /* NULL for one that is removed when the gateway ends */
    struct url url;      /* of one to attach to; with no path to start our own */
};

struct chromium {
    struct chromium_settings settings;
    struct children *children;
    struct devtools *devtools;
    struct callback on_change; /* it has connected, or has failed to */

    bool is_busy; /* the thread has `profile`, `socket` and `failure` */
    bool is_stopping;
    struct job job;
    char profile[PATH_MAX]; /* "" until it is made */
    int socket;
    bool is_prepared;
    struct error failure; /* of the last try; "" while it has none */

    struct child *browser; /* NULL unless we have started one */
    struct child *janitor; /* removes a temporary profile once we are gone */
};

void chromium_init(struct chromium *self, struct chromium_settings settings,
                   struct children *children, struct devtools *devtools, struct callback on_change);

/* Lets our own browser quit, once `devtools` is closed. It blocks. The thread must still finish any
 * job before this is freed. */
void chromium_stop(struct chromium *self);

/* Begins to connect, unless that is under way. Call it only while `devtools` is closed. */
void chromium_connect(struct chromium *self);

/* Whether a try is under way, or the last browser has yet to exit. */
bool chromium_is_connecting(const struct chromium *self);

/* Kills our own browser, which has hung or lost its pipe. */
void chromium_kill(struct chromium *self);
