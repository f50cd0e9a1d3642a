#include "stream/viewer_reader.h"

#include "stream/viewers.h"

#define MAX_INCOMING_TEXT (32 * MIB) /* of all viewers */
#define MAX_BACKLOG (512 * KIB) /* of replies to a viewer that asks and asks and does not read */

static void check_password(const struct viewer_reader *self, struct viewer *viewer)
{
    struct admission admission = viewers_check_room(
        viewer->owner, admit_by_password(self->access, viewer->peer.source,
                                         viewer->handshake.challenge, viewer->handshake.store));
    const char *refusal = admission.verdict == ADMITTED ? NULL : verdict_text(admission.verdict);
    enum rfb_security_result result = !refusal ? RFB_SECURITY_OK
                                      : admission.verdict == TOO_MANY_TRIES
                                          ? RFB_SECURITY_TOO_MANY_TRIES
                                          : RFB_SECURITY_FAILED;
    rfb_handshake_judge(&viewer->handshake, result, refusal,
                        delivery_message(&viewer->feed.delivery));
    if (refusal)
        viewer_close(viewer, verdict_close_code(admission.verdict), refusal);
    else
        viewer_admit(viewer, &admission);
}

static void join(const struct viewer_reader *self, struct viewer *viewer)
{
    viewer->person =
        viewer->session ? viewer->session->person : sessions_new_person(&self->access->sessions);
    handover_on_join(self->handover, viewer);
    viewer_start_watching(viewer);
}

static void read_handshake(const struct viewer_reader *self, struct viewer *viewer,
                           struct rfb_input *input)
{
    struct error error;
    switch (rfb_handshake_read(&viewer->handshake, input, delivery_message(&viewer->feed.delivery),
                               &error)) {
    case RFB_HANDSHAKE_NOT_YET:
        break;
    case RFB_HANDSHAKE_PASSWORD:
        check_password(self, viewer);
        break;
    case RFB_HANDSHAKE_DONE:
        join(self, viewer);
        break;
    case RFB_HANDSHAKE_FAILED:
        viewer_close(viewer, CLOSE_PROTOCOL_ERROR, error.text);
        break;
    }
}

static void limit_incoming_text(struct viewer *viewer)
{
    if (viewer->owner->incoming_text > MAX_INCOMING_TEXT)
        viewer_close(viewer, CLOSE_TOO_BIG, "too much clipboard text is arriving at once");
}

static void read_message(const struct viewer_reader *self, struct viewer *viewer,
                         struct rfb_input *input, uint64_t now_us)
{
    struct rfb_parser *parser = &viewer->parser;
    struct rfb_message message;
    struct error error;
    parser->keeps_text = viewer_may(viewer, RIGHT_WRITE_CLIPBOARD);
    size_t *incoming = &viewer->owner->incoming_text;
    *incoming -= parser->text.length;
    enum rfb_parser_result result = rfb_parser_read(parser, input, &message, &error);
    *incoming += parser->text.length;
    switch (result) {
    case RFB_PARSER_NOT_YET:
        if (parser->text.length > 0)
            limit_incoming_text(viewer);
        break;
    case RFB_PARSER_MESSAGE:
        viewer_messages_take(&self->messages, viewer, &message, now_us);
        *incoming -= parser->text.length;
        buffer_destroy(&parser->text);
        if (delivery_backlog(&viewer->feed.delivery) > MAX_BACKLOG)
            viewer_close(viewer, CLOSE_TOO_SLOW, "viewer too slow");
        break;
    case RFB_PARSER_FAILED:
        viewer_close(viewer, CLOSE_PROTOCOL_ERROR, error.text);
        break;
    }
}

/* Reads all of the input, or as far as the end of a text that a thread has to read. */
static void read_input(const struct viewer_reader *self, struct viewer *viewer,
                       struct rfb_input *input)
{
    uint64_t now_us = clock_now_us();
    while (viewer->state == VIEWER_GREETING && input->length > 0)
        read_handshake(self, viewer, input);
    while (viewer->state == VIEWER_WATCHING && input->length > 0 && !viewer->is_pasting)
        read_message(self, viewer, input, now_us);
    if (!viewer->is_pasting) {
        viewer->received += viewer->uncounted;
        viewer->uncounted = 0;
    }
    if (viewer->state == VIEWER_CLOSED)
        return;

    if (viewer->state == VIEWER_WATCHING)
        viewer_input_send(self->messages.input);
    viewer_flush(viewer);
    viewer_serve(viewer);
}

void viewer_reader_take(const struct viewer_reader *self, struct viewer *viewer,
                        const uint8_t *bytes, size_t length)
{
    struct rfb_input input = {bytes, length};
    viewer->uncounted += length;
    if (!viewer->is_pasting)
        read_input(self, viewer, &input);
    if (viewer->state == VIEWER_WATCHING && input.length > 0) {
        buffer_put(&viewer->postponed, input.bytes, input.length);
        viewer->owner->incoming_text += input.length;
        limit_incoming_text(viewer);
    }
}

void viewer_reader_resume(const struct viewer_reader *self, struct viewer *viewer)
{
    struct buffer *postponed = &viewer->postponed;
    struct rfb_input input = {(const uint8_t *)buffer_text(postponed), postponed->length};
    rfb_input_skip(&input, viewer->postponed_start);
    viewer->owner->incoming_text -= postponed->length; /* or a text among them would count twice */
    read_input(self, viewer, &input);
    if (input.length == 0)
        buffer_destroy(postponed);
    viewer->owner->incoming_text += postponed->length;
    viewer->postponed_start = postponed->length - input.length;
    if (viewer->has_hung_up)
        viewer_free(viewer);
}
