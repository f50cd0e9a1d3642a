/*
 * net/webhook.h: posts each event to the app, in order, from a thread of its own.
 *
 * It has no queue but the events' own ring, so a receiver that is down costs no memory.
 */
#pragma once

#include "access/events.h"
#include "util/url.h"

struct webhook;

/*
 * Makes a webhook that posts the events which come after this call. The URL's path may have a
 * query. The URL and the secret are copied.
 */
struct webhook *webhook_new(struct loop *loop, const struct events *events, const struct url *url,
                            const char *secret, struct error *error);

/* Has the webhook post what is new, soon. Call it whenever an event has been added. */
void webhook_wake(struct webhook *self);

/* Frees the webhook, after running the loop a moment if events have yet to leave. Takes NULL. */
void webhook_free(struct webhook *self);
