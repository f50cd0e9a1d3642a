#include "stream/gate.h"

#include "stream/stream.h"

void gate_take(struct viewer *viewer, const struct rfb_message *message)
{
    struct stream *stream = viewer->stream;
    if (viewer->role != ROLE_CONTROL || viewer->feed.curtained)
        return;
    struct x11_input *input = &stream->display->input;
    if (x11_input_is_full(input)) {
        viewer_close(viewer, CLOSE_POLICY, "input came faster than the display takes it");
        return;
    }
    bool is_key = message->type == RFB_KEY_EVENT;
    if (is_key ? message->key.down : message->pointer.buttons & ~viewer->hands.buttons)
        broadcast_on_input(&stream->broadcast, &viewer->feed);

    if (is_key)
        hands_key(&viewer->hands, input, message->key.keysym, message->key.down);
    else
        hands_pointer(&viewer->hands, input, stream_screen(stream), message->pointer.x,
                      message->pointer.y, message->pointer.buttons);
}

void gate_send(struct stream *stream)
{
    x11_input_send(&stream->display->input);
}

void gate_release(struct viewer *viewer)
{
    hands_release(&viewer->hands, &viewer->stream->display->input);
    gate_send(viewer->stream);
}

void gate_withdraw(struct viewer *viewer)
{
    x11_input_withdraw(&viewer->stream->display->input, viewer->id);
}
