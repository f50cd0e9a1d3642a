#include "net/origins.h"

#include <string.h>

bool origins_add(struct origins *self, const char *text, struct error *error)
{
    if (strcmp(text, "*") == 0) {
        self->any = true;
        return true;
    }
    if (self->named_count == ORIGINS_MAX)
        return error_set(error, "at most %d origins can be named", ORIGINS_MAX);
    struct url *url = &self->named[self->named_count];
    if (!url_parse(url, text, error))
        return false;
    if (url->path[0] && strcmp(url->path, "/") != 0)
        return error_set(error, "an origin has no path; it looks like https://app.example.com");
    url->path = "";
    self->named_count++;
    return true;
}

static bool admits_all(const struct origins *self, bool keys_on)
{
    return self->any || (keys_on && self->named_count == 0);
}

static bool is_our_host(const struct origins *self, const struct endpoint *host,
                        const struct endpoint *local)
{
    for (size_t i = 0; i < self->named_count; i++)
        if (strcmp(host->host, self->named[i].endpoint.host) == 0)
            return true;
    return endpoint_is_loopback(host) || strcmp(host->host, local->host) == 0 ||
           strcmp(host->host, self->public_url.endpoint.host) == 0;
}

static bool is_our_origin(const struct origins *self, const struct url *origin,
                          const struct endpoint *host)
{
    for (size_t i = 0; i < self->named_count; i++)
        if (url_same_origin(origin, &self->named[i]))
            return true;
    /* Our own page. A proxy may have ended TLS, so the scheme cannot be compared. */
    int port = host->port == ENDPOINT_NO_PORT ? url_default_port(origin) : host->port;
    return url_same_origin(origin, &self->public_url) ||
           (strcmp(origin->endpoint.host, host->host) == 0 && origin->endpoint.port == port);
}

bool origins_permit(const struct origins *self, const struct origins_request *request,
                    struct error *error)
{
    if (admits_all(self, request->keys_on))
        return true;

    struct error ignored;
    struct endpoint host;
    if (!endpoint_parse(&host, request->host, strlen(request->host), &ignored))
        return error_set(error, "the Host header is malformed");
    if (!request->keys_on && !is_our_host(self, &host, request->local))
        return error_set(error, "the host '%s' is foreign; name it with --public-url", host.host);

    struct url origin;
    if (request->origin[0] &&
        !(url_parse(&origin, request->origin, &ignored) && is_our_origin(self, &origin, &host)))
        return error_set(error, "the origin '%.200s' is foreign; name it with --allow-origin",
                         request->origin);
    return true;
}

void origins_put_ancestors(const struct origins *self, bool keys_on, struct buffer *out)
{
    if (admits_all(self, keys_on)) {
        buffer_printf(out, "*");
        return;
    }
    buffer_printf(out, "'self'");
    for (size_t i = 0; i < self->named_count; i++) {
        buffer_printf(out, " ");
        url_put_origin(out, &self->named[i]);
    }
}
