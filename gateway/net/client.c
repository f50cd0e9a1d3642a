#include "net/client.h"

#include <errno.h>
#include <openssl/err.h>
#include <string.h>
#include <sys/socket.h>

#include "net/tls.h"
#include "util/chunked.h"

#define MAX_RESPONSE (64 * MIB)

enum {
    CONNECT_TIMEOUT_S = 10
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

static bool write_request(const struct client_request *request, const char *name, BIO *stream)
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

static int read_response(BIO *stream, const char *name, struct client_response *out,
                         struct error *error)
{
    enum {
        READ_SIZE = 64 * 1024
    };
    struct buffer response = {0};
    for (int count;
         response.length < MAX_RESPONSE &&
         (count = BIO_read(stream, buffer_reserve(&response, READ_SIZE), READ_SIZE)) > 0;)
        response.length += (size_t)count;
    int status = parse_response(&response, out);
    buffer_destroy(&response);
    if (!status)
        error_set(error,
                  BIO_should_retry(stream)
                      ? "%s did not answer in time"
                      : "%s gave no HTTP answer; if it serves TLS, use https://",
                  name);
    return status;
}

int client_send(const struct client_request *request, struct client_response *response,
                struct error *error)
{
    char name[ENDPOINT_TEXT_SIZE];
    endpoint_format(&request->base->endpoint, name);
    BIO *stream = open_socket(request, name, error);
    int status = 0;
    if (stream && (!request->base->secure || start_tls(request, &stream, error))) {
        if (write_request(request, name, stream))
            status = response ? read_response(stream, name, response, error)
                              : read_status(stream, name, error);
        else
            error_set(error, "%s hung up", name);
    }
    BIO_free_all(stream);
    return status;
}

void client_response_destroy(struct client_response *self)
{
    buffer_destroy(&self->head);
    buffer_destroy(&self->body);
}
