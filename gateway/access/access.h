/*
 * access/access.h: the ways in: the API's tokens, and the links and sessions of the running stream.
 *
 * It also keeps the stream's part of the situation: its rules and its window.
 */
#pragma once

#include "access/guesses.h"
#include "access/revocations.h"
#include "access/sessions.h"
#include "access/signed_key.h"
#include "access/turns.h"
#include "util/throttle.h"

/* The secrets and the default rules. The strings outlive the gateway. */
struct access_settings {
    const char *token;
    const char *agent_token;      /* "" for none */
    const char *standing_keys[2]; /* by role; NULL to make one at each start */
    struct stream_rules defaults; /* a stream can add `view_only`, but never lift it */
    struct signer signer;
    const char *revoked_path; /* with a signer or a standing key */
};

struct access_listener {
    /* Closes the viewers of a link that is about to be freed. */
    void (*on_link_end)(void *context, const struct link *link, enum close_code code,
                        const char *reason);
    loop_callback *on_saved; /* the list of revoked links has been written, or has failed to be */
    void *context;
};

struct access {
    struct access_settings settings;
    struct situation *situation;
    struct turns *turns;
    struct events *events;
    struct access_listener listener;

    bool is_open; /* a stream is running */
    struct links links;
    struct links replay_links; /* to recordings. They outlast a stream */
    struct sessions sessions;
    struct revocations revocations;

    /* For access/admission.c. */
    struct throttle wrong_keys;
    struct guesses wrong_passwords;
    uint64_t refused_keys;
};

/* Sets up access with no stream running. Blocks, to read the list of revoked links. */
bool access_init(struct access *self, struct loop *loop, const struct access_settings *settings,
                 struct situation *situation, struct turns *turns, struct events *events,
                 struct access_listener listener, struct error *error);
void access_destroy(struct access *self);

/* Lets viewers in under these rules, and makes the standing links. */
void access_open(struct access *self, struct stream_rules rules);

/* Ends every session and link, and lets no viewer in. Any turn must have been cancelled. */
void access_close(struct access *self, enum close_code code, const char *reason);

/* Notes the streamed window, or 0, and ends a turn whose driver's link is bound to another. */
void access_set_window(struct access *self, uint32_t window);

/* The links of the running stream. */
const struct links *access_links(const struct access *self);

/* The links to recordings. */
const struct links *access_replay_links(const struct access *self);

/* Whether the link to a recording that has this id still holds. */
bool access_has_replay_link(const struct access *self, const char *id);
void access_revoke_replay_links(struct access *self, const char *recording);

/* Makes a link, with a role that the stream's rules allow. NULL if there are LINKS_MAX of its kind.
 */
const struct link *access_add_link(struct access *self, struct link_terms terms);

/* Ends the links whose time is up, and closes whoever came in with them. */
void access_end_expired_links(struct access *self);

/* Soon ends the last driver's link, if only their turn had kept it from expiring. */
void access_on_new_driver(struct access *self);

enum revocation {
    REVOKED,
    REVOKED_ONCE_SAVED, /* it holds at once, and across a restart once the edition is written */
    REVOKED_NOT_LISTED, /* its viewers are closed, but the list is full */
    NOT_A_LINK,
};

/* Ends the link with this id, and closes whoever came in with it. Sets the list's `*edition`. */
enum revocation access_revoke_link(struct access *self, const char *id, uint64_t *edition);

/*
 * Whether an edition of the list of revoked links has been written, or has failed to be. `*failure`
 * is then "" or the cause.
 */
bool access_has_saved(const struct access *self, uint64_t edition, const char **failure);

/* Whose token this is. CALLER_NOBODY for any other text. */
enum caller_kind access_find_token(const struct access *self, const char *token);

/* The person whose page was given this token for moving files; or nobody. */
struct caller access_find_files_token(const struct access *self, const char *token);
