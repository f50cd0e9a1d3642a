#include "stream/viewer_input.h"

#include "stream/stream.h"

/* Closes the viewer if not. */
static bool has_room_for(struct viewer *viewer)
{
    bool is_full = viewer->stream->display->input.is_full(&viewer->stream->display->input);
    if (is_full)
        viewer_close(viewer, CLOSE_POLICY, "input came faster than the display takes it");
    return !is_full;
}

void viewer_input_take(struct viewer *viewer, const struct rfb_message *message)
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
    struct display_input *input = &stream->display->input;
    if (!has_room_for(viewer))
        return;
    if (is_press)
        broadcast_on_input(&stream->broadcast, &viewer->feed);
    if (is_key)
        held_input_key(&viewer->held, input, message->key.keysym, message->key.down);
    else
        held_input_pointer(&viewer->held, input, stream_screen(stream), message->pointer.x,
                           message->pointer.y, buttons & (viewer->held.buttons | pressed));
}

void viewer_input_paste(struct viewer *viewer, struct blob *text)
{
    if (has_room_for(viewer))
        viewer->stream->display->input.paste(&viewer->stream->display->input, viewer->person, text);
}

void viewer_input_send(struct stream *stream)
{
    stream->display->input.send(&stream->display->input);
}

bool viewer_input_may_resize(const struct stream *stream)
{
    return stream->settings.allows_resize && !stream->window && stream->display->is_open &&
           stream->display->resizer.is_available(&stream->display->resizer);
}

void viewer_input_resize(struct viewer *viewer, box_t size)
{
    struct stream *stream = viewer->stream;
    struct display_resizer *resizer = &stream->display->resizer;
    size = resizer->fit(resizer, size);
    box_t screen = stream_screen(stream);
    if (!viewer_input_may_resize(stream) || viewer->person != stream->turns.driver.id ||
        box_is_empty(size)) {
        viewer->feed.params.resize = RESIZE_REFUSED;
    } else if (size.x2 == screen.x2 && size.y2 == screen.y2 && !resizer->is_busy(resizer)) {
        viewer->feed.params.resize = RESIZE_NEEDLESS;
    } else {
        viewer->feed.params.resize = RESIZE_UNDER_WAY;
        resizer->set(resizer, size);
    }
}

void viewer_input_release(struct viewer *viewer)
{
    held_input_release(&viewer->held, &viewer->stream->display->input);
    viewer_input_send(viewer->stream);
}

void viewer_input_withdraw(struct viewer *viewer)
{
    struct display_input *input = &viewer->stream->display->input;
    input->withdraw(input, viewer->person);
    if (viewer->person == viewer->stream->turns.driver.id)
        input->release_all(input);
}

void viewer_input_change_driver(struct stream *stream, unsigned driver)
{
    struct display_input *input = &stream->display->input;
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &stream->viewers, entry) {
        viewer->held = (struct held_input){.owner = viewer->person};
        viewer->feed.is_driving = driver && viewer->person == driver;
    }
    broadcast_hide_overlay(&stream->broadcast);
    stream->display->resizer.set(&stream->display->resizer, (box_t){0});
    input->withdraw_others(input, driver);
    input->release_all(input);
    input->lock_out_others(input, driver && stream->settings.locks_xtest);
}
