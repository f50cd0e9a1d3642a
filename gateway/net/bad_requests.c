#include "net/bad_requests.h"

#include "net/http.h"

#define HEAD_TOO_LARGE "the request's headers are over the limit of 32 kB"

enum {
    MAX_HEAD_SIZE = 32 * 1024,
    HEAD_BUFFER_SIZE = 65000, /* the lengths of libwebsockets have 16 bits */
    PAGE_BUFFER_SIZE = 4096,  /* where it puts a page of its own together */
    LIST_SIZE = 127,          /* it hangs up on a longer Connection or Sec-WebSocket-Protocol */
    KEY_LENGTH = 24,
};

void bad_requests_configure(struct lws_context_creation_info *info, bool uses_tls)
{
    /* It has no switch for its own pages, but gives one up if this header does not fit into it. */
    static const char filler[PAGE_BUFFER_SIZE + 1] = {[0 ... PAGE_BUFFER_SIZE - 1] = '-'};
    static const struct lws_protocol_vhost_options too_long = {.name = "-", .value = filler};
    info->headers = &too_long;
    info->pt_serv_buf_size = PAGE_BUFFER_SIZE;
    info->max_http_header_data2 = HEAD_BUFFER_SIZE;
    info->options |= LWS_SERVER_OPTION_FALLBACK_TO_APPLY_LISTEN_ACCEPT_CONFIG;
    /* These let plain HTTP be told to use TLS. They also start OpenSSL, which takes 1.5 MiB. */
    if (uses_tls)
        info->options |= LWS_SERVER_OPTION_ALLOW_NON_SSL_ON_SSL_PORT |
                         LWS_SERVER_OPTION_ALLOW_HTTP_ON_HTTPS_LISTENER;
}

static bool refuse(struct connection *connection, int status, const char *cause)
{
    connection->is_last_request = true;
    http_write_text(connection, status, cause);
    return false;
}

static bool has_header(const struct connection *connection, enum lws_token_indexes header)
{
    return lws_hdr_total_length(connection->wsi, header) > 0;
}

bool bad_requests_check_head(struct connection *connection)
{
    if (connection->owner->uses_tls && !lws_is_ssl(connection->wsi))
        return refuse(connection, 400, "this port speaks TLS; use https:// or wss://");
    if (http_head_size(connection) > MAX_HEAD_SIZE)
        return refuse(connection, 431, HEAD_TOO_LARGE);
    /* libwebsockets ends the line at a line break that it has decoded, and reads on as headers. */
    if (!has_header(connection, WSI_TOKEN_HTTP))
        return refuse(connection, 400,
                      "the request's first line has no HTTP version, or its URL has %0A or %0D; "
                      "give a file with such a name as path_hex");
    return true;
}

/* Whether a header is a list, short enough for libwebsockets, that has this item. */
static bool lists(const struct connection *connection, enum lws_token_indexes header,
                  const char *item, int (*compare)(const char *, const char *))
{
    char list[LIST_SIZE + 1];
    if (strlen(http_header(connection, header, list, sizeof list)) >= LIST_SIZE)
        return false;
    for (char *rest = list, *each; (each = strsep(&rest, ", \t"));)
        if (compare(each, item) == 0)
            return true;
    return false;
}

bool bad_requests_check_upgrade(struct connection *connection)
{
    if (!lists(connection, WSI_TOKEN_CONNECTION, "upgrade", strcasecmp))
        return refuse(
            connection, 426,
            "the upgrade lacks \"Connection: Upgrade\"; a proxy must pass that header on");
    if (!has_header(connection, WSI_TOKEN_HOST))
        return refuse(connection, 400, "the upgrade has no Host header");
    if (lws_hdr_total_length(connection->wsi, WSI_TOKEN_KEY) != KEY_LENGTH)
        return refuse(connection, 400, "the upgrade needs one Sec-WebSocket-Key, of 24 characters");
    if (has_header(connection, WSI_TOKEN_PROTOCOL) &&
        !lists(connection, WSI_TOKEN_PROTOCOL, CONNECTION_PROTOCOL, strcmp))
        return refuse(connection, 400,
                      "Sec-WebSocket-Protocol must be left out, or offer \"" CONNECTION_PROTOCOL
                      "\" within 126 characters");
    return true;
}

void bad_requests_refuse_method(struct connection *connection, const uint8_t *bytes, size_t length)
{
    if (length > 0 && bytes[0] == SSL3_RT_HANDSHAKE)
        refuse(connection, 400, "this port does not speak TLS; use http:// or ws://");
    else
        refuse(connection, 501,
               "this port speaks HTTP/1.1 alone, with the methods GET, HEAD, POST, PUT, PATCH, "
               "DELETE and OPTIONS");
}

void bad_requests_explain_close(struct connection *connection, enum connection_end cause)
{
    if (!connection_owes_answer(connection))
        return;
    if (cause == CONNECTION_PUSHED_OUT)
        refuse(connection, 503, "too many connections are waiting to send their request");
    else if (cause == CONNECTION_TIMED_OUT)
        refuse(connection, 408,
               "no whole HTTP request came within 10 seconds; a native VNC viewer needs the port "
               "of --vnc-listen");
    else if (connection->websocket)
        refuse(connection, 400, "Connection or Sec-WebSocket-Protocol is not a list of names");
    else if (connection->request)
        refuse(connection, 400, "the request ended before its body did");
    else if (connection_request_size(connection) > MAX_HEAD_SIZE)
        refuse(connection, 431, HEAD_TOO_LARGE);
    else
        refuse(
            connection, 400,
            "the request is cut short or malformed: it needs a URL that starts with / and has "
            "no %00 or stray %, at most 80 headers and parameters, and no Upgrade but websocket");
}
