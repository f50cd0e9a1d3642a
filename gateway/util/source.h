/* util/source.h: tells one client from another by address, so that limits can be fair. */
#pragma once

#include "util/base.h"

struct source {
    uint64_t peer;    /* the network that the connection comes from */
    uint64_t proxied; /* the one that the peer says it passes on, which may be a lie; or 0 */
};

/* Names an IPv4 address, or an IPv6 one's /64, of which one client has all. 0 for other text. */
uint64_t source_network(const char *address);

static inline bool source_equal(struct source a, struct source b)
{
    return a.peer == b.peer && a.proxied == b.proxied;
}
