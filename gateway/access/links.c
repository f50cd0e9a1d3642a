#include "access/links.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/clock.h"

/* Timers stand still while a sandbox is paused, so the wall clock is looked at this often. */
#define MAX_EXPIRY_WAIT_US (5 * SECOND_US)

const char *role_name(enum role role)
{
    return role == ROLE_CONTROL ? "control" : "view";
}

bool role_parse(const char *text, enum role *role)
{
    *role = text && strcmp(text, role_name(ROLE_CONTROL)) == 0 ? ROLE_CONTROL : ROLE_VIEW;
    return text && strcmp(text, role_name(*role)) == 0;
}

void links_init(struct links *self, struct loop *loop, loop_callback *on_expiry, void *context)
{
    *self = (struct links){0};
    TAILQ_INIT(&self->all);
    timer_init(&self->expiry, loop, on_expiry, context);
}

struct link *links_add(struct links *self, const struct link_terms *terms, const char *key)
{
    struct link *link = must_calloc(1, sizeof *link);
    link->terms = *terms;
    link->terms.label = terms->label ? must_have(strdup(terms->label)) : NULL;
    secret_generate(link->id, LINK_ID_LENGTH);
    if (key)
        snprintf(link->key, sizeof link->key, "%s", key);
    else
        secret_generate(link->key, SECRET_LENGTH);
    link->digest = digest_of(link->key);

    TAILQ_INSERT_TAIL(&self->all, link, entry);
    self->count++;
    if (terms->expires_us)
        timer_start(&self->expiry, 0);
    return link;
}

struct link *links_add_signed(struct links *self, const struct link_terms *terms, const char *id,
                              const char *key)
{
    for (struct link *link = TAILQ_FIRST(&self->all), *next; link; link = next) {
        next = TAILQ_NEXT(link, entry);
        if (link_is_signed(link) && link->users == 0)
            links_remove(self, link);
    }
    struct link *link = links_add(self, terms, "");
    snprintf(link->id, sizeof link->id, "%s", id);
    link->digest = digest_of(key);
    return link;
}

void links_remove(struct links *self, struct link *link)
{
    assert(link->users == 0);
    for (size_t role = 0; role < ARRAY_LENGTH(self->standing); role++)
        if (self->standing[role] == link)
            self->standing[role] = NULL;
    TAILQ_REMOVE(&self->all, link, entry);
    if (--self->count == 0)
        timer_stop(&self->expiry);
    free((char *)link->terms.label);
    free(link);
}

void links_hold(struct link *link)
{
    if (!link)
        return;
    link->users++;
    link->spent |= link->terms.single_use;
}

void links_release(struct links *self, struct link *link)
{
    if (link && --link->users == 0 && link->spent)
        links_remove(self, link);
}

static bool has_expired(const struct link *self, uint64_t wall_us)
{
    return self->terms.expires_us && self->terms.expires_us <= wall_us;
}

bool link_is_open(const struct link *self)
{
    return !self->spent && !has_expired(self, clock_wall_us());
}

struct link *links_find_key(const struct links *self, const char *key)
{
    struct digest digest = digest_of(key);
    struct link *found = NULL;
    struct link *link;
    TAILQ_FOREACH (link, &self->all, entry)
        if (digest_equal(&link->digest, &digest))
            found = link;
    return found && link_is_open(found) ? found : NULL;
}

struct link *links_find_id(const struct links *self, const char *id)
{
    struct link *link;
    TAILQ_FOREACH (link, &self->all, entry)
        if (strcmp(link->id, id) == 0)
            break;
    return link;
}

struct link *links_find_expired(struct links *self)
{
    uint64_t wall_us = clock_wall_us();
    uint64_t next_us = UINT64_MAX;
    struct link *link;
    TAILQ_FOREACH (link, &self->all, entry) {
        if (has_expired(link, wall_us))
            return link;
        if (link->terms.expires_us)
            next_us = MIN(next_us, link->terms.expires_us);
    }
    if (next_us != UINT64_MAX)
        timer_start(&self->expiry, MIN(next_us - wall_us, MAX_EXPIRY_WAIT_US));
    return NULL;
}
