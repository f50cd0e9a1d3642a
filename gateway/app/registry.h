/*
 * app/registry.h: how the commands find the gateway of a display, and its token.
 *
 * The gateway keeps a record in a folder that only its user can enter, and holds a lock on it. A
 * record without the lock was left by a crash, and whoever has that port now is not to get a token.
 */
#pragma once

#include <limits.h>

#include "net/tls.h"
#include "util/url.h"

struct registry_record {
    char url[ENDPOINT_TEXT_SIZE + sizeof "https://"];
    char fingerprint[TLS_FINGERPRINT_SIZE]; /* "" without TLS */
    char token_path[PATH_MAX];              /* "" if the token came from the environment */
};

/* A gateway's hold on its record. All zero is not registered. */
struct registry {
    char path[PATH_MAX]; /* of the record */
    char own_token_path[PATH_MAX];
    int fd;
};

bool registry_open(struct registry *self, const char *display, struct error *error);

/* Writes a token that we generated beside the record, at `own_token_path`. */
bool registry_keep_token(struct registry *self, const char *token, struct error *error);
bool registry_write(struct registry *self, const struct registry_record *record,
                    struct error *error);

/* Removes the record and the token's file, unless another gateway has replaced the record. */
void registry_close(struct registry *self);

bool registry_find(const char *display, struct registry_record *record, struct error *error);
