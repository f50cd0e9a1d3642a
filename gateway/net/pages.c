#include "net/pages.h"

#include "net/assets.h"
#include "net/http.h"

/* The modules of the custom elements, and their types. */
#define ELEMENT_PREFIX "/porthole-"

static const struct asset *find_asset(const char *path)
{
    /* Our page also stands in for each entry page that noVNC has had. */
    static const char *const aliases[] = {"/", "/vnc.html", "/vnc_lite.html", "/vnc_auto.html"};
    for (size_t i = 0; i < ARRAY_LENGTH(aliases); i++)
        if (strcmp(path, aliases[i]) == 0)
            path = "/index.html";
    for (size_t i = 0; i < asset_count; i++)
        if (strcmp(assets[i].path, path) == 0)
            return &assets[i];
    return NULL;
}

static void put_ancestors(const struct site *site, struct buffer *out)
{
    origins_put_ancestors(site->origins, stream_status(site->stream).rules.require_auth, out);
}

/* Writes the content security policy. noVNC needs data: URLs to decode JPEG and set the cursor.
 * A replay's video comes from a blob: URL. */
static void put_policy(const struct site *site, struct buffer *out)
{
    buffer_printf(out, "Content-Security-Policy: default-src 'none'; script-src 'self'; "
                       "style-src 'self'; img-src 'self' data:; connect-src 'self'; "
                       "media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors ");
    put_ancestors(site, out);
    buffer_printf(out, "\r\n");
}

static bool accepts_gzip(const struct connection *connection)
{
    char text[256];
    const char *gzip =
        strstr(http_header(connection, WSI_TOKEN_HTTP_ACCEPT_ENCODING, text, sizeof text), "gzip");
    const char *weight = gzip ? gzip + strlen("gzip") + strspn(gzip + strlen("gzip"), "; ") : NULL;
    return gzip && (strncmp(weight, "q=", 2) != 0 || strtod(weight + 2, NULL) > 0);
}

void pages_write_asset(struct site *site, struct connection *connection, const char *path)
{
    const struct asset *asset = find_asset(path);
    if (!asset) {
        http_write_text(connection, 404, "there is no such page");
        return;
    }
    char known[256];
    http_header(connection, WSI_TOKEN_HTTP_IF_NONE_MATCH, known, sizeof known);
    bool gzip = accepts_gzip(connection);

    struct buffer headers = {0};
    buffer_printf(&headers, "ETag: W/%s\r\nVary: Accept-Encoding\r\nCache-Control: %s\r\n",
                  asset->etag,
                  asset->immutable ? "public, max-age=31536000, immutable" : "no-cache");
    put_policy(site, &headers);
    /* A module from another origin needs this. One that is not permitted has been refused. */
    if (strncmp(asset->path, ELEMENT_PREFIX, strlen(ELEMENT_PREFIX)) == 0)
        buffer_printf(&headers, "Access-Control-Allow-Origin: *\r\n");

    struct http_response response = {.status = 304};
    if (!strstr(known, asset->etag)) {
        response = (struct http_response){200,
                                          asset->content_type,
                                          NULL,
                                          gzip ? asset->gzipped : asset->plain,
                                          gzip ? asset->gzipped_size : asset->plain_size,
                                          .body_stays = true};
        if (gzip)
            buffer_printf(&headers, "Content-Encoding: gzip\r\n");
    }
    response.headers = buffer_text(&headers);
    http_write(connection, &response);
    buffer_destroy(&headers);
}

void pages_write_origins(struct site *site, struct connection *connection, const char *path)
{
    (void)path;
    struct buffer text = {0};
    put_ancestors(site, &text);
    http_write_text(connection, 200, buffer_text(&text));
    buffer_destroy(&text);
}

void pages_write_health(struct site *site, struct connection *connection, const char *path)
{
    (void)path;
    bool is_open = site->display->is_open;
    http_write_text(connection, is_open ? 200 : 503, is_open ? "ok" : "the display is away");
}
