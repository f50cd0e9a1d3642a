/* api/core/parts.h: the parts of the gateway that routes and the page's channel lead to. */
#pragma once

#include "agent/batches.h"
#include "agent/executions.h"
#include "agent/launches.h"
#include "agent/screenshots.h"
#include "browser/origin_watch.h"
#include "files/download.h"
#include "files/upload.h"
#include "record/recorder.h"
#include "stream/stream.h"
#include "util/url.h"

/* The parts that the API works with. All of them outlive it. */
struct api_parts {
    struct loop *loop;
    struct display *display;
    const struct situation *situation;
    struct access *access;
    struct turns *turns;
    struct events *events;
    struct clipboard *clipboard;
    struct stream *stream;
    const struct broadcast *broadcast;
    struct batches *batches;
    struct screenshots *screenshots;
    struct children *children;
    struct executions *executions;
    struct files *files;       /* NULL unless the rules allow files */
    struct browser *browser;   /* NULL unless they allow the page */
    struct recorder *recorder; /* NULL unless they allow recordings */
    const struct origin_watch *origin_watch;
    struct workers *text_worker;   /* for JSON that is too large for the event loop */
    const struct metrics *metrics; /* set by the API itself */
    struct url public_url;         /* that links begin with, once the port is open */
};
