/* net/site.h: what lies behind the endpoints. Each of them is handed this. */
#pragma once

#include "api/mcp/mcp.h"
#include "net/answers.h"
#include "net/origins.h"
#include "stream/stream.h"

struct site {
    struct api *api;
    struct stream *stream;
    const struct display *display;
    const struct origins *origins;
    struct answers *answers;
    bool vnc_auth; /* a viewer that brings no key to the WebSocket is asked for a password */
    struct mcp mcp;
};
