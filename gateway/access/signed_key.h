/* access/signed_key.h: a key that the app's backend makes by itself: a JWT, with HS256 alone. */
#pragma once

#include "access/links.h"
#include "util/clock.h"
#include "util/error.h"

enum {
    SIGNED_KEY_MAX_LENGTH = 2048,
    SIGNING_SECRET_MIN_LENGTH = 32,
};

#define SIGNED_KEY_MAX_LIFE_US (SECOND_US * 24 * 3600)
#define SIGNED_KEY_LEEWAY_US (60 * SECOND_US) /* for a backend whose clock is ahead */

struct signer {
    const char *secret; /* NULL if signed keys are off */
    const char *name;   /* the audience */
};

struct claims {
    char id[LINK_MAX_ID + 1];
    char label[LINK_MAX_LABEL + 1]; /* "" for none */
    enum role role;
    uint64_t expires_us;
    uint32_t window; /* 0 for any */
    bool allows_files;
};

enum signed_key_result {
    SIGNED_KEY_GOOD,
    SIGNED_KEY_FORGED,   /* or no JWT at all. Nothing of it has been parsed */
    SIGNED_KEY_UNUSABLE, /* the signature is right; `error` says what is not */
    SIGNED_KEY_EXPIRED,
};

enum signed_key_result signed_key_read(struct signer signer, const char *key, uint64_t wall_us,
                                       struct claims *claims, struct error *error);
void signed_key_write(struct buffer *out, struct signer signer, const struct claims *claims);

/* Writes a signed JWT of this header and this payload, whatever they hold. */
void signed_key_seal(struct buffer *out, const char *secret, const char *header,
                     const char *payload);

/* Whether the text can be a `jti`, which has to fit in a URL's path as it is. */
bool signed_key_is_id(const char *text);

/* Writes the secret of the sandbox with that name, from which the master cannot be worked out. */
void signed_key_derive_secret(struct buffer *out, const char *master, const char *name);
