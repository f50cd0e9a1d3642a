#include "net/file_sender.h"

#include "net/http.h"

static void on_writable(void *context)
{
    struct file_sender *self = context;
    struct connection *connection = self->connection;
    struct download *download = self->call->download;
    if (download->task.is_busy)
        return;
    if (!http_flush(connection))
        connection_arm(connection, EPOLLOUT);
    else if (download->left == 0)
        http_end_response(connection);
    else if (lws_is_ssl(connection->wsi))
        download_read(download);
    else
        download_send(download, lws_get_socket_fd(connection->wsi));
}

static void on_piece(void *context)
{
    struct file_sender *self = context;
    struct connection *connection = self->connection;
    const struct download *download = self->call->download;
    /* The head has promised a length, so the client can tell that the body was cut short. */
    if (download->task.failure)
        connection_drop(connection);
    if (connection->dropped)
        return;
    connection->unsent = download->piece.data;
    connection->unsent_size = download->piece.length;
    api_note_progress(self->call);
    connection_arm(connection, EPOLLOUT);
}

void file_sender_start(struct file_sender *self, struct connection *connection,
                       struct api_call *call)
{
    *self = (struct file_sender){connection, call};
    call->download->on_piece = (struct callback){on_piece, self};
    struct buffer headers = {0};
    buffer_printf(&headers, "Cache-Control: no-store\r\n%s", call->header);
    http_write_head(connection, &(struct http_response){.status = call->download_status,
                                                        .content_type = call->file_type,
                                                        .headers = buffer_text(&headers),
                                                        .body_size = call->download->left});
    buffer_destroy(&headers);
    connection_take_over(connection, on_writable, self);
    connection_arm(connection, EPOLLOUT);
}
