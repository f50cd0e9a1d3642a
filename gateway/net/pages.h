/* net/pages.h: the endpoints that need no key. Each of them always writes a response. */
#pragma once

#include "net/connection.h"
#include "net/site.h"

/* Writes the viewer's page or one of its files, or 404. */
void pages_write_asset(struct site *site, struct connection *connection, const char *path);

/* Writes whether the display is open. */
void pages_write_health(struct site *site, struct connection *connection, const char *path);

/* Writes the permitted origins, against which a framed page holds its parent's messages. */
void pages_write_origins(struct site *site, struct connection *connection, const char *path);
