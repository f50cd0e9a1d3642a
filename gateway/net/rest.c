#include "net/rest.h"

#include "api/route_table.h"
#include "net/file_receiver.h"
#include "net/file_sender.h"
#include "net/http.h"

struct rest {
    struct open_request request;
    struct site *site;
    struct connection *connection;
    struct api_call call;
    struct mcp_request *mcp; /* NULL unless it is one */
    struct answer *answer;   /* NULL until there is one */
    bool sends_events;
    bool is_reading;
    bool is_chunked;
    struct chunked chunked;
    uint64_t left; /* of the body; for a chunked one, of what it may take up on the wire */
    struct file_receiver receiver;
    struct file_sender sender;
};

static void respond(struct api_call *call)
{
    struct rest *self = CONTAINER_OF(call, struct rest, call);
    self->is_reading = false;
    file_receiver_stop(&self->receiver);
    if (self->mcp)
        mcp_request_finish(self->mcp);
    if (self->sender.call)
        connection_drop(self->connection);
    else
        self->answer = answer_send(self->site->answers, self->connection, call, self->sends_events);
}

static void notify(struct api_call *call, json_t *notification)
{
    struct rest *self = CONTAINER_OF(call, struct rest, call);
    if (!self->sends_events)
        answer_begin_events(self->connection);
    self->sends_events = true;
    answer_offer_event(self->connection, notification);
}

static void send_file(struct api_call *call)
{
    struct rest *self = CONTAINER_OF(call, struct rest, call);
    file_sender_start(&self->sender, self->connection, call);
}

static void run(struct rest *self, const uint8_t *last_bytes, size_t length)
{
    self->is_reading = false;
    self->call.on_answer = respond;
    self->call.on_download = send_file;
    api_run(&self->call, last_bytes, length);
    if (self->call.status)
        respond(&self->call);
    else if (self->call.upload)
        file_receiver_start(&self->receiver, self->connection, &self->call, self->is_chunked);
    else
        http_hold(self->connection);
}

static bool measure_body(struct rest *self)
{
    char text[32];
    const char *method = http_method(self->connection);
    if (*http_header(self->connection, WSI_TOKEN_HTTP_TRANSFER_ENCODING, text, sizeof text)) {
        self->is_chunked = true;
        self->left = 2 * api_max_body(self->call.route);
        /* libwebsockets passes the raw bytes on, but only for methods that usually have a body. */
        return (strcasecmp(text, "chunked") == 0 && method[0] == 'P' &&
                !*http_header(self->connection, WSI_TOKEN_HTTP_CONTENT_LENGTH, text,
                              sizeof text)) ||
               api_fail(&self->call, 400, "bad_request",
                        "this Transfer-Encoding cannot be read; send a Content-Length instead");
    }
    http_header(self->connection, WSI_TOKEN_HTTP_CONTENT_LENGTH, text, sizeof text);
    if (text[strspn(text, "0123456789")])
        return api_fail(&self->call, 400, "bad_request", "the Content-Length is not a number");
    self->left = self->call.stated_size = strtoull(text, NULL, 10);
    return self->call.route->streams_body || self->left <= api_max_body(self->call.route) ||
           api_refuse_body(&self->call);
}

static void take_content(struct rest *self, const uint8_t *bytes, size_t length, bool is_last)
{
    if (is_last) {
        run(self, bytes, length);
        return;
    }
    if (self->chunked.state == CHUNKED_MALFORMED)
        api_fail(&self->call, 400, "bad_request", "the body's chunks are malformed");
    else if (self->left == 0)
        api_refuse_body(&self->call);
    else if (api_add_to_body(&self->call, bytes, length))
        return;
    respond(&self->call);
}

static void on_body(struct open_request *request, const uint8_t *bytes, size_t length)
{
    struct rest *self = CONTAINER_OF(request, struct rest, request);
    file_receiver_take(&self->receiver, bytes, length);
    if (!self->is_reading)
        return;
    length = MIN(length, self->left);
    self->left -= length;
    if (!self->is_chunked) {
        take_content(self, bytes, length, self->left == 0);
        return;
    }
    struct buffer content = {0};
    chunked_read(&self->chunked, bytes, length, &content);
    take_content(self, content.data, content.length, self->chunked.state == CHUNKED_DONE);
    buffer_destroy(&content);
}

static void free_request(struct open_request *request)
{
    struct rest *self = CONTAINER_OF(request, struct rest, request);
    api_end(&self->call);
    mcp_request_free(self->mcp);
    answer_free(self->answer);
    free(self);
}

static void add_parameter(void *context, const char *pair)
{
    api_add_parameter(context, pair);
}

static struct rest *open_request(struct site *site, struct connection *connection)
{
    struct rest *self = must_calloc(1, sizeof *self);
    *self =
        (struct rest){.request = {on_body, free_request}, .site = site, .connection = connection};
    connection->request = &self->request;
    connection->is_last_request = true;
    return self;
}

/* Reads the rest of the head, for a call that has been begun, and may have been refused. */
static void go_on(struct rest *self)
{
    struct connection *connection = self->connection;
    if (self->call.status || !measure_body(self)) {
        respond(&self->call);
        return;
    }
    http_header(connection, WSI_TOKEN_HTTP_IF_NONE_MATCH, self->call.known_tags,
                sizeof self->call.known_tags);
    http_header(connection, WSI_TOKEN_HTTP_RANGE, self->call.range, sizeof self->call.range);
    if (!self->mcp)
        http_each_parameter(connection, add_parameter, &self->call);
    self->is_reading = self->left > 0 && !self->call.route->streams_body;
    if (!self->is_reading)
        run(self, NULL, 0);
    else if (lws_hdr_total_length(connection->wsi, WSI_TOKEN_HTTP_EXPECT) > 0)
        http_write_continue(connection);
}

void rest_begin(struct site *site, struct connection *connection, const char *path)
{
    if (strncmp(path, API_PREFIX, strlen(API_PREFIX)) == 0)
        path += strlen(API_PREFIX);
    struct rest *self = open_request(site, connection);
    char text[SECRET_MAX_LENGTH + 32];
    api_begin(site->api, &self->call, http_method(connection), path,
              http_header(connection, WSI_TOKEN_HTTP_AUTHORIZATION, text, sizeof text));
    go_on(self);
}

/* Answers a browser that asks what a page of another origin may send, and returns whether it was.
 */
static bool answer_preflight(struct connection *connection)
{
    if (strcmp(http_method(connection), "OPTIONS") != 0)
        return false;
    http_write(connection,
               &(struct http_response){
                   .status = 204,
                   .headers = "Access-Control-Allow-Origin: *\r\n"
                              "Access-Control-Allow-Methods: GET, PUT\r\n"
                              "Access-Control-Allow-Headers: X-Auth-Token, Content-Type, Range\r\n"
                              "Access-Control-Max-Age: 600\r\n"});
    return true;
}

void rest_begin_for_page(struct site *site, struct connection *connection, const char *path)
{
    if (answer_preflight(connection))
        return;
    struct rest *self = open_request(site, connection);
    char token[SECRET_MAX_LENGTH];
    api_begin_for_page(site->api, &self->call, http_method(connection), path,
                       http_header(connection, WSI_TOKEN_X_AUTH_TOKEN, token, sizeof token));
    api_add_header(&self->call, "Access-Control-Allow-Origin: *");
    go_on(self);
}

void rest_begin_for_replay(struct site *site, struct connection *connection, const char *path)
{
    if (answer_preflight(connection))
        return;
    if (strcmp(http_method(connection), "GET") != 0) {
        http_write_text(connection, 405, "only GET works here");
        return;
    }
    struct rest *self = open_request(site, connection);
    char key[SECRET_MAX_LENGTH];
    api_begin_for_replay(site->api, &self->call, path + strlen(REPLAY_PATH),
                         http_header(connection, WSI_TOKEN_X_AUTH_TOKEN, key, sizeof key));
    api_add_header(&self->call, "Access-Control-Allow-Origin: *");
    api_add_header(&self->call,
                   "Access-Control-Expose-Headers: Content-Range, Porthole-Recording-State");
    go_on(self);
}

void rest_begin_mcp(struct site *site, struct connection *connection, const char *path)
{
    struct rest *self = open_request(site, connection);
    struct mcp_headers headers = {http_copy_other_header(connection, "mcp-protocol-version:"),
                                  http_copy_other_header(connection, "mcp-method:"),
                                  http_copy_other_header(connection, "mcp-name:"),
                                  http_copy_other_header(connection, "mcp-session-id:")};
    char text[SECRET_MAX_LENGTH + 32];
    http_header(connection, WSI_TOKEN_HTTP_AUTHORIZATION, text, sizeof text);
    self->mcp = mcp_begin(&site->mcp, &self->call, http_method(connection), path, text, headers);
    self->mcp->notify = notify;
    go_on(self);
}
