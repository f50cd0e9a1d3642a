/* net/pages.h: answers for the viewer's page, its files and /healthz. */
#pragma once

#include "net/connection.h"

/* Always writes a response. */
void pages_answer(struct connection *connection, const char *path);
