#include "access/access.h"

#include <assert.h>
#include <string.h>

#include "util/log.h"

static void end_link(struct access *self, struct link *link, enum close_code code,
                     const char *reason)
{
    if (link->terms.recording) {
        links_remove(&self->replay_links, link);
        return;
    }
    link->spent = link->terms.single_use = false; /* or its last user would free it under us */
    if (turns_driver(self->turns).link == link)
        turns_cancel(self->turns, code == CLOSE_LINK_EXPIRED ? "link_expired" : "link_revoked");
    sessions_end_of_link(&self->sessions, link, code, reason);
    self->listener.on_link_end(self->listener.context, link, code, reason);
    links_remove(&self->links, link);
}

static void announce_end(struct access *self, enum event_type type, const char *id,
                         const char *label)
{
    events_add(self->events, type, FIELDS(text_field("link", id), text_field("label", label)));
}

static void revoke_link(struct access *self, struct link *link)
{
    announce_end(self, EVENT_LINK_REVOKED, link->id, link->terms.label);
    end_link(self, link, CLOSE_LINK_REVOKED, "link revoked");
}

void access_end_expired_links(struct access *self)
{
    /* A step of the wall clock must not end a turn, so the driver's link is spared that. */
    for (struct link *link;
         (link = links_find_expired(&self->links, turns_driver(self->turns).link)) ||
         (link = links_find_expired(&self->replay_links, NULL));) {
        announce_end(self, EVENT_LINK_EXPIRED, link->id, link->terms.label);
        end_link(self, link, CLOSE_LINK_EXPIRED, "link expired");
    }
}

void access_on_new_driver(struct access *self)
{
    if (timer_is_running(&self->links.expiry))
        timer_start(&self->links.expiry, 0);
}

static void on_expiry(void *context)
{
    access_end_expired_links(context);
}

bool access_init(struct access *self, struct loop *loop, const struct access_settings *settings,
                 struct situation *situation, struct turns *turns, struct events *events,
                 struct access_listener listener, struct error *error)
{
    *self = (struct access){
        .settings = *settings,
        .situation = situation,
        .turns = turns,
        .events = events,
        .listener = listener,
        .wrong_keys = {.interval_us = SECOND_US / 2, .burst = 20},
    };
    guesses_init(&self->wrong_passwords);
    situation->stream = settings->defaults;
    links_init(&self->links, loop, on_expiry, self);
    links_init(&self->replay_links, loop, on_expiry, self);
    sessions_init(&self->sessions, loop, &self->links);
    return !settings->revoked_path || revocations_init(&self->revocations, settings->revoked_path,
                                                       settings->signer.secret != NULL, loop,
                                                       listener.on_saved, listener.context, error);
}

void access_destroy(struct access *self)
{
    assert(!self->is_open);
    while (!TAILQ_EMPTY(&self->replay_links.all))
        links_remove(&self->replay_links, TAILQ_FIRST(&self->replay_links.all));
    revocations_destroy(&self->revocations);
}

static struct link *add_link(struct access *self, struct link_terms terms, const char *key)
{
    if (self->situation->stream.view_only)
        terms.role = ROLE_VIEW;
    return links_add(terms.recording ? &self->replay_links : &self->links, &terms, key);
}

/* The fixed key of a role's standing link; or NULL, for a new one, if it has none or that is
 * revoked. */
static const char *find_standing_key(const struct access *self, enum role role)
{
    const char *key = self->settings.standing_keys[role];
    if (!key || !revocations_have_key(&self->revocations, key))
        return key;
    log_warning("the key in --%s-key-file has been revoked, so a new one stands in; put another "
                "key in that file",
                role_name(role));
    return NULL;
}

void access_open(struct access *self, struct stream_rules rules)
{
    assert(!self->is_open);
    rules.view_only |= self->settings.defaults.view_only;
    self->situation->stream = rules;
    self->is_open = self->situation->is_streaming = true;

    /* Where anyone may control, an observer's link would protect nothing. */
    for (int role = ROLE_CONTROL; role >= (rules.require_auth ? ROLE_VIEW : ROLE_CONTROL); role--)
        self->links.standing[role] = add_link(self, (struct link_terms){.role = (enum role)role},
                                              find_standing_key(self, (enum role)role));
}

void access_close(struct access *self, enum close_code code, const char *reason)
{
    self->is_open = self->situation->is_streaming = false;
    sessions_end_of_link(&self->sessions, NULL, code, reason);
    while (!TAILQ_EMPTY(&self->links.all))
        end_link(self, TAILQ_FIRST(&self->links.all), code, reason);
    self->situation->stream = self->settings.defaults;
}

void access_set_window(struct access *self, uint32_t window)
{
    self->situation->window = window;
    struct caller driver = person_as_caller(turns_driver(self->turns));
    if (rights_check(driver, self->situation, RIGHT_SEE_PIXELS) == DENIED_BY_WINDOW)
        turns_cancel(self->turns, "stream_switched");
}

const struct links *access_links(const struct access *self)
{
    return &self->links;
}

const struct links *access_replay_links(const struct access *self)
{
    return &self->replay_links;
}

bool access_has_replay_link(const struct access *self, const char *id)
{
    const struct link *link = links_find_id(&self->replay_links, id);
    return link && link_is_open(link);
}

void access_revoke_replay_links(struct access *self, const char *recording)
{
    for (struct link *link = TAILQ_FIRST(&self->replay_links.all), *next; link; link = next) {
        next = TAILQ_NEXT(link, entry);
        if (strcmp(link->terms.recording, recording) == 0)
            revoke_link(self, link);
    }
}

const struct link *access_add_link(struct access *self, struct link_terms terms)
{
    if ((terms.recording ? self->replay_links : self->links).count >= LINKS_MAX)
        return NULL;
    const struct link *link = add_link(self, terms, NULL);
    events_add(self->events, EVENT_LINK_CREATED,
               FIELDS(text_field("link", link->id), text_field("label", link->terms.label),
                      text_field("role", role_name(link->terms.role))));
    return link;
}

enum caller_kind access_find_token(const struct access *self, const char *token)
{
    struct digest given = digest_of(token);
    struct digest apps = digest_of(self->settings.token);
    struct digest agents = digest_of(self->settings.agent_token);
    if (digest_equal(&given, &apps))
        return CALLER_APP;
    return digest_equal(&given, &agents) && *token ? CALLER_AGENT : CALLER_NOBODY;
}

struct caller access_find_files_token(const struct access *self, const char *token)
{
    const struct session *session = sessions_find_files_token(&self->sessions, token);
    return session ? person_as_file_mover(session_person(session))
                   : (struct caller){.kind = CALLER_NOBODY};
}

static bool is_a_secret(const struct access *self, const char *text)
{
    for (int role = ROLE_VIEW; role <= ROLE_CONTROL; role++)
        if (self->settings.standing_keys[role] &&
            strcmp(self->settings.standing_keys[role], text) == 0)
            return true;
    return links_find_key(&self->links, text) || links_find_key(&self->replay_links, text) ||
           access_find_token(self, text) != CALLER_NOBODY;
}

enum revocation access_revoke_link(struct access *self, const char *id, uint64_t *edition)
{
    struct link *link = links_find_id(&self->links, id);
    link = link ? link : links_find_id(&self->replay_links, id);
    if (link && !link_is_signed(link)) {
        *edition = link->is_fixed ? revocations_add_key(&self->revocations, link->key) : 0;
        revoke_link(self, link);
        return *edition ? REVOKED_ONCE_SAVED : REVOKED;
    }
    /*
     * A signed key may never have been shown here, so any id that could be one's is taken. A secret
     * that is given by mistake must not end up in the list or the log.
     */
    if (!self->settings.signer.secret || !signed_key_is_id(id) || is_a_secret(self, id))
        return NOT_A_LINK;

    *edition = revocations_add(&self->revocations, id);
    if (!link && *edition)
        announce_end(self, EVENT_LINK_REVOKED, id, NULL);
    for (; link; link = links_find_id(&self->links, id))
        revoke_link(self, link);
    return *edition ? REVOKED_ONCE_SAVED : REVOKED_NOT_LISTED;
}

bool access_has_saved(const struct access *self, uint64_t edition, const char **failure)
{
    *failure = self->revocations.failure.text;
    return self->revocations.tried >= edition;
}
