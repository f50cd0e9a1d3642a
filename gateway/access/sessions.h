/*
 * access/sessions.h: one open page of ours, across its reconnections.
 *
 * The page shows its key once, in a message and so in no URL. For that it gets a ticket, good for
 * one RFB connection, and a resume token, which stands for the key from then on. That is what lets
 * it come back after a network drop even though a single-use key is spent.
 *
 * The token's first half is a secret of the page's browser, which the page may choose by showing it
 * in place of a token. So a page that never got its token, or a new tab, is still known again.
 */
#pragma once

#include "access/close_code.h"
#include "access/person.h"

/* Beyond this, the session that has been away longest is forgotten, unless it is single-use. */
enum {
    SESSIONS_MAX = 2048
};

enum {
    RESUME_TOKEN_LENGTH = 2 * SECRET_LENGTH
};

/* One of a page's two connections, as its session knows it. Whoever serves that embeds this. */
struct session_socket {
    /* Closes the connection, for which the session has no more use. */
    void (*on_dismissed)(struct session_socket *self, enum close_code code, const char *reason);
};

struct session {
    struct sessions *owner;
    struct link *link; /* NULL if it came without a key */
    unsigned person;
    bool is_hidden; /* its tab is, and so it takes no frames */
    char resume_token[RESUME_TOKEN_LENGTH + 1];
    struct digest resume_digest;
    struct digest browser;               /* of the token's first half */
    char files_token[SECRET_LENGTH + 1]; /* "" unless its link allows files */
    struct digest files_digest;
    struct digest ticket_digest;
    uint64_t ticket_deadline_us; /* 0 if it has none */

    /* How far the page's input got before a connection ended, so that it can send the rest again.
     */
    unsigned connection; /* counts from 1 */
    struct session_progress {
        unsigned connection; /* 0 if that is not known */
        uint64_t received;   /* bytes of its RFB socket */
    } previous;

    struct session_socket *channel; /* NULL while the page is away */
    struct session_socket *viewer;  /* NULL while it has none */
    struct timer forget;
    TAILQ_ENTRY(session) entry;
};

struct sessions {
    struct loop *loop;
    struct links *links;
    TAILQ_HEAD(, session) all;
    size_t count;
    unsigned last_person;
};

void sessions_init(struct sessions *self, struct loop *loop, struct links *links);

/* A number for a new person. Viewers without a session draw theirs here too. */
unsigned sessions_new_person(struct sessions *self);

/* Starts a session for a page that has shown this link and token, if any. NULL if there is no room.
 */
struct session *sessions_add(struct sessions *self, struct link *link, const char *shown_token);

struct session *sessions_find_resume_token(const struct sessions *self, const char *token);
struct session *sessions_find_files_token(const struct sessions *self, const char *token);

/* Finds the session for which the token's browser has spent this single-use key, or NULL. */
struct session *sessions_find_spent_key(const struct sessions *self, const char *key,
                                        const char *token);

/* Finds the session of a ticket, and uses the ticket up. NULL if it is wrong, used or too old. */
struct session *sessions_redeem_ticket(const struct sessions *self, const char *ticket);

/* Closes the sockets of every session. The pages may resume afterwards. */
void sessions_disconnect_all(struct sessions *self, enum close_code code, const char *reason);

/* Ends the sessions that came in with this link, or with none for NULL. */
void sessions_end_of_link(struct sessions *self, const struct link *link, enum close_code code,
                          const char *reason);

struct person session_person(const struct session *self);

/* Gives the session a new channel, closes the sockets that its page lost, and issues a ticket. */
void session_attach(struct session *self, struct session_socket *channel,
                    char ticket[static SECRET_LENGTH + 1]);

/* Notes that the channel has hung up, and starts the time within which the page may resume. */
void session_detach(struct session *self);

/* Closes the session's sockets and frees it, so that its page cannot resume. */
void session_end(struct session *self, enum close_code code, const char *reason);
