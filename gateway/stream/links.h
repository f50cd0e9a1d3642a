/* stream/links.h: the keys that open the stream. A key carries its role; nothing else does. */
#pragma once

#include <sys/queue.h>

#include "stream/secret.h"

enum role {
    ROLE_VIEW,
    ROLE_CONTROL,
};

const char *role_name(enum role role);

struct link {
    enum role role;
    char key[SECRET_MAX_LENGTH + 1];
    struct digest digest;
    TAILQ_ENTRY(link) entry;
};

struct links {
    TAILQ_HEAD(, link) all;
};

void links_init(struct links *self);
void links_destroy(struct links *self);

/* Makes a key if `key` is NULL. */
struct link *links_add(struct links *self, enum role role, const char *key);

/* NULL for a wrong key. */
struct link *links_find(const struct links *self, const char *key);
