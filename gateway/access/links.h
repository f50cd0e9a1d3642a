/* access/links.h: the keys that open the stream. A key carries its role; nothing else does. */
#pragma once

#include "access/secret.h"
#include "util/loop.h"

enum {
    LINKS_MAX = 4096,
    LINK_ID_LENGTH = 12, /* of one that we make */
    LINK_MAX_ID = 64,
    LINK_MAX_LABEL = 200, /* bytes */
};

enum role {
    ROLE_VIEW,
    ROLE_CONTROL,
};

const char *role_name(enum role role);

/* Parses "view" or "control". False for any other text, and for NULL. */
bool role_parse(const char *text, enum role *role);

struct link_terms {
    enum role role;
    const char *label;   /* may be NULL */
    uint64_t expires_us; /* by the wall clock; 0 for never */
    bool single_use;
    uint32_t window;       /* the only target that it shows; 0 for any */
    bool allows_files;     /* while its holder drives */
    const char *recording; /* the only thing that it opens; NULL for a link to the stream */
};

struct link {
    char id[LINK_MAX_ID + 1];
    char key[SECRET_MAX_LENGTH + 1]; /* "" for a signed one, of which only the digest is kept */
    struct digest digest;
    struct link_terms terms;
    uint64_t expires_uptime_us; /* the same moment as it seemed at first, by clock_uptime_us */
    bool is_fixed;  /* its key is from a file, and so comes again with the next stream */
    bool spent;     /* single-use, and used */
    unsigned users; /* viewers and sessions; a spent link goes with the last */
    TAILQ_ENTRY(link) entry;
};

/* A list of links. These functions tell nobody; those of access/access.h do. */
struct links {
    TAILQ_HEAD(, link) all;
    size_t count;
    struct link *standing[2]; /* by role; NULL if revoked */
    struct timer expiry;
};

/* Sets up an empty list. `on_expiry` is to end every link that links_find_expired gives. */
void links_init(struct links *self, struct loop *loop, loop_callback *on_expiry, void *context);

/* Adds a link with this key, or with a new one for NULL. Copies the texts. */
struct link *links_add(struct links *self, const struct link_terms *terms, const char *key);

/* Adds a link for a signed key that was just shown, and removes signed links that nobody uses. */
struct link *links_add_signed(struct links *self, const struct link_terms *terms, const char *id,
                              const char *key);
void links_remove(struct links *self, struct link *link);

/* These count a user of the link in, which spends a single-use one, and out. Both take NULL. */
void links_hold(struct link *link);
void links_release(struct links *self, struct link *link);

/* The link that the key opens now, or NULL. */
struct link *links_find_key(const struct links *self, const char *key);
struct link *links_find_id(const struct links *self, const char *id);

/*
 * A link that has expired. If there is none, it sets the timer for the next and gives NULL.
 *
 * A link expires by the wall clock or by the uptime, whichever is first: setting the clock back
 * must not prolong it, and a sandbox that is restored from a snapshot learns how long it was away
 * only by a step of the wall clock. `spared`, which may be NULL, expires by the uptime alone.
 */
struct link *links_find_expired(struct links *self, const struct link *spared);

static inline bool link_is_signed(const struct link *self)
{
    return !self->key[0];
}

/* Whether someone new may come in with the link. */
bool link_is_open(const struct link *self);
