/*
 * browser/secrets.h: what was typed into secret fields, so that it can be redacted in later pages.
 *
 * It stays in memory. A secret goes back only to the site that it was typed into and to those that
 * the same private turn went through, since any other page could test guesses against it.
 */
#pragma once

#include <jansson.h>

#include "util/buffer.h"

enum {
    SECRETS_MAX = 256, /* beyond these, the oldest of the site that has the most is forgotten */
    SECRETS_MAX_SITES = 256,
    SITE_SIZE = 256,
};

struct secret {
    char *value;
    char site[SITE_SIZE];
    bool is_private; /* it was typed during a private turn */
    unsigned source; /* the serial of the document that first told of it */
};

/* All zero is empty. */
struct secrets {
    struct secret all[SECRETS_MAX];
    size_t count;
    json_t *private_sites; /* an object, whose keys are the sites of private turns; or NULL */
};

void secrets_destroy(struct secrets *self);

/* Notes a secret. It takes the place of `replaces`, if that came first from the same source. */
void secrets_add(struct secrets *self, const char *origin, unsigned source, const char *value,
                 const char *replaces, bool is_private);

/* Notes that a private turn has come to an origin. */
void secrets_visit(struct secrets *self, const char *origin);

/* The list of secrets that a document of this origin is to redact. */
json_t *secrets_for(const struct secrets *self, const char *origin);

/* Writes text that no document can redact, such as a dialog's, as a quoted string on one line. */
void secrets_put_quoted(const struct secrets *self, struct buffer *out, const char *text,
                        size_t limit);

/* Redacts the title of one of the browser's windows. */
struct buffer secrets_redact_title(const struct secrets *self, const char *title);
