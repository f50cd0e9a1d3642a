/*
 * net/origins.h: which web pages may embed the gateway and connect to it.
 *
 * With keys on, the key is the permission, and any page may present one unless some origins are
 * named. With keys off, nothing else stands between the desktop and a page open in the sandbox's
 * own browser: it can reach localhost directly (a foreign Origin), or by pointing its own name at
 * 127.0.0.1 (a foreign Host).
 */
#pragma once

#include "util/url.h"

enum {
    ORIGINS_MAX = 32
};

struct origins {
    struct url named[ORIGINS_MAX]; /* by --allow-origin */
    size_t named_count;
    bool any;              /* --allow-origin '*' */
    struct url public_url; /* where people reach us */
};

bool origins_add(struct origins *self, const char *text, struct error *error);

struct origins_request {
    const char *origin;           /* the header, or "" */
    const char *host;             /* the header, or "" */
    const struct endpoint *local; /* the address that the connection came in on */
    bool keys_on;
};

bool origins_permit(const struct origins *self, const struct origins_request *request,
                    struct error *error);

/* Writes the value of a content security policy's frame-ancestors. */
void origins_put_ancestors(const struct origins *self, bool keys_on, struct buffer *out);
