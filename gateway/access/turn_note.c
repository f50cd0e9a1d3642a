#include "access/turn_note.h"

#include <jansson.h>
#include <string.h>

enum {
    VERSION = 1
};

static void format_digest(const struct digest *digest, char text[static DIGEST_TEXT_SIZE])
{
    struct buffer hex = {0};
    digest_put_hex(&hex, digest);
    snprintf(text, DIGEST_TEXT_SIZE, "%s", buffer_text(&hex));
    buffer_destroy(&hex);
}

struct driver_identity driver_identity_of(struct person person)
{
    const struct link *link = person.link;
    struct driver_identity self = {0};
    if (!link)
        snprintf(self.link, sizeof self.link, "none");
    else if (link_is_signed(link))
        format_digest(&link->digest, self.link);
    else if (link->is_fixed) /* a person chose that key, so it might be guessed from its digest */
        snprintf(self.link, sizeof self.link, "fixed %s", role_name(link->terms.role));
    if (person.browser)
        format_digest(person.browser, self.browser);
    return self;
}

bool driver_identity_matches(const struct driver_identity *known,
                             const struct driver_identity *shown)
{
    return known->link[0] && strcmp(known->link, shown->link) == 0 &&
           strcmp(known->browser, shown->browser) == 0;
}

char *turn_note_format(const struct turn_note *self)
{
    json_t *content = json_pack("{si sb sb sb s{ss ss} s{ss ss sb}}", "version", VERSION, "private",
                                self->is_private, "keep_curtain", self->keeps_curtain, "has_driver",
                                self->has_driver, "driver", "link", self->driver.link, "browser",
                                self->driver.browser, "request", "id", self->request_id, "reason",
                                self->request_reason, "private", self->request_is_private);
    char *text = must_have(json_dumps(content, JSON_COMPACT | JSON_ENSURE_ASCII));
    json_decref(content);
    return text;
}

/* Copies a string of the object, unless it is missing or too long. */
static void take_text(const json_t *object, const char *name, char *text, size_t size)
{
    const json_t *value = json_object_get(object, name);
    if (json_is_string(value) && json_string_length(value) < size)
        snprintf(text, size, "%s", json_string_value(value));
}

struct turn_note turn_note_parse(const char *text)
{
    json_t *parsed = json_loads(text, 0, NULL);
    const json_t *content =
        json_integer_value(json_object_get(parsed, "version")) == VERSION ? parsed : NULL;
    const json_t *driver = json_object_get(content, "driver");
    const json_t *request = json_object_get(content, "request");
    struct turn_note self = {
        .has_driver = !json_is_false(json_object_get(content, "has_driver")),
        .request_is_private = !json_is_false(json_object_get(request, "private")),
    };
    self.is_private = !self.has_driver || !json_is_false(json_object_get(content, "private"));
    self.keeps_curtain = !self.has_driver || json_is_true(json_object_get(content, "keep_curtain"));
    take_text(driver, "link", self.driver.link, sizeof self.driver.link);
    take_text(driver, "browser", self.driver.browser, sizeof self.driver.browser);
    take_text(request, "id", self.request_id, sizeof self.request_id);
    take_text(request, "reason", self.request_reason, sizeof self.request_reason);
    if (!self.has_driver || self.request_id[strspn(self.request_id, SECRET_ALPHABET)])
        self.request_id[0] = '\0';
    json_decref(parsed);
    return self;
}
