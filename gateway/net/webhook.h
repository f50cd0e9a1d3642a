/*
 * net/webhook.h: posts each event to the app, in order, from a thread of its own.
 *
 * It has no queue but the events' own ring, so a receiver that is down costs no memory.
 */
#pragma once

#include "access/events.h"
#include "util/url.h"

struct webhook;

/* Posts the events that come after this call. The URL's path may have a query. It and the secret
 * are copied. */
struct webhook *webhook_new(struct loop *loop, const struct events *events, const struct url *url,
                            const char *secret, struct error *error);

/* An event has been added. */
void webhook_wake(struct webhook *self);

/* Frees it, and first runs the loop for a moment if the last events have yet to leave. Takes NULL.
 */
void webhook_free(struct webhook *self);
