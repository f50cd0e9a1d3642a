/*
 * access/sessions.h: one open page of ours, across its reconnections.
 *
 * The page shows its key once, in a message and so in no URL. For that it gets a ticket, good for
 * one RFB connection, and a resume token, which stands for the key from then on. That is what lets
 * it come back after a network drop even though a single-use key is spent.
 */
#pragma once

#include "access/turns.h"
#include "stream/transport.h"

enum {
    SESSIONS_MAX = 2048
}; /* then the one that has been away longest is forgotten, unless single-use */

/* One of a page's two connections, as its session knows it. Whoever serves that embeds this. */
struct session_socket {
    /* The session has no more use for the connection, which is to close. */
    void (*on_dismissed)(struct session_socket *self, enum close_code code, const char *reason);
};

struct session {
    struct sessions *owner;
    struct link *link; /* NULL if it came without a key */
    unsigned person;
    bool is_hidden; /* its tab is, and so it takes no frames */
    char resume_token[SECRET_LENGTH + 1];
    struct digest resume_digest;
    struct digest ticket_digest;
    uint64_t ticket_deadline_us; /* 0 if it has none */

    struct session_socket *channel; /* NULL while the page is away */
    struct viewer *viewer;          /* NULL while it has none */
    struct timer forget;
    TAILQ_ENTRY(session) entry;
};

struct sessions {
    struct loop *loop;
    struct links *links;
    TAILQ_HEAD(, session) all;
    size_t count;
    unsigned last_person; /* viewers without a session draw their numbers here too */
};

void sessions_init(struct sessions *self, struct loop *loop, struct links *links);

/* NULL if there is no room. */
struct session *sessions_add(struct sessions *self, struct link *link);

struct session *sessions_find_resume_token(const struct sessions *self, const char *token);

/* Uses the ticket up. */
struct session *sessions_redeem_ticket(const struct sessions *self, const char *ticket);

struct person session_person(const struct session *self);

/* Closes whatever sockets it had, which the page has lost, and issues a ticket. */
void session_attach(struct session *self, struct session_socket *channel,
                    char ticket[static SECRET_LENGTH + 1]);

void session_set_hidden(struct session *self, bool is_hidden);

/* The channel has hung up. */
void session_detach(struct session *self);

/* Closes its sockets but leaves it to be resumed. */
void session_disconnect(struct session *self, enum close_code code, const char *reason);

/* Closes its sockets and frees it. */
void session_end(struct session *self, enum close_code code, const char *reason);
