#include "access/links.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/clock.h"

/* Nothing announces a step of the wall clock, so it is looked at this often. */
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

static uint64_t time_until(uint64_t then_us, uint64_t now_us)
{
    return then_us - MIN(then_us, now_us);
}

struct link *links_add(struct links *self, const struct link_terms *terms, const char *key)
{
    struct link *link = must_calloc(1, sizeof *link);
    link->terms = *terms;
    link->terms.label = terms->label ? must_have(strdup(terms->label)) : NULL;
    link->terms.recording = terms->recording ? must_have(strdup(terms->recording)) : NULL;
    link->terms.allows_files &= terms->role == ROLE_CONTROL;
    secret_generate(link->id, LINK_ID_LENGTH);
    if (key)
        snprintf(link->key, sizeof link->key, "%s", key);
    else
        secret_generate(link->key, SECRET_LENGTH);
    link->digest = digest_of(link->key);
    link->is_fixed = key && *key;

    TAILQ_INSERT_TAIL(&self->all, link, entry);
    self->count++;
    if (terms->expires_us) {
        link->expires_uptime_us =
            clock_uptime_us() + time_until(terms->expires_us, clock_wall_us());
        timer_start(&self->expiry, 0);
    }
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
    free((char *)link->terms.recording);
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

/* UINT64_MAX for a link that never expires. */
static uint64_t time_left_us(const struct link *self, bool heeds_wall_clock)
{
    if (!self->terms.expires_us)
        return UINT64_MAX;
    uint64_t left_us = time_until(self->expires_uptime_us, clock_uptime_us());
    return heeds_wall_clock ? MIN(left_us, time_until(self->terms.expires_us, clock_wall_us()))
                            : left_us;
}

bool link_is_open(const struct link *self)
{
    return !self->spent && time_left_us(self, true) > 0;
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

struct link *links_find_expired(struct links *self, const struct link *spared)
{
    uint64_t soonest_us = UINT64_MAX;
    struct link *link;
    TAILQ_FOREACH (link, &self->all, entry) {
        uint64_t left_us = time_left_us(link, link != spared);
        if (left_us == 0)
            return link;
        soonest_us = MIN(soonest_us, left_us);
    }
    if (soonest_us != UINT64_MAX)
        timer_start(&self->expiry, MIN(soonest_us, MAX_EXPIRY_WAIT_US));
    return NULL;
}
