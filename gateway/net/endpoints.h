/* net/endpoints.h: the one table of what the port serves, by path. */
#pragma once

#include "net/connection.h"
#include "net/site.h"

/* Answers the request whose head has arrived, or sets the connection's `request`. */
void endpoints_on_request(struct site *site, struct connection *connection);

/* Sets the connection's `websocket`, or else answers the upgrade with a refusal. */
void endpoints_on_upgrade(struct site *site, struct connection *connection);
