#include "net/endpoints.h"

#include "net/channel_socket.h"
#include "net/http.h"
#include "net/listener.h"
#include "net/pages.h"
#include "net/rest.h"
#include "net/rfb_socket.h"

/* The options of an endpoint's plain requests. Without any, it is for GET and HEAD from a permitted
 * origin. */
enum {
    ANY_METHOD = 1 << 0,
    ANY_ORIGIN = 1 << 1, /* it needs a token, which no foreign page has, or it tells nothing */
    WITH_SUBPATHS = 1 << 2,
    OWN_ORIGINS = 1 << 3, /* a page must be ours or named, even while keys are on */
};

struct http_endpoint {
    const char *path;
    unsigned options;
    void (*on_request)(struct site *site, struct connection *connection, const char *path);

    /* Accepts a WebSocket, or writes a refusal and returns NULL. */
    struct websocket *(*on_upgrade)(struct site *site, struct connection *connection);
};

static void demand_upgrade(struct site *site, struct connection *connection, const char *path)
{
    (void)site, (void)path;
    http_write_text(connection, 426,
                    "this is a WebSocket; a proxy must pass on the Upgrade and Connection headers");
}

/* Takes a viewer at any other path, as websockify does, unless it could not get in without a key.
 */
static struct websocket *accept_stray(struct site *site, struct connection *connection)
{
    if (rfb_socket_has_key(connection) || site->vnc_auth ||
        !stream_status(site->stream).rules.require_auth)
        return rfb_socket_accept(site, connection);
    http_write_text(
        connection, 404,
        "the WebSocket is at /websockify?key=KEY; a proxy must take its own prefix off");
    return NULL;
}

/* clang-format off */
static const struct http_endpoint endpoints[] = {
    {API_PREFIX,    ANY_METHOD | ANY_ORIGIN | WITH_SUBPATHS, rest_begin,          accept_stray},
    {"/metrics",    ANY_METHOD | ANY_ORIGIN,                 rest_begin,          accept_stray},
    {"/files",      ANY_METHOD | WITH_SUBPATHS,              rest_begin_for_page, accept_stray},
    {REPLAY_PATH,   ANY_METHOD | WITH_SUBPATHS,              rest_begin_for_replay, accept_stray},
    {MCP_PATH,      ANY_METHOD | OWN_ORIGINS | WITH_SUBPATHS, rest_begin_mcp,     accept_stray},
    {"/healthz",    ANY_ORIGIN,                              pages_write_health,  accept_stray},
    {"/origins",    0,                                       pages_write_origins, accept_stray},
    {"/websockify", 0,                                       demand_upgrade,      rfb_socket_accept},
    {"/channel",    0,                                       demand_upgrade,      channel_socket_accept},
    {"",            WITH_SUBPATHS,                           pages_write_asset,   accept_stray},
};
/* clang-format on */

static bool matches(const struct http_endpoint *endpoint, const char *path)
{
    size_t length = strlen(endpoint->path);
    return strncmp(path, endpoint->path, length) == 0 &&
           (!path[length] || (endpoint->options & WITH_SUBPATHS && path[length] == '/'));
}

/* Finds the endpoint of a path. The last row takes every path that no other does. */
static const struct http_endpoint *find_endpoint(const char *path)
{
    const struct http_endpoint *endpoint = endpoints;
    while (endpoint < endpoints + ARRAY_LENGTH(endpoints) - 1 && !matches(endpoint, path))
        endpoint++;
    return endpoint;
}

/* Holds the request's Origin and Host against the settings, and answers 403 if they are foreign. */
static bool check_origin(const struct site *site, struct connection *connection, bool is_strict)
{
    char origin[512];
    char host[512];
    struct endpoint local = socket_local_endpoint(lws_get_socket_fd(connection->wsi));
    struct origins_request request = {
        .origin = http_header(connection, WSI_TOKEN_ORIGIN, origin, sizeof origin),
        .host = http_header(connection, WSI_TOKEN_HOST, host, sizeof host),
        .local = &local,
        .keys_on = !is_strict && stream_status(site->stream).rules.require_auth,
    };
    struct error error;
    if (is_strict && !*origin) /* it is no page, so its token is enough */
        return true;
    if (origins_permit(site->origins, &request, &error))
        return true;
    http_write_text(connection, 403, error.text);
    return false;
}

void endpoints_on_request(struct site *site, struct connection *connection)
{
    char path[256];
    const struct http_endpoint *endpoint = find_endpoint(http_path(connection, path, sizeof path));
    bool only_reads = strcmp(http_method(connection), "GET") == 0 || connection->is_head;
    if (!only_reads && !(endpoint->options & ANY_METHOD))
        http_write_text(connection, 405, "only GET and HEAD work here");
    else if (endpoint->options & ANY_ORIGIN ||
             check_origin(site, connection, endpoint->options & OWN_ORIGINS))
        endpoint->on_request(site, connection, path);
}

void endpoints_on_upgrade(struct site *site, struct connection *connection)
{
    char path[256];
    const struct http_endpoint *endpoint = find_endpoint(http_path(connection, path, sizeof path));
    if (check_origin(site, connection, false))
        connection->websocket = endpoint->on_upgrade(site, connection);
}
