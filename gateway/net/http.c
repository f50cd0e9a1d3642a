#include "net/http.h"

#include <inttypes.h>

#include "net/listener.h"
#include "util/clock.h"

#define RESPONSE_DEADLINE_US (60 * SECOND_US)

enum {
    MAX_WRITES_AT_ONCE = 16 /* a megabyte; then the other connections get their turn */
};

const char *http_header(const struct connection *connection, enum lws_token_indexes header,
                        char *text, size_t size)
{
    int length = lws_hdr_total_length(connection->wsi, header);
    char *whole = must_calloc((size_t)length + 2, 1);
    lws_hdr_copy(connection->wsi, whole, length + 2, header);
    snprintf(text, size, "%s", whole);
    free(whole);
    return text;
}

char *http_copy_other_header(const struct connection *connection, const char *name)
{
    int length = lws_hdr_custom_length(connection->wsi, name, (int)strlen(name));
    if (length < 0)
        return NULL;
    char *value = must_calloc((size_t)length + 2, 1);
    lws_hdr_custom_copy(connection->wsi, value, length + 2, name, (int)strlen(name));
    for (size_t end = strlen(value); end > 0 && strchr(" \t", value[end - 1]);)
        value[--end] = '\0';
    const char *start = value + strspn(value, " \t");
    return memmove(value, start, strlen(start) + 1);
}

size_t http_head_size(const struct connection *connection)
{
    size_t size = 0;
    for (enum lws_token_indexes token = 0; token < WSI_TOKEN_COUNT; token++)
        size += (size_t)lws_hdr_total_length(connection->wsi, token);
    return size;
}

void http_each_parameter(const struct connection *connection,
                         void (*visit)(void *context, const char *pair), void *context)
{
    int room = lws_hdr_total_length(connection->wsi, WSI_TOKEN_HTTP_URI_ARGS) + 2;
    char *pair = must_calloc((size_t)room, 1);
    for (int i = 0;
         lws_hdr_copy_fragment(connection->wsi, pair, room, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0; i++)
        if (*pair && strcmp(pair, "/") != 0) /* libwebsockets' name for an empty one at the end */
            visit(context, pair);
    free(pair);
}

struct search {
    const char *name;
    char *text;
    size_t size;
    bool found;
};

static void take_if_named(void *context, const char *pair)
{
    struct search *search = context;
    size_t length = strlen(search->name);
    if (search->found || strncmp(pair, search->name, length) != 0 || pair[length] != '=')
        return;
    snprintf(search->text, search->size, "%s", pair + length + 1);
    search->found = true;
}

const char *http_parameter(const struct connection *connection, const char *name, char *text,
                           size_t size)
{
    struct search search = {name, text, size, false};
    http_each_parameter(connection, take_if_named, &search);
    return search.found ? text : NULL;
}

/* The methods by token: libwebsockets files the path under a token that stands for the method. */
static const struct method {
    enum lws_token_indexes token;
    const char *name;
} methods[] = {
    {WSI_TOKEN_GET_URI, "GET"},         {WSI_TOKEN_HEAD_URI, "HEAD"},
    {WSI_TOKEN_POST_URI, "POST"},       {WSI_TOKEN_PUT_URI, "PUT"},
    {WSI_TOKEN_PATCH_URI, "PATCH"},     {WSI_TOKEN_DELETE_URI, "DELETE"},
    {WSI_TOKEN_OPTIONS_URI, "OPTIONS"}, {WSI_TOKEN_CONNECT, "CONNECT"},
};

static const struct method *method_of(const struct connection *connection)
{
    const struct method *method = methods;
    while (method < methods + ARRAY_LENGTH(methods) - 1 &&
           lws_hdr_total_length(connection->wsi, method->token) == 0)
        method++;
    return method;
}

const char *http_method(const struct connection *connection)
{
    return method_of(connection)->name;
}

const char *http_path(const struct connection *connection, char *text, size_t size)
{
    return http_header(connection, method_of(connection)->token, text, size);
}

static const char *reason_phrase(int status)
{
    static const struct {
        int status;
        const char *phrase;
    } phrases[] = {
        {200, "OK"},
        {201, "Created"},
        {202, "Accepted"},
        {204, "No Content"},
        {206, "Partial Content"},
        {304, "Not Modified"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {408, "Request Timeout"},
        {409, "Conflict"},
        {410, "Gone"},
        {413, "Content Too Large"},
        {416, "Range Not Satisfiable"},
        {422, "Unprocessable Content"},
        {423, "Locked"},
        {426, "Upgrade Required"},
        {429, "Too Many Requests"},
        {431, "Request Header Fields Too Large"},
        {500, "Internal Server Error"},
        {501, "Not Implemented"},
        {503, "Service Unavailable"},
        {504, "Gateway Timeout"},
        {507, "Insufficient Storage"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(phrases); i++)
        if (phrases[i].status == status)
            return phrases[i].phrase;
    return "";
}

/* Writes a buffer that starts with libwebsockets' room, and destroys it. */
static void write_out(struct connection *connection, struct buffer *out)
{
    if (!connection->dropped &&
        lws_write(connection->wsi, out->data + LWS_PRE, out->length - LWS_PRE, LWS_WRITE_HTTP) < 0)
        connection_drop(connection);
    buffer_destroy(out);
}

static bool has_unsent(const struct connection *connection)
{
    return !connection->dropped &&
           (connection->unsent_size > 0 || lws_partial_buffered(connection->wsi));
}

/* Whether to stay parked. libwebsockets ends a request only once the socket has room again. */
static bool awaits_room(const struct connection *connection)
{
    return has_unsent(connection) || lws_send_pipe_choked(connection->wsi);
}

/* Writes the body in slices, since libwebsockets copies whatever the socket does not take. */
static void write_body(struct connection *connection)
{
    uint8_t *slice = connection->owner->write_buffer + LWS_PRE;
    for (int i = 0;
         i < MAX_WRITES_AT_ONCE && has_unsent(connection) && !lws_partial_buffered(connection->wsi);
         i++) {
        size_t size = MIN(connection->unsent_size, CONNECTION_WRITE_SIZE);
        memcpy(slice, connection->unsent, size);
        connection->unsent += size;
        connection->unsent_size -= size;
        if (lws_write(connection->wsi, slice, size, LWS_WRITE_HTTP) < 0)
            connection_drop(connection);
    }
}

/*
 * Goes on once the kernel has the whole response. This cannot wait for a callback:
 * libwebsockets 4.3 hangs up on any byte that it finds before it is told that the request is over.
 */
static void end_request(struct connection *connection)
{
    connection->response_pending = false;
    connection_await_request(connection);
    if (!connection->is_last_request && lws_http_transaction_completed(connection->wsi) == 0)
        return;
    connection_finish(connection);
    lws_callback_on_writable(connection->wsi);
}

/* Given no bytes, lws_write sends on what it has kept. */
bool http_flush(struct connection *connection)
{
    if (lws_partial_buffered(connection->wsi) &&
        lws_write(connection->wsi, NULL, 0, LWS_WRITE_HTTP) < 0)
        connection_drop(connection);
    write_body(connection);
    return !connection->dropped && !awaits_room(connection);
}

void http_end_response(struct connection *connection)
{
    connection_unpark(connection);
    end_request(connection);
}

static void send_rest(void *context)
{
    if (http_flush(context))
        http_end_response(context);
}

static void on_hang_up(void *context)
{
    connection_drop(context);
}

void http_hold(struct connection *connection)
{
    connection_settle(connection);
    if (!connection->parked.loop && !connection->dropped)
        connection_park(connection, EPOLLRDHUP, on_hang_up);
}

void http_promise_response(struct connection *connection)
{
    connection->response_promised = true;
    http_hold(connection);
}

/* Starts a buffer with libwebsockets' room, and the response's head. */
static struct buffer make_head(const struct connection *connection,
                               const struct http_response *response)
{
    struct buffer out = {0};
    buffer_extend(&out, LWS_PRE);
    if (response->has_begun)
        return out;
    buffer_printf(&out, "HTTP/1.1 %d %s\r\n", response->status, reason_phrase(response->status));
    if (response->content_type)
        buffer_printf(&out, "Content-Type: %s\r\nContent-Length: %" PRIu64 "\r\n",
                      response->content_type, response->body_size);
    if (connection->is_last_request)
        buffer_printf(&out, "Connection: close\r\n");
    buffer_printf(&out, "X-Content-Type-Options: nosniff\r\nReferrer-Policy: no-referrer\r\n%s\r\n",
                  response->headers ? response->headers : "Cache-Control: no-store\r\n");
    return out;
}

void http_write_head(struct connection *connection, const struct http_response *response)
{
    struct buffer out = make_head(connection, response);
    write_out(connection, &out);
}

void http_offer_part(struct connection *connection, const void *bytes, size_t count)
{
    if (!http_flush(connection))
        return;
    struct buffer out = {0};
    buffer_extend(&out, LWS_PRE);
    buffer_put(&out, bytes, count);
    write_out(connection, &out);
}

void http_write(struct connection *connection, const struct http_response *response)
{
    connection_unpark(connection);
    if (!connection->is_last_request)
        connection->answered_size = socket_received(lws_get_socket_fd(connection->wsi));
    struct buffer out = make_head(connection, response);
    size_t size = response->content_type && !connection->is_head ? response->body_size : 0;
    size_t first_size = response->body_stays ? MIN(size, CONNECTION_WRITE_SIZE) : size;
    buffer_put(&out, response->body, first_size);
    connection->unsent_size = size - first_size;
    if (connection->unsent_size > 0)
        connection->unsent = (const uint8_t *)response->body + first_size;
    write_out(connection, &out);
    write_body(connection);

    if (connection->dropped)
        return;
    connection->response_pending = true;
    timer_start(&connection->deadline, RESPONSE_DEADLINE_US);
    if (awaits_room(connection))
        connection_park(connection, EPOLLOUT, send_rest);
    else
        end_request(connection);
}

void http_write_continue(struct connection *connection)
{
    struct buffer out = {0};
    buffer_extend(&out, LWS_PRE);
    buffer_printf(&out, "HTTP/1.1 100 Continue\r\n\r\n");
    write_out(connection, &out);
}

void http_write_text(struct connection *connection, int status, const char *text)
{
    struct buffer line = {0};
    buffer_printf(&line, "%s\n", text);
    http_write(connection, &(struct http_response){status, "text/plain; charset=utf-8", NULL,
                                                   line.data, line.length, .body_stays = false});
    buffer_destroy(&line);
}

int http_on_writable(struct connection *connection)
{
    return connection->dropped || connection->is_finished ? -1 : 0;
}
