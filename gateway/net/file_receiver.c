#include "net/file_receiver.h"

#include <errno.h>
#include <openssl/err.h>

#include "net/http.h"

enum {
    NOTHING_YET = -1
};

/* Reads without waiting. Gives the count, which is 0 if the client has gone; or NOTHING_YET. */
static ssize_t read_socket(struct connection *connection, uint8_t *bytes, size_t size)
{
    SSL *tls = lws_get_ssl(connection->wsi);
    if (!tls) {
        ssize_t count = recv(lws_get_socket_fd(connection->wsi), bytes, size, MSG_DONTWAIT);
        return count < 0 && errno != EAGAIN ? 0 : count;
    }
    ERR_clear_error();
    int count = SSL_read(tls, bytes, (int)size);
    int failure = SSL_get_error(tls, count);
    return failure == SSL_ERROR_WANT_READ || failure == SSL_ERROR_WANT_WRITE ? NOTHING_YET
                                                                             : MAX(count, 0);
}

static void add_bytes(struct file_receiver *self, const uint8_t *bytes, size_t length)
{
    struct buffer *arrived = &self->call->upload->arrived;
    if (self->is_chunked) {
        chunked_read(&self->chunked, bytes, length, arrived);
        return;
    }
    length = MIN(length, self->left);
    buffer_put(arrived, bytes, length);
    self->left -= length;
}

static bool expects_more(const struct file_receiver *self)
{
    return self->is_chunked ? self->chunked.state < CHUNKED_DONE : self->left > 0;
}

/* Reads at most `size` bytes, and gives what read_socket does. */
static ssize_t read_more(struct file_receiver *self, size_t size)
{
    struct buffer *arrived = &self->call->upload->arrived;
    if (self->is_chunked) {
        uint8_t *bytes = self->connection->owner->write_buffer;
        ssize_t count = read_socket(self->connection, bytes, MIN(size, CONNECTION_WRITE_SIZE));
        add_bytes(self, bytes, (size_t)MAX(count, 0));
        return count;
    }
    size = MIN(size, self->left);
    ssize_t count = read_socket(self->connection, buffer_reserve(arrived, size), size);
    arrived->length += (size_t)MAX(count, 0);
    self->left -= (size_t)MAX(count, 0);
    return count;
}

/* Reads what the upload has room for, hands it on, and waits for whichever side is behind. */
static void advance(void *context)
{
    struct file_receiver *self = context;
    if (!self->call || self->connection->dropped)
        return;
    struct upload *upload = self->call->upload;
    ssize_t count = 1;
    for (size_t room = upload_room(upload);
         self->has_socket && expects_more(self) && room > 0 && count > 0; room -= (size_t)count)
        if ((count = read_more(self, room)) == NOTHING_YET)
            break;
    if (count == 0 || self->chunked.state == CHUNKED_MALFORMED) {
        api_break_off(self->call, count == 0 ? "the request ended before its body did"
                                             : "the body's chunks are malformed");
        return;
    }
    upload->has_all = !expects_more(self);
    upload_advance(upload);
    /* TLS may hold bytes that no poll tells of. A socket that we do not write to is ready at once.
     */
    if (self->has_socket && expects_more(self) && upload_room(upload) > 0)
        connection_arm(self->connection, count == NOTHING_YET ? EPOLLIN : EPOLLIN | EPOLLOUT);
}

static void on_room(void *context)
{
    struct file_receiver *self = context;
    if (!self->call)
        return;
    if (self->owes_continue) /* only now, so that a refusal costs the client no bytes */
        http_write_continue(self->connection);
    self->owes_continue = false;
    api_note_progress(self->call);
    advance(self);
}

static void take_socket(struct file_receiver *self)
{
    self->has_socket = true;
    connection_take_over(self->connection, advance, self);
}

void file_receiver_start(struct file_receiver *self, struct connection *connection,
                         struct api_call *call, bool is_chunked)
{
    *self = (struct file_receiver){.connection = connection,
                                   .call = call,
                                   .is_chunked = is_chunked,
                                   .left = call->stated_size};
    self->owes_continue =
        expects_more(self) && lws_hdr_total_length(connection->wsi, WSI_TOKEN_HTTP_EXPECT) > 0;
    call->upload->on_room = (struct callback){on_room, self};
    connection_settle(connection);
    if (!expects_more(self))
        take_socket(self);
    advance(self);
}

void file_receiver_take(struct file_receiver *self, const uint8_t *bytes, size_t length)
{
    if (!self->call || self->has_socket)
        return;
    add_bytes(self, bytes, length);
    /* libwebsockets never sleeps while it knows of a TLS record that it has read only part of. */
    const SSL *tls = lws_get_ssl(self->connection->wsi);
    if (!tls || SSL_pending(tls) == 0 || !expects_more(self))
        take_socket(self);
    advance(self);
}

void file_receiver_stop(struct file_receiver *self)
{
    self->call = NULL;
}
