#include "stream/links.h"

#include <stdio.h>
#include <stdlib.h>

const char *role_name(enum role role)
{
    return role == ROLE_CONTROL ? "control" : "view";
}

void links_init(struct links *self)
{
    TAILQ_INIT(&self->all);
}

void links_destroy(struct links *self)
{
    for (struct link *link = TAILQ_FIRST(&self->all), *next; link; link = next) {
        next = TAILQ_NEXT(link, entry);
        free(link);
    }
}

struct link *links_add(struct links *self, enum role role, const char *key)
{
    struct link *link = must_calloc(1, sizeof *link);
    link->role = role;
    if (key)
        snprintf(link->key, sizeof link->key, "%s", key);
    else
        secret_generate(link->key, SECRET_LENGTH);
    link->digest = digest_of(link->key);
    TAILQ_INSERT_TAIL(&self->all, link, entry);
    return link;
}

struct link *links_find(const struct links *self, const char *key)
{
    struct digest digest = digest_of(key);
    struct link *found = NULL;
    struct link *link;
    TAILQ_FOREACH (link, &self->all, entry)
        if (digest_equal(&link->digest, &digest))
            found = link;
    return found;
}
