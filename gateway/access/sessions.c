#include "access/sessions.h"

#include <stdlib.h>
#include <string.h>

#include "util/clock.h"

#define TICKET_LIFETIME_US (30 * SECOND_US) /* it appears in a URL, and so in a proxy's log */
#define RESUME_WINDOW_US (600 * SECOND_US)  /* time to fetch a code from another app */

void sessions_init(struct sessions *self, struct loop *loop, struct links *links)
{
    *self = (struct sessions){.loop = loop, .links = links};
    TAILQ_INIT(&self->all);
}

unsigned sessions_new_person(struct sessions *self)
{
    return ++self->last_person;
}

static void forget(void *context)
{
    session_end(context, CLOSE_POLICY, "the page's channel stayed away");
}

/*
 * Whether a link is single-use. The sessions of such links are exempt from SESSIONS_MAX: their
 * pages have no key to fall back on, and there can only be as many as there are links.
 */
static bool is_single_use(const struct link *link)
{
    return link && link->terms.single_use;
}

static bool make_room(struct sessions *self)
{
    if (self->count < SESSIONS_MAX)
        return true;
    struct session *oldest = NULL;
    struct session *session;
    TAILQ_FOREACH (session, &self->all, entry)
        if (!session->channel && !is_single_use(session->link) &&
            (!oldest || session->forget.deadline_us < oldest->forget.deadline_us))
            oldest = session;
    if (oldest)
        forget(oldest);
    return oldest != NULL;
}

/* Takes the browser's secret from the start of a token, or makes one up if it has none. */
static void read_browser(const char *token, char secret[static SECRET_LENGTH + 1])
{
    if (token && strspn(token, SECRET_ALPHABET) >= SECRET_LENGTH)
        *(char *)mempcpy(secret, token, SECRET_LENGTH) = '\0';
    else
        secret_generate(secret, SECRET_LENGTH);
}

struct session *sessions_add(struct sessions *self, struct link *link, const char *shown_token)
{
    if (!is_single_use(link) && !make_room(self))
        return NULL;
    struct session *session = must_calloc(1, sizeof *session);
    *session = (struct session){.owner = self, .link = link, .person = sessions_new_person(self)};
    links_hold(link);
    read_browser(shown_token, session->resume_token);
    session->browser = digest_of(session->resume_token);
    secret_generate(session->resume_token + SECRET_LENGTH, SECRET_LENGTH);
    session->resume_digest = digest_of(session->resume_token);
    if (link && link->terms.allows_files) {
        secret_generate(session->files_token, SECRET_LENGTH);
        session->files_digest = digest_of(session->files_token);
    }
    timer_init(&session->forget, self->loop, forget, session);
    TAILQ_INSERT_TAIL(&self->all, session, entry);
    self->count++;
    return session;
}

struct session *sessions_find_resume_token(const struct sessions *self, const char *token)
{
    struct digest digest = digest_of(token);
    struct session *session;
    TAILQ_FOREACH (session, &self->all, entry)
        if (digest_equal(&session->resume_digest, &digest))
            break;
    return session;
}

struct session *sessions_find_files_token(const struct sessions *self, const char *token)
{
    struct digest digest = digest_of(token);
    struct session *session;
    TAILQ_FOREACH (session, &self->all, entry)
        if (session->files_token[0] && digest_equal(&session->files_digest, &digest))
            break;
    return session;
}

struct session *sessions_find_spent_key(const struct sessions *self, const char *key,
                                        const char *token)
{
    char secret[SECRET_LENGTH + 1];
    read_browser(token, secret);
    struct digest browser = digest_of(secret);
    struct digest link = digest_of(key);
    struct session *session;
    TAILQ_FOREACH (session, &self->all, entry)
        if (is_single_use(session->link) && digest_equal(&session->link->digest, &link) &&
            digest_equal(&session->browser, &browser))
            break;
    return session;
}

struct session *sessions_redeem_ticket(const struct sessions *self, const char *ticket)
{
    struct digest digest = digest_of(ticket);
    uint64_t now_us = clock_now_us();
    struct session *session;
    TAILQ_FOREACH (session, &self->all, entry) {
        if (now_us < session->ticket_deadline_us &&
            digest_equal(&session->ticket_digest, &digest)) {
            session->ticket_deadline_us = 0;
            break;
        }
    }
    return session;
}

struct person session_person(const struct session *self)
{
    return (struct person){self->person, self->link, &self->browser};
}

static void session_disconnect(struct session *self, enum close_code code, const char *reason)
{
    if (self->viewer)
        self->viewer->on_dismissed(self->viewer, code, reason);
    if (self->channel) {
        self->channel->on_dismissed(self->channel, code, reason);
        session_detach(self);
    }
    self->ticket_deadline_us = 0;
}

void session_attach(struct session *self, struct session_socket *channel,
                    char ticket[static SECRET_LENGTH + 1])
{
    session_disconnect(self, CLOSE_REPLACED, "resumed on another connection");
    timer_stop(&self->forget);
    self->channel = channel;
    self->is_hidden = false;
    self->connection++;
    secret_generate(ticket, SECRET_LENGTH);
    self->ticket_digest = digest_of(ticket);
    self->ticket_deadline_us = clock_now_us() + TICKET_LIFETIME_US;
}

void session_detach(struct session *self)
{
    self->channel = NULL;
    timer_start(&self->forget, RESUME_WINDOW_US);
}

void session_end(struct session *self, enum close_code code, const char *reason)
{
    session_disconnect(self, code, reason);
    timer_stop(&self->forget);
    TAILQ_REMOVE(&self->owner->all, self, entry);
    self->owner->count--;
    links_release(self->owner->links, self->link);
    free(self);
}

void sessions_disconnect_all(struct sessions *self, enum close_code code, const char *reason)
{
    struct session *session;
    TAILQ_FOREACH (session, &self->all, entry)
        session_disconnect(session, code, reason);
}

void sessions_end_of_link(struct sessions *self, const struct link *link, enum close_code code,
                          const char *reason)
{
    for (struct session *session = TAILQ_FIRST(&self->all), *next; session; session = next) {
        next = TAILQ_NEXT(session, entry);
        if (session->link == link)
            session_end(session, code, reason);
    }
}
