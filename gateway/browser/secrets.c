#include "browser/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define HIDDEN "(hidden)"

enum {
    MIN_LENGTH = 4, /* as in script/redact.ts */
    MAX_LENGTH = 4096,
    MIN_CARD_DIGITS = 13,
    MAX_CARD_DIGITS = 19,
};

struct site {
    char name[SITE_SIZE];
};

/* The last two labels of an origin's host, or all of an address. */
static struct site site_of(const char *origin)
{
    const char *host = strstr(origin, "://") ? strstr(origin, "://") + strlen("://") : origin;
    const char *end = host + strcspn(host, *host == '[' ? "]" : ":");
    const char *start = end;
    for (int dots = 0; start > host && (dots += start[-1] == '.') < 2;)
        start--;
    if (host + strspn(host, "0123456789.") == end)
        start = host;
    struct site site;
    snprintf(site.name, sizeof site.name, "%.*s", (int)(end - start), start);
    return site;
}

static void forget(struct secrets *self, size_t index)
{
    explicit_bzero(self->all[index].value, strlen(self->all[index].value));
    free(self->all[index].value);
    self->count--;
    memmove(&self->all[index], &self->all[index + 1], (self->count - index) * sizeof *self->all);
}

void secrets_destroy(struct secrets *self)
{
    while (self->count > 0)
        forget(self, self->count - 1);
    json_decref(self->private_sites);
}

/*
 * A page can make up secrets of its own, and is not to push out those of other sites, or those that
 * a person has typed.
 */
static size_t find_surplus(const struct secrets *self)
{
    size_t found = 0;
    size_t most = 0;
    for (size_t i = 0; i < self->count; i++) {
        size_t count = 0;
        for (size_t j = i; j < self->count; j++)
            count += self->all[i].is_private == self->all[j].is_private &&
                     strcmp(self->all[i].site, self->all[j].site) == 0;
        if (count > most) {
            most = count;
            found = i;
        }
    }
    return found;
}

void secrets_add(struct secrets *self, const char *origin, unsigned source, const char *value,
                 const char *replaces, bool is_private)
{
    struct site site = site_of(origin);
    unsigned first_source = source;
    for (size_t i = self->count; i-- > 0;) {
        const struct secret *old = &self->all[i];
        bool is_same = strcmp(old->value, value) == 0;
        bool is_replaced = old->source == source && strcmp(old->value, replaces) == 0;
        if (strcmp(old->site, site.name) != 0 || (!is_same && !is_replaced))
            continue;
        is_private |= old->is_private;
        first_source = is_same ? old->source : first_source;
        forget(self, i);
    }
    if (strlen(value) < MIN_LENGTH)
        return;
    if (self->count == SECRETS_MAX)
        forget(self, find_surplus(self));
    struct secret *secret = &self->all[self->count++];
    *secret = (struct secret){.value = must_have(strndup(value, MAX_LENGTH)),
                              .is_private = is_private,
                              .source = first_source};
    memcpy(secret->site, site.name, sizeof secret->site);
}

void secrets_visit(struct secrets *self, const char *origin)
{
    if (!self->private_sites)
        self->private_sites = json_object();
    if (json_object_size(self->private_sites) < SECRETS_MAX_SITES)
        json_object_set_new(self->private_sites, site_of(origin).name, json_true());
}

json_t *secrets_for(const struct secrets *self, const char *origin)
{
    struct site site = site_of(origin);
    bool was_visited = json_object_get(self->private_sites, site.name) != NULL;
    json_t *list = json_array();
    for (const struct secret *secret = self->all; secret < self->all + self->count; secret++)
        if (strcmp(secret->site, site.name) == 0 || (secret->is_private && was_visited))
            json_array_append_new(list, json_string(secret->value));
    return list;
}

/* The length of the longest secret that the text starts with, or 0. */
static size_t match_secret(const struct secrets *self, const char *text)
{
    size_t longest = 0;
    for (const struct secret *secret = self->all; secret < self->all + self->count; secret++)
        if (strncasecmp(text, secret->value, strlen(secret->value)) == 0)
            longest = MAX(longest, strlen(secret->value));
    return longest;
}

/* The length of the longest number at the text's start that passes a card's Luhn check, or 0. */
static size_t match_card_number(const char *text)
{
    int sums[2] = {0, 0}; /* for an even and for an odd count of digits */
    size_t longest = 0;
    const char *next = text;
    if (*text < '2' || *text > '6')
        return 0;
    for (int count = 1; count <= MAX_CARD_DIGITS && isdigit((unsigned char)*next); count++) {
        int digit = *next++ - '0';
        sums[count % 2] += digit;
        sums[1 - count % 2] += 2 * digit % 10 + (digit > 4);
        if (count >= MIN_CARD_DIGITS && sums[count % 2] % 10 == 0 && !isdigit((unsigned char)*next))
            longest = (size_t)(next - text);
        next += *next == ' ' || *next == '-';
    }
    return longest;
}

static struct buffer redact(const struct secrets *self, const char *text, size_t limit)
{
    struct buffer redacted = {0};
    const char *first = text;
    const char *end = text + strlen(text);
    while (text < end && redacted.length < limit) {
        const char *start = text;
        size_t secret = match_secret(self, text);
        size_t card =
            text > first && isdigit((unsigned char)text[-1]) ? 0 : match_card_number(text);
        text += MAX(secret, card);
        if (text > start) {
            buffer_printf(&redacted, HIDDEN);
            continue;
        }
        text_take_character(&text, end);
        buffer_put(&redacted, start, (size_t)(text - start));
    }
    buffer_printf(&redacted, "%s", text < end ? "…" : "");
    return redacted;
}

void secrets_put_quoted(const struct secrets *self, struct buffer *out, const char *text,
                        size_t limit)
{
    struct buffer redacted = redact(self, text, limit);
    text_put_escaped(out, buffer_text(&redacted), TEXT_QUOTED);
    buffer_destroy(&redacted);
}

/* A page with no title has its URL for one, in whose query a secret has spellings of all kinds. */
struct buffer secrets_redact_title(const struct secrets *self, const char *title)
{
    size_t length = strcspn(title, "?# ");
    bool has_query =
        self->count > 0 && title[length] && title[length] != ' ' && memchr(title, '/', length);
    struct buffer shown = {0};
    buffer_printf(&shown, "%.*s%s", (int)(has_query ? length + 1 : strlen(title)), title,
                  has_query ? HIDDEN : "");
    struct buffer redacted = redact(self, buffer_text(&shown), SIZE_MAX);
    buffer_destroy(&shown);
    return redacted;
}
