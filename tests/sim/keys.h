/* The keys that have been handed to people, and what the oracle knows of each. */
#pragma once

#include "access/signed_key.h"
#include "timeline.h"

enum {
    MAX_KEYS = 256
};

struct key {
    enum {
        KEY_FIXED, /* from a flag */
        KEY_MADE,  /* by POST /links */
        KEY_SIGNED,
    } kind;
    enum {
        KEY_GOOD,
        KEY_DEAD,
        KEY_DOUBTFUL, /* its revocation met a crash before it was answered */
    } state;
    bool is_revocation_answered;
    char text[400];
    char id[LINK_MAX_ID + 1];
    enum role role;
    bool is_single_use;
    uint32_t window;

    /* When it expires on the timeline, or 0; and the range of that by the sandbox's wall clock. */
    uint64_t ends_us;
    int64_t earliest_end_us;
    int64_t latest_end_us;
    int64_t wall_lead_us; /* of the clock by which the expiry was set */
};

/* The first two are the fixed keys, by role. */
struct keys {
    struct key all[MAX_KEYS];
    int count;
};

extern const struct signer the_signer;

void keys_init(struct keys *self);

/* Adds a key that has its kind, its terms and `ends_us`. A signed one is given its id and text. */
void keys_add(struct keys *self, struct key key);

/* A fixed key, or one of the newest. */
struct key *keys_choose(struct keys *self);

void keys_on_clock_step(struct keys *self);
void keys_on_stream_end(struct keys *self);
void keys_on_crash(struct keys *self);

/* Whether the gateway is allowed to hold that the key has expired, and whether it has to. */
bool key_may_have_expired(const struct key *self);
bool key_has_expired(const struct key *self);
