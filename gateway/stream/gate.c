#include "stream/gate.h"

#include "stream/stream.h"

void gate_take(struct viewer *viewer, const struct rfb_message *message)
{
    /* A button that went down in someone else's turn is no click in the next. */
    bool is_key = message->type == RFB_KEY_EVENT;
    unsigned buttons = is_key ? viewer->buttons : message->pointer.buttons;
    unsigned pressed = buttons & ~viewer->buttons;
    bool is_press = is_key ? message->key.down : pressed != 0;
    viewer->buttons = buttons;
    if (viewer->role != ROLE_CONTROL || viewer->feed.curtain || !turns_on_input(viewer, is_press))
        return;

    struct stream *stream = viewer->stream;
    struct x11_input *input = &stream->display->input;
    if (x11_input_is_full(input)) {
        viewer_close(viewer, CLOSE_POLICY, "input came faster than the display takes it");
        return;
    }
    if (is_press)
        broadcast_on_input(&stream->broadcast, &viewer->feed);
    if (is_key)
        hands_key(&viewer->hands, input, message->key.keysym, message->key.down);
    else
        hands_pointer(&viewer->hands, input, stream_screen(stream), message->pointer.x,
                      message->pointer.y, buttons & (viewer->hands.buttons | pressed));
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
    struct x11_input *input = &viewer->stream->display->input;
    x11_input_withdraw(input, viewer->person);
    if (viewer->person == viewer->stream->turns.driver.id)
        x11_input_release_all(input);
}

void gate_change_driver(struct stream *stream, unsigned driver)
{
    struct x11_input *input = &stream->display->input;
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &stream->viewers, entry)
        viewer->hands = (struct hands){.owner = viewer->person};
    x11_input_withdraw_others(input, driver);
    x11_input_release_all(input);
    x11_xtest_lock(&input->xtest, driver && stream->settings.locks_xtest);
    x11_flush(input->connection);
}
