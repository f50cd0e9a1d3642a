#include "browser/websocket_client.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    TIMEOUT_S = 3,
    MAX_ANSWER_SIZE = 4096,

    FINAL = 0x80,
    CONTROL = 0x08,
    TEXT = 0x01,
    MASKED = 0x80,
    HAS_16_BITS = 126,
    HAS_64_BITS = 127,
};

static int open_socket(const char *host, const char *port)
{
    struct addrinfo *found;
    errno = EHOSTUNREACH;
    if (getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return -1;
    int fd = -1;
    for (const struct addrinfo *address = found; address && fd < 0; address = address->ai_next) {
        struct timeval timeout = {.tv_sec = TIMEOUT_S};
        fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        if (fd >= 0 && connect(fd, address->ai_addr, address->ai_addrlen) < 0) {
            close(fd);
            fd = -1;
        }
    }
    freeaddrinfo(found);
    return fd;
}

/* Sends a GET, and reads until the answer holds `end`. Gives the socket, or -1. */
static int ask(const struct url *url, const char *path, const char *headers, const char *end,
               char answer[static MAX_ANSWER_SIZE], struct error *error)
{
    char name[ENDPOINT_TEXT_SIZE];
    endpoint_format(&url->endpoint, name);
    int fd = open_socket(url->endpoint.host, strrchr(name, ':') + 1);
    if (fd < 0) {
        error_set(error, "no browser answers at %s: %s", name, strerror(errno));
        return -1;
    }
    dprintf(fd, "GET %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", path, name, headers);
    memset(answer, 0, MAX_ANSWER_SIZE);
    for (ssize_t length = 0, count = 1; count > 0 && !strstr(answer, end); length += count)
        count = read(fd, answer + length, MAX_ANSWER_SIZE - 1 - (size_t)length);
    if (strstr(answer, end))
        return fd;
    close(fd);
    error_set(error, "%s is not the debugging port of a Chromium, by its address or as localhost",
              name);
    return -1;
}

int websocket_connect(const struct url *url, struct error *error)
{
    char version[MAX_ANSWER_SIZE];
    const char *path = url->path;
    if (strlen(path) <= 1) {
        int fd = ask(url, "/json/version", "", "}", version, error);
        if (fd < 0)
            return -1;
        close(fd);
        char *found = strstr(version, "/devtools/browser");
        path = found ? strsep(&found, "\"\r\n ") : "/";
    }
    /* The key only keeps caches from replaying a handshake, so any will do. */
    char answer[MAX_ANSWER_SIZE];
    int fd = ask(url, path,
                 "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                 "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n",
                 "\r\n\r\n", answer, error);
    if (fd < 0 || (strncmp(answer, "HTTP/1.1 101", strlen("HTTP/1.1 101")) == 0 &&
                   fcntl(fd, F_SETFL, O_NONBLOCK) == 0))
        return fd;
    close(fd);
    error_set(error, "the browser refuses a WebSocket at that URL");
    return -1;
}

void websocket_put_head(struct buffer *out, size_t length)
{
    buffer_put_u8(out, FINAL | TEXT);
    buffer_put_u8(
        out, MASKED | (length > UINT16_MAX ? HAS_64_BITS : (unsigned)MIN(length, HAS_16_BITS)));
    if (length > UINT16_MAX) {
        buffer_put_u32(out, 0);
        buffer_put_u32(out, (uint32_t)length);
    } else if (length >= HAS_16_BITS) {
        buffer_put_u16(out, (unsigned)length);
    }
    buffer_put_u32(out, 0); /* a mask that changes nothing */
}

static size_t head_size(const struct websocket_reader *self)
{
    unsigned length = self->head_length < 2 ? 0 : self->head[1] % MASKED;
    return length == HAS_64_BITS ? 10 : length == HAS_16_BITS ? 4 : 2;
}

void websocket_read(struct websocket_reader *self, const uint8_t *bytes, size_t length,
                    struct buffer *out)
{
    for (const uint8_t *end = bytes + length; bytes < end;) {
        if (self->head_length < head_size(self)) {
            uint8_t byte = self->head[self->head_length++] = *bytes++;
            self->left = self->head_length > 2                            ? self->left << 8 | byte
                         : self->head_length == 2 && head_size(self) == 2 ? byte % MASKED
                                                                          : 0;
        } else {
            size_t count = MIN(self->left, (size_t)(end - bytes));
            buffer_put(out, bytes, self->head[0] & CONTROL ? 0 : count);
            bytes += count;
            self->left -= count;
        }
        if (self->head_length < head_size(self) || self->left > 0)
            continue;
        if ((self->head[0] & (FINAL | CONTROL)) == FINAL)
            buffer_put_u8(out, 0);
        self->head_length = 0;
    }
}
