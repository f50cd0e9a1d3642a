#include "net/pages.h"

#include "net/assets.h"
#include "net/http.h"

#define ELEMENT_PATH "/porthole-view."

static const struct asset *find_asset(const char *path)
{
    if (strcmp(path, "/") == 0 || strcmp(path, "/vnc.html") == 0)
        path = "/index.html";
    for (size_t i = 0; i < asset_count; i++)
        if (strcmp(assets[i].path, path) == 0)
            return &assets[i];
    return NULL;
}

static void put_ancestors(const struct server *server, struct buffer *out)
{
    origins_put_ancestors(&server->settings.origins, stream_rules(server->stream).require_auth,
                          out);
}

/* noVNC decodes JPEG, and sets the cursor, through data: URLs. */
static void put_policy(const struct server *server, struct buffer *out)
{
    buffer_printf(out, "Content-Security-Policy: default-src 'none'; script-src 'self'; "
                       "style-src 'self'; img-src 'self' data:; connect-src 'self'; "
                       "base-uri 'none'; form-action 'none'; frame-ancestors ");
    put_ancestors(server, out);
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

static void write_asset(struct connection *connection, const struct asset *asset)
{
    char known[256];
    http_header(connection, WSI_TOKEN_HTTP_IF_NONE_MATCH, known, sizeof known);
    bool gzip = accepts_gzip(connection);

    struct buffer headers = {0};
    buffer_printf(&headers, "ETag: W/%s\r\nVary: Accept-Encoding\r\nCache-Control: %s\r\n",
                  asset->etag,
                  asset->immutable ? "public, max-age=31536000, immutable" : "no-cache");
    put_policy(connection->server, &headers);
    /* A module from another origin needs this. One that is not permitted has been refused. */
    if (strncmp(asset->path, ELEMENT_PATH, strlen(ELEMENT_PATH)) == 0)
        buffer_printf(&headers, "Access-Control-Allow-Origin: *\r\n");

    struct http_response response = {.status = 304};
    if (!strstr(known, asset->etag)) {
        response = (struct http_response){200, asset->content_type, NULL,
                                          gzip ? asset->gzipped : asset->plain,
                                          gzip ? asset->gzipped_size : asset->plain_size};
        if (gzip)
            buffer_printf(&headers, "Content-Encoding: gzip\r\n");
    }
    response.headers = buffer_text(&headers);
    http_write(connection, &response);
    buffer_destroy(&headers);
}

/* For a framed page, which holds its parent's messages against them. */
static void write_origins(struct connection *connection)
{
    struct buffer text = {0};
    put_ancestors(connection->server, &text);
    http_write_text(connection, 200, buffer_text(&text));
    buffer_destroy(&text);
}

void pages_answer(struct connection *connection, const char *path)
{
    const char *method = http_method(connection);
    const struct asset *asset = find_asset(path);
    bool healthy = connection->server->stream->display->is_open;
    struct error error;

    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        http_write_text(connection, 405, "only GET and HEAD work here");
    else if (strcmp(path, "/healthz") == 0)
        http_write_text(connection, healthy ? 200 : 503, healthy ? "ok" : "the display is away");
    else if (!http_origin_permitted(connection, &error))
        http_write_text(connection, 403, error.text);
    else if (asset)
        write_asset(connection, asset);
    else if (strcmp(path, "/origins") == 0)
        write_origins(connection);
    else if (strcmp(path, "/websockify") == 0 || strcmp(path, "/channel") == 0)
        http_write_text(
            connection, 426,
            "this is a WebSocket; a proxy must pass on the Upgrade and Connection headers");
    else
        http_write_text(connection, 404, "there is no such page");
}
