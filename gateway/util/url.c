#include "util/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool parse_port(int *port, const char *text, const char *end)
{
    *port = 0;
    for (const char *c = text; c < end; c++) {
        if (!isdigit((unsigned char)*c) || *port > UINT16_MAX)
            return false;
        *port = *port * 10 + (*c - '0');
    }
    return text < end && *port <= UINT16_MAX;
}

bool endpoint_parse(struct endpoint *self, const char *text, size_t length, struct error *error)
{
    const char *end = text + length;
    bool is_bracketed = length > 0 && *text == '[';
    const char *host = text + is_bracketed;
    const char *host_end = memchr(host, is_bracketed ? ']' : ':', (size_t)(end - host));
    if (!host_end && is_bracketed)
        return error_set(error, "the ] after the IPv6 address is missing");
    const char *rest = host_end ? host_end + is_bracketed : end;
    size_t host_length = (size_t)((host_end ? host_end : end) - host);

    if (host_length >= sizeof self->host)
        return error_set(error, "the host's name is too long");
    for (size_t i = 0; i < host_length; i++) {
        if (!isalnum((unsigned char)host[i]) && (!host[i] || !strchr(".-_:", host[i])))
            return error_set(error, "a host's name has only letters, digits, dots and dashes");
        self->host[i] = (char)tolower((unsigned char)host[i]);
    }
    self->host[host_length] = '\0';

    self->port = ENDPOINT_NO_PORT;
    if (rest < end && (*rest != ':' || !parse_port(&self->port, rest + 1, end)))
        return error_set(error, "the port must be a number from 0 to 65535, and an IPv6 address "
                                "goes in brackets");
    return true;
}

void endpoint_format(const struct endpoint *self, char text[static ENDPOINT_TEXT_SIZE])
{
    snprintf(text, ENDPOINT_TEXT_SIZE, strchr(self->host, ':') ? "[%s]:%u" : "%s:%u", self->host,
             (uint16_t)self->port);
}

bool endpoint_is_loopback(const struct endpoint *self)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, self->host, &v4) == 1)
        return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, self->host, &v6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&v6);
    return strcmp(self->host, "localhost") == 0;
}

bool url_parse_with_query(struct url *self, const char *text, struct error *error)
{
    self->secure = strncasecmp(text, "https://", strlen("https://")) == 0;
    if (!self->secure && strncasecmp(text, "http://", strlen("http://")) != 0)
        return error_set(error, "it must start with http:// or https://");

    const char *authority = strchr(text, '/') + 2;
    self->path = authority + strcspn(authority, "/?#");
    if (!endpoint_parse(&self->endpoint, authority, (size_t)(self->path - authority), error))
        return false;
    if (!self->endpoint.host[0])
        return error_set(error, "it names no host");
    if (self->endpoint.port == ENDPOINT_NO_PORT)
        self->endpoint.port = url_default_port(self);
    for (const char *c = self->path; *c; c++)
        if (!isgraph((unsigned char)*c) || *c == '#')
            return error_set(error, "it must hold no fragment, space or unescaped letter");
    return true;
}

bool url_parse(struct url *self, const char *text, struct error *error)
{
    return url_parse_with_query(self, text, error) &&
           (!strchr(self->path, '?') || error_set(error, "it must hold no query"));
}

bool url_same_origin(const struct url *a, const struct url *b)
{
    return a->secure == b->secure && a->endpoint.port == b->endpoint.port &&
           strcmp(a->endpoint.host, b->endpoint.host) == 0;
}

void url_put_origin(struct buffer *out, const struct url *url)
{
    char authority[ENDPOINT_TEXT_SIZE];
    endpoint_format(&url->endpoint, authority);
    if (url->endpoint.port == url_default_port(url))
        *strrchr(authority, ':') = '\0';
    buffer_printf(out, "%s://%s", url->secure ? "https" : "http", authority);
}

void url_put_escaped(struct buffer *out, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (isalnum(*c) || strchr("-._~", *c))
            buffer_put_u8(out, *c);
        else
            buffer_printf(out, "%%%02X", *c);
    }
}

void url_put_folder(struct buffer *out, const struct url *url)
{
    url_put_origin(out, url);
    buffer_printf(out, "%s", url->path);
    if (out->data[out->length - 1] != '/')
        buffer_printf(out, "/");
}
