#include "stream/viewer_clipboard.h"

#include "encode/cut_text.h"

void viewer_clipboard_greet(struct viewer *viewer)
{
    if (admitted_role(viewer->link, viewer->owner->situation) == ROLE_CONTROL)
        cut_text_write_caps(delivery_message(&viewer->feed.delivery), CLIPBOARD_MAX_TEXT);
}

/* Queues the text, or a place for it if it is NULL, and takes the reference. */
static void paste(struct viewer_clipboard *self, struct viewer *viewer, struct blob *text)
{
    clipboard_on_paste(self->clipboard);
    viewer_input_paste(self->input, viewer, text);
    blob_unref(text);
}

/*
 * Pastes a message's text, or closes the viewer if the text is malformed or too long. Closing is
 * harsh, but the Ctrl+V that follows would otherwise paste whatever was there before.
 */
static void take_text(struct viewer_clipboard *self, struct viewer *viewer,
                      const struct rfb_cut_text *message)
{
    struct error error;
    struct blob *text = NULL;
    if (message->is_extended)
        text = cut_text_read_provide(message->bytes + 4, message->length - 4, CLIPBOARD_MAX_TEXT,
                                     &error);
    else if (message->length <= CLIPBOARD_MAX_TEXT)
        text = cut_text_read_latin1(message->bytes, message->length);
    else
        error_set(&error, "clipboard text of %zu bytes was sent; the limit is %d", message->length,
                  CLIPBOARD_MAX_TEXT);

    if (text)
        paste(self, viewer, text);
    else
        viewer_close(viewer, CLOSE_TOO_BIG, error.text);
}

typedef void text_writer(struct buffer *out, const struct blob *text);

/* Sends `*message`, and writes it first unless that was done for an earlier viewer. */
static void post(struct viewer *viewer, struct blob **message, text_writer *write,
                 const struct blob *text)
{
    if (!*message) {
        struct buffer bytes = {0};
        write(&bytes, text);
        *message = blob_from_buffer(&bytes);
    }
    delivery_post(&viewer->feed.delivery, *message);
}

static void write_notice(struct buffer *out, const struct blob *text)
{
    (void)text;
    cut_text_write_action(out, CUT_NOTIFY);
}

void viewer_clipboard_withdraw_offer(struct viewer_clipboard *self)
{
    blob_unref(self->offered);
    blob_unref(self->offered_message);
    self->offered = self->offered_message = NULL;
}

static bool is_about_text(const struct rfb_cut_text *message, uint32_t action)
{
    return !(message->flags & CUT_CAPS) && message->flags & CUT_FORMAT_TEXT &&
           message->flags & action;
}

bool viewer_clipboard_is_request(const struct rfb_cut_text *message)
{
    return is_about_text(message, CUT_REQUEST);
}

void viewer_clipboard_on_request(struct viewer_clipboard *self, struct viewer *viewer)
{
    if (self->offered && viewer->offer == self->offer)
        post(viewer, &self->offered_message, cut_text_write_provide, self->offered);
    viewer->offer = 0;
}

void viewer_clipboard_on_paste(struct viewer_clipboard *self, struct viewer *viewer,
                               const struct rfb_cut_text *message)
{
    if (is_about_text(message, CUT_NOTIFY)) {
        /* The text is a round trip away, and the Ctrl+V for it may be in this very packet. */
        cut_text_write_action(delivery_message(&viewer->feed.delivery), CUT_REQUEST);
        paste(self, viewer, NULL);
    } else if (message->bytes && (!message->is_extended || is_about_text(message, CUT_PROVIDE))) {
        take_text(self, viewer, message);
    }
}

bool viewer_clipboard_has_readers(const struct viewer_clipboard *self)
{
    const struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers->all, entry)
        if (viewer_may(viewer, RIGHT_READ_CLIPBOARD))
            return true;
    return false;
}

void viewer_clipboard_announce(struct viewer_clipboard *self, struct blob *text)
{
    viewer_clipboard_withdraw_offer(self);
    self->offered = blob_ref(text);
    self->offer++;

    struct blob *notice = NULL;
    struct blob *latin1 = NULL;
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers->all, entry) {
        if (!viewer_may(viewer, RIGHT_READ_CLIPBOARD))
            continue;
        if (viewer->feed.params.features.extended_clipboard) {
            post(viewer, &notice, write_notice, text);
            viewer->offer = self->offer;
        } else {
            post(viewer, &latin1, cut_text_write_latin1, text);
        }
        viewer->feed.on_output(&viewer->feed);
    }
    blob_unref(notice);
    blob_unref(latin1);
}
