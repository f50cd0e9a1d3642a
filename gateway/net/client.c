#include "net/client.h"

#include <errno.h>
#include <openssl/err.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "net/tls.h"
#include "util/chunked.h"

#define MAX_RESPONSE (64 * MIB)

enum {
    CONNECT_TIMEOUT_S = 10,
    PIECE_SIZE = 128 * 1024,
};

static void set_timeout(int fd, int option, unsigned seconds)
{
    struct timeval timeout = {.tv_sec = seconds};
    setsockopt(fd, SOL_SOCKET, option, &timeout, sizeof timeout);
}

static BIO *open_socket(const struct client_request *request, const char *name, struct error *error)
{
    BIO_ADDRINFO *found = NULL;
    if (!BIO_lookup(request->base->endpoint.host, strrchr(name, ':') + 1, BIO_LOOKUP_CLIENT,
                    AF_UNSPEC, SOCK_STREAM, &found)) {
        error_set(error, "cannot find the host %s", request->base->endpoint.host);
        return NULL;
    }
    BIO *socket = NULL;
    for (const BIO_ADDRINFO *address = found; address && !socket;
         address = BIO_ADDRINFO_next(address)) {
        int fd = BIO_socket(BIO_ADDRINFO_family(address), SOCK_STREAM, 0, 0);
        set_timeout(fd, SO_SNDTIMEO, CONNECT_TIMEOUT_S);
        set_timeout(fd, SO_RCVTIMEO, request->timeout_s);
        if (BIO_connect(fd, BIO_ADDRINFO_address(address), BIO_SOCK_NODELAY)) {
            set_timeout(fd, SO_SNDTIMEO, request->timeout_s);
            socket = must_have(BIO_new_socket(fd, BIO_CLOSE));
        } else {
            error_set(error, "cannot reach %s at %s: %s", request->peer, name,
                      strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
            BIO_closesocket(fd);
        }
    }
    BIO_ADDRINFO_free(found);
    return socket;
}

static bool check_peer(const struct client_request *request, const SSL *connection,
                       struct error *error)
{
    const X509 *certificate = SSL_get0_peer_certificate(connection);
    if (request->fingerprint && certificate) {
        char fingerprint[TLS_FINGERPRINT_SIZE];
        tls_fingerprint(certificate, fingerprint);
        return strcmp(fingerprint, request->fingerprint) == 0 ||
               error_set(error, "the certificate is not the one that the gateway recorded");
    }
    long result = SSL_get_verify_result(connection);
    return (certificate && result == X509_V_OK) ||
           error_set(error, "the certificate is not trusted (%s); name its issuer with --ca-file",
                     X509_verify_cert_error_string(result));
}

/* Puts TLS in front of `*stream`. */
static bool start_tls(const struct client_request *request, BIO **stream, struct error *error)
{
    SSL_CTX *context = must_have(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    bool has_authorities = request->authority_file
                               ? SSL_CTX_load_verify_file(context, request->authority_file)
                               : request->fingerprint || SSL_CTX_set_default_verify_paths(context);
    *stream = BIO_push(must_have(BIO_new_ssl(context, true)), *stream);
    SSL_CTX_free(context);
    if (!has_authorities)
        return error_set(error, "cannot read certificates from %s", request->authority_file);

    SSL *connection;
    BIO_get_ssl(*stream, &connection);
    SSL_set_tlsext_host_name(connection, request->base->endpoint.host);
    SSL_set1_host(connection, request->base->endpoint.host);
    if (BIO_do_handshake(*stream) != 1)
        return error_set(error, "the TLS handshake failed; does that port speak https?");
    return check_peer(request, connection, error);
}

/* How many bytes a file has left, or -1 if that shows only at its end. */
static off_t measure_upload(FILE *file)
{
    struct stat state;
    bool has_size = fstat(fileno(file), &state) == 0 && S_ISREG(state.st_mode) && state.st_size > 0;
    return has_size ? state.st_size - ftello(file) : -1;
}

static bool write_request(const struct client_request *request, const char *name, off_t upload_size,
                          BIO *stream)
{
    const char *prefix = request->base->path;
    int prefix_length =
        (int)strlen(prefix) - (*prefix && *request->path && strchr(prefix, '\0')[-1] == '/');
    struct buffer text = {0};
    int name_length = request->base->endpoint.port == url_default_port(request->base)
                          ? (int)(strrchr(name, ':') - name)
                          : (int)strlen(name);
    buffer_printf(&text, "%s %.*s%s HTTP/1.1\r\nHost: %.*s\r\nConnection: close\r\n%s",
                  request->method, prefix_length, prefix, request->path, name_length, name,
                  request->headers ? request->headers : "");
    if (request->token)
        buffer_printf(&text, "Authorization: Bearer %s\r\n", request->token);
    if (request->body)
        buffer_printf(&text, "Content-Type: application/json\r\nContent-Length: %zu\r\n",
                      strlen(request->body));
    if (request->upload && upload_size >= 0)
        buffer_printf(&text, "Expect: 100-continue\r\nContent-Length: %jd\r\n",
                      (intmax_t)upload_size);
    else if (request->upload)
        buffer_printf(&text, "Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n");
    buffer_printf(&text, "\r\n%s", request->body ? request->body : "");
    bool written = BIO_write(stream, text.data, (int)text.length) == (int)text.length;
    buffer_destroy(&text);
    return written;
}

/* Splits a response into head and body. Returns its status, or 0 unless it is whole. */
static int parse_response(struct buffer *response, struct client_response *out)
{
    struct buffer *body = &out->body;
    char *head = buffer_text(response);
    char *head_end = strstr(head, "\r\n\r\n");
    if (!head_end || strncmp(head, "HTTP/1.", strlen("HTTP/1.")) != 0)
        return 0;
    *head_end = '\0';
    buffer_printf(&out->head, "%s\r\n", head);
    const uint8_t *content = (const uint8_t *)head_end + strlen("\r\n\r\n");
    size_t length = (size_t)(response->data + response->length - content);

    if (strcasestr(head, "\r\nTransfer-Encoding: chunked")) {
        struct chunked chunked = {0};
        chunked_read(&chunked, content, length, body);
        if (chunked.state != CHUNKED_DONE)
            return 0;
    } else {
        const char *stated = strcasestr(head, "\r\nContent-Length:");
        if (stated && strtoul(strchr(stated, ':') + 1, NULL, 10) != length)
            return 0;
        buffer_put(body, content, length);
    }
    return (int)strtol(head + strlen("HTTP/1.1"), NULL, 10);
}

static int read_status(BIO *stream, const char *name, struct error *error)
{
    char line[sizeof "HTTP/1.1 200"] = "";
    for (int length = 0, count = 1; count > 0 && length < (int)sizeof line - 1; length += count)
        count = BIO_read(stream, line + length, (int)sizeof line - 1 - length);
    int status = strncmp(line, "HTTP/1.", strlen("HTTP/1.")) == 0
                     ? (int)strtol(line + strlen("HTTP/1.1"), NULL, 10)
                     : 0;
    return status >= 100 ? status : error_set(error, "%s gave no HTTP answer in time", name);
}

/* A socket with a timeout also fails in this way after Ctrl+Z and fg. */
static bool was_interrupted(const BIO *stream)
{
    return BIO_should_retry(stream) && errno == EINTR;
}

static bool read_more(BIO *stream, struct buffer *response)
{
    int count;
    do
        count = BIO_read(stream, buffer_reserve(response, PIECE_SIZE), PIECE_SIZE);
    while (count <= 0 && was_interrupted(stream));
    response->length += (size_t)MAX(count, 0);
    return count > 0;
}

/* Reads until `response` holds a head. Returns the head's size if it has this status, or else 0. */
static size_t await_head(BIO *stream, struct buffer *response, int status)
{
    const char *end;
    while (!(end = strstr(buffer_text(response), "\r\n\r\n")))
        if (response->length > MAX_RESPONSE || !read_more(stream, response))
            return 0;
    const char *head = buffer_text(response);
    bool is_it = strncmp(head, "HTTP/1.", strlen("HTTP/1.")) == 0 &&
                 strtol(head + strlen("HTTP/1.1"), NULL, 10) == status;
    return is_it ? (size_t)(end - head) + strlen("\r\n\r\n") : 0;
}

static bool write_all(BIO *stream, const void *bytes, size_t count)
{
    for (size_t done = 0, written = 0; done < count; done += written, written = 0)
        if (!BIO_write_ex(stream, (const uint8_t *)bytes + done, count - done, &written) &&
            !was_interrupted(stream))
            return false;
    return true;
}

/* Sends a file, in chunks if `size` is -1. A peer that stops taking it is no failure: it says why.
 */
static bool write_upload(FILE *file, off_t size, BIO *stream, struct error *error)
{
    uint8_t bytes[PIECE_SIZE];
    bool is_chunked = size < 0;
    for (size_t count = 1, left = (size_t)size; count > 0 && left > 0; left -= count) {
        count = fread(bytes, 1, MIN(left, sizeof bytes), file);
        if (ferror(file) || (count == 0 && !is_chunked))
            return error_set(error, "cannot read the file: %s",
                             ferror(file) ? strerror(errno) : "it has become shorter");
        if ((is_chunked && BIO_printf(stream, "%zx\r\n", count) <= 0) ||
            !write_all(stream, bytes, count) || (is_chunked && BIO_puts(stream, "\r\n") <= 0))
            break;
    }
    return true;
}

/* Passes on the body that follows a head of `start` bytes in `response`, which it uses up. */
static bool pass_on_body(const struct client_request *request, BIO *stream, struct buffer *response,
                         size_t start, struct error *error)
{
    char *head = buffer_text(response);
    head[start - 1] = '\0';
    const char *stated = strcasestr(head, "\r\nContent-Length:");
    bool is_chunked = strcasestr(head, "\r\nTransfer-Encoding: chunked");
    uint64_t size = stated ? strtoull(strchr(stated, ':') + 1, NULL, 10) : 0;
    struct chunked chunked = {0};
    struct buffer content = {0};
    bool is_taken = true;
    uint64_t total = 0;
    for (bool has_more = true; has_more && is_taken; start = 0) {
        const uint8_t *bytes = response->data + start;
        size_t count = response->length - start;
        if (is_chunked) {
            chunked_read(&chunked, bytes, count, &content);
            bytes = content.data;
            count = content.length;
        }
        is_taken = request->on_piece(request->context, bytes, count, error);
        total += count;
        response->length = content.length = 0;
        has_more = read_more(stream, response);
    }
    buffer_destroy(&content);
    bool is_whole = is_chunked ? chunked.state == CHUNKED_DONE : stated && total == size;
    return is_taken &&
           (is_whole || error_set(error, "the download was cut short; a private turn may have "
                                         "begun, or the file has become shorter"));
}

/* Reads the rest of a response, whose start may be in `response` already. */
static int read_response(BIO *stream, const char *name, struct buffer *response,
                         struct client_response *out, struct error *error)
{
    while (response->length < MAX_RESPONSE && read_more(stream, response))
        continue;
    int status = parse_response(response, out);
    if (!status)
        error_set(error,
                  BIO_should_retry(stream)
                      ? "%s did not answer in time"
                      : "%s gave no HTTP answer; if it serves TLS, use https://",
                  name);
    return status;
}

static int exchange(const struct client_request *request, const char *name, BIO *stream,
                    struct client_response *out, struct error *error)
{
    off_t upload_size = request->upload ? measure_upload(request->upload) : 0;
    if (!write_request(request, name, upload_size, stream))
        return error_set(error, "%s hung up", name);
    if (!out)
        return read_status(stream, name, error);

    struct buffer response = {0};
    bool goes_on = true;
    size_t head_size = request->upload ? await_head(stream, &response, 100) : 0;
    if (head_size) {
        response.length -= head_size;
        memmove(response.data, response.data + head_size, response.length);
        goes_on = write_upload(request->upload, upload_size, stream, error);
    }
    int status = 0;
    if (goes_on && request->on_piece && (head_size = await_head(stream, &response, 200)))
        status = pass_on_body(request, stream, &response, head_size, error) ? 200 : 0;
    else if (goes_on)
        status = read_response(stream, name, &response, out, error);
    buffer_destroy(&response);
    return status;
}

int client_send(const struct client_request *request, struct client_response *response,
                struct error *error)
{
    char name[ENDPOINT_TEXT_SIZE];
    endpoint_format(&request->base->endpoint, name);
    BIO *stream = open_socket(request, name, error);
    bool is_open = stream && (!request->base->secure || start_tls(request, &stream, error));
    int status = is_open ? exchange(request, name, stream, response, error) : 0;
    BIO_free_all(stream);
    return status;
}

void client_response_destroy(struct client_response *self)
{
    buffer_destroy(&self->head);
    buffer_destroy(&self->body);
}
