/*
 * access/turn_note.h: a held turn as JSON, which is left with the display so that a crash fails
 * closed.
 *
 * Every program on the display can read it and write it. So it holds no key, and it lets nobody in:
 * it only says who, having come in by themselves, may carry the turn on.
 */
#pragma once

#include "access/person.h"
#include "access/requests.h"

enum {
    DIGEST_TEXT_SIZE = 2 * sizeof(struct digest) + 1
};

/* How a driver is known again. */
struct driver_identity {
    char link[DIGEST_TEXT_SIZE];    /* "" for a link that ends with the gateway */
    char browser[DIGEST_TEXT_SIZE]; /* "" for a viewer that has no session */
};

struct turn_note {
    bool is_private;
    bool keeps_curtain;
    bool has_driver; /* false while the curtain is kept */
    struct driver_identity driver;

    char request_id[REQUEST_ID_LENGTH + 1]; /* "" if no request is active */
    char request_reason[REQUEST_MAX_REASON + 1];
    bool request_is_private;
};

struct driver_identity driver_identity_of(struct person person);
bool driver_identity_matches(const struct driver_identity *known,
                             const struct driver_identity *shown);

/* Writes the note as text, which the caller frees. */
char *turn_note_format(const struct turn_note *self);

/* Reads a note. Text that cannot be understood is taken for a private turn that nobody can carry
 * on. */
struct turn_note turn_note_parse(const char *text);
