/* util/url.h: HOST:PORT, and the http URLs that flags and headers carry. */
#pragma once

#include "util/buffer.h"
#include "util/error.h"

enum {
    ENDPOINT_NO_PORT = -1
};

struct endpoint {
    char host[256]; /* in lower case; an IPv6 address has no brackets */
    int port;
};

/* Parses the first `length` bytes as HOST, HOST:PORT, [IPV6] or [IPV6]:PORT. HOST may be empty. */
bool endpoint_parse(struct endpoint *self, const char *text, size_t length, struct error *error);

enum {
    ENDPOINT_TEXT_SIZE = sizeof(((struct endpoint *)0)->host) + sizeof "[]:65535"
};
void endpoint_format(const struct endpoint *self, char text[static ENDPOINT_TEXT_SIZE]);

/* Whether the host is a loopback one, by its name or its address. Nothing is looked up. */
bool endpoint_is_loopback(const struct endpoint *self);

/* Whether other machines can reach a port that is opened there. With no host, none is opened. */
static inline bool endpoint_is_exposed(const struct endpoint *self)
{
    return self->host[0] && !endpoint_is_loopback(self);
}

struct url {
    bool secure;
    struct endpoint endpoint; /* with the scheme's port if it names none */
    const char *path;         /* the rest of the text that was parsed; may be empty */
};

/* Parses an http or https URL that has no user name, query or fragment. */
bool url_parse(struct url *self, const char *text, struct error *error);

/* Parses a URL as url_parse does, but lets the path go on with a query. */
bool url_parse_with_query(struct url *self, const char *text, struct error *error);

bool url_same_origin(const struct url *a, const struct url *b);
void url_put_origin(struct buffer *out, const struct url *url);

/* Writes the whole URL, ending in a slash. */
void url_put_folder(struct buffer *out, const struct url *url);

static inline int url_default_port(const struct url *self)
{
    return self->secure ? 443 : 80;
}

/* Writes `text` with everything escaped that could mean something in a URL. */
void url_put_escaped(struct buffer *out, const char *text);
