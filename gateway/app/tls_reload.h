/* app/tls_reload.h: reads the certificate's files again, on a thread, since a disk may hang. */
#pragma once

#include "app/registry.h"
#include "net/server.h"

struct tls_reload;

/*
 * Starts the thread, or gives NULL. Each reload replaces the server's certificate, and its
 * fingerprint in the record, unless `registry` is all zero. Both of those are copied.
 */
struct tls_reload *tls_reload_new(struct server *server, const struct registry *registry,
                                  const struct registry_record *record, struct error *error);

/* Does not wait for a reload that is under way. Does nothing to NULL. */
void tls_reload_free(struct tls_reload *self);

/* Reloads soon, and logs the outcome. If the files are bad, the old certificate stays. */
void tls_reload_start(struct tls_reload *self);
