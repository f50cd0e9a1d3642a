#include "stream/viewer_messages.h"

/* One message, with all that a handler needs. */
struct received {
    const struct viewer_messages *to;
    struct viewer *viewer;
    const struct rfb_message *message;
    uint64_t now_us;
};

typedef void message_handler(const struct received *received);

static void set_params(const struct received *received)
{
    struct feed *feed = &received->viewer->feed;
    client_params_on_message(&feed->params, received->message, &feed->delivery, received->now_us);
}

static void set_encodings(const struct received *received)
{
    const struct rfb_features *features = &received->viewer->feed.params.features;
    bool had_extended_clipboard = features->extended_clipboard;
    bool had_images = features->clipboard_images;
    set_params(received);
    if (features->extended_clipboard && !had_extended_clipboard)
        viewer_clipboard_greet(received->viewer);
    if (features->clipboard_images && !had_images)
        image_sender_greet(&received->viewer->feed.delivery);
}

static void take_fence(const struct received *received)
{
    const struct congestion *congestion = &received->viewer->feed.delivery.congestion;
    unsigned awaited = congestion->count;
    set_params(received);
    if (congestion->count < awaited)
        histogram_add(&received->viewer->owner->round_trips, congestion->last_rtt_us);
}

static void send_key(const struct received *received)
{
    const struct rfb_message *message = received->message;
    if (message->key.down &&
        handover_take_press(received->to->handover, received->viewer, message->key.keysym))
        return;
    viewer_input_key(received->to->input, received->viewer, message->key.keysym, message->key.down);
}

static void send_pointer(const struct received *received)
{
    const struct rfb_message *message = received->message;
    viewer_input_pointer(received->to->input, received->viewer, message->pointer.x,
                         message->pointer.y, message->pointer.buttons);
}

/*
 * Notes the buttons of a refused pointer message, so that one which is still held once the viewer
 * may click does not count as a new press.
 */
static void note_buttons(const struct received *received)
{
    received->viewer->buttons = received->message->pointer.buttons;
}

static void resize(const struct received *received)
{
    viewer_input_resize(received->to->input, received->viewer, received->message->size);
}

static void refuse_resize(const struct received *received)
{
    received->viewer->feed.params.resize = RESIZE_REFUSED;
}

static bool asks_for_text(const struct rfb_message *message)
{
    return viewer_clipboard_is_request(&message->cut_text);
}

static void send_text(const struct received *received)
{
    viewer_clipboard_on_request(received->to->clipboard, received->viewer);
}

static void paste(const struct received *received)
{
    viewer_clipboard_on_paste(received->to->clipboard, received->viewer,
                              &received->message->cut_text);
}

static void paste_image(const struct received *received)
{
    viewer_clipboard_on_image(received->to->clipboard, received->viewer);
}

static void send_image_piece(const struct received *received)
{
    struct viewer *viewer = received->viewer;
    image_sender_continue(&viewer->image_sender, received->message->image_number,
                          &viewer->feed.delivery);
}

/* The messages and their rights. The first row that fits is taken. */
static const struct row {
    enum rfb_client_message type;
    rights_t needs;
    message_handler *handle;
    message_handler *on_refused;                        /* may be NULL */
    bool (*only_if)(const struct rfb_message *message); /* may be NULL */
} rows[] = {
    /* clang-format off */
    /* Anyone may ask for updates. Without RIGHT_SEE_PIXELS, they hold a curtain. */
    {RFB_SET_PIXEL_FORMAT,          RIGHT_CONNECT,         .handle = set_params},
    {RFB_SET_ENCODINGS,             RIGHT_CONNECT,         .handle = set_encodings},
    {RFB_UPDATE_REQUEST,            RIGHT_CONNECT,         .handle = set_params},
    {RFB_ENABLE_CONTINUOUS_UPDATES, RIGHT_CONNECT,         .handle = set_params},
    {RFB_CLIENT_FENCE,              RIGHT_CONNECT,         .handle = take_fence},
    {RFB_KEY_EVENT,                 RIGHT_SEND_INPUT,      .handle = send_key},
    {RFB_POINTER_EVENT,             RIGHT_SEND_INPUT,      .handle = send_pointer, .on_refused = note_buttons},
    {RFB_SET_DESKTOP_SIZE,          RIGHT_RESIZE,          .handle = resize,       .on_refused = refuse_resize},
    {RFB_CLIENT_CUT_TEXT,           RIGHT_READ_CLIPBOARD,  .handle = send_text,    .only_if = asks_for_text},
    {RFB_CLIENT_CUT_TEXT,           RIGHT_WRITE_CLIPBOARD, .handle = paste},
    {RFB_PASTE_IMAGE,               RIGHT_WRITE_CLIPBOARD, .handle = paste_image},
    {RFB_NEXT_IMAGE_PIECE,          RIGHT_READ_CLIPBOARD,  .handle = send_image_piece},
    /* clang-format on */
};

void viewer_messages_take(const struct viewer_messages *self, struct viewer *viewer,
                          const struct rfb_message *message, uint64_t now_us)
{
    client_params_answer_waiting_fence(&viewer->feed.params, &viewer->feed.delivery);
    for (const struct row *row = rows; row < rows + ARRAY_LENGTH(rows); row++) {
        if (row->type != message->type || (row->only_if && !row->only_if(message)))
            continue;
        message_handler *handle = viewer_may(viewer, row->needs) ? row->handle : row->on_refused;
        if (handle)
            handle(&(struct received){self, viewer, message, now_us});
        return;
    }
}
