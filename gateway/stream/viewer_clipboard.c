#include "stream/viewer_clipboard.h"

#include "encode/cut_text.h"
#include "stream/stream.h"
#include "stream/viewer_input.h"
#include "util/log.h"

static bool takes_part(const struct viewer *viewer, enum clipboard_ways way)
{
    return viewer->state == VIEWER_WATCHING && viewer->role == ROLE_CONTROL &&
           !viewer->feed.curtain && viewer->stream->settings.clipboard & way;
}

bool clipboard_takes_from(const struct viewer *viewer)
{
    unsigned driver = viewer->stream->turns.driver.id;
    return takes_part(viewer, CLIPBOARD_IN) && (!driver || driver == viewer->person);
}

void clipboard_greet(struct viewer *viewer)
{
    if (viewer->role == ROLE_CONTROL)
        cut_text_write_caps(delivery_message(&viewer->feed.delivery), CLIPBOARD_MAX_TEXT);
}

/* Takes the text. */
static void paste(struct viewer *viewer, struct blob *text)
{
    viewer->stream->clipboard.holds_paste = true;
    viewer_input_paste(viewer, text);
    blob_unref(text);
}

/* Closing is harsh, but the Ctrl+V that follows would otherwise paste whatever was there before. */
static void take_text(struct viewer *viewer, const struct rfb_cut_text *message)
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
        paste(viewer, text);
    else
        viewer_close(viewer, CLOSE_TOO_BIG, error.text);
}

typedef void text_writer(struct buffer *out, const struct blob *text);

/* Written once, however many it goes to. */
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

static void withdraw_offer(struct clipboard *self)
{
    blob_unref(self->offered);
    blob_unref(self->offered_message);
    self->offered = self->offered_message = NULL;
}

void clipboard_forget(struct clipboard *self)
{
    withdraw_offer(self);
    self->holds_paste = self->holds_private = self->is_fetching_copy = false;
}

void clipboard_on_message(struct viewer *viewer, const struct rfb_cut_text *message)
{
    struct clipboard *clipboard = &viewer->stream->clipboard;
    uint32_t flags = message->flags;
    bool is_about_text = !(flags & CUT_CAPS) && flags & CUT_FORMAT_TEXT;

    if (is_about_text && flags & CUT_REQUEST && viewer->offer == clipboard->offer &&
        clipboard->offered) {
        post(viewer, &clipboard->offered_message, cut_text_write_provide, clipboard->offered);
        viewer->offer = 0;
    } else if (!clipboard_takes_from(viewer)) {
        return;
    } else if (is_about_text && flags & CUT_NOTIFY) {
        /* The text is a round trip away, and the Ctrl+V for it may be in this very packet. */
        cut_text_write_action(delivery_message(&viewer->feed.delivery), CUT_REQUEST);
        paste(viewer, NULL);
    } else if (message->bytes &&
               (!message->is_extended || (is_about_text && flags & CUT_PROVIDE))) {
        take_text(viewer, message);
    }
}

static bool has_audience(const struct stream *stream)
{
    const struct viewer *viewer;
    TAILQ_FOREACH (viewer, &stream->viewers, entry)
        if (takes_part(viewer, CLIPBOARD_OUT))
            return true;
    return false;
}

static void announce(struct stream *stream, struct blob *text)
{
    struct clipboard *self = &stream->clipboard;
    withdraw_offer(self);
    self->offered = blob_ref(text);
    self->offer++;

    struct blob *notice = NULL;
    struct blob *latin1 = NULL;
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &stream->viewers, entry) {
        if (!takes_part(viewer, CLIPBOARD_OUT))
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

/* What one viewer pastes goes to no other. Of one window, only what was copied in it leaves. */
void clipboard_on_copy(struct stream *stream)
{
    struct display_clipboard *clipboard = &stream->display->clipboard;
    bool is_copy = clipboard->source(clipboard) != COPY_BY_NOBODY;
    bool is_theirs = clipboard->source(clipboard) == COPY_IN_TARGET;
    stream->clipboard.holds_private |= is_copy && stream->turns.control.is_private;
    stream->clipboard.is_fetching_copy = is_theirs && has_audience(stream);
    if (stream->clipboard.is_fetching_copy)
        clipboard->fetch(clipboard);
    events_wake(&stream->events);
}

void clipboard_on_fetched(struct stream *stream)
{
    struct clipboard_content content =
        stream->display->clipboard.content(&stream->display->clipboard);
    if (stream->clipboard.is_fetching_copy && content.state == CLIPBOARD_TOO_LONG)
        log_warning("copied text was not sent to viewers: it is over the limit of %d bytes",
                    CLIPBOARD_MAX_TEXT);
    else if (stream->clipboard.is_fetching_copy && content.text->length > 0)
        announce(stream, content.text);
    stream->clipboard.is_fetching_copy = false;
    events_wake(&stream->events);
}

void clipboard_set(struct stream *stream, struct blob *text)
{
    stream->clipboard.holds_paste = false;
    stream->display->clipboard.set(&stream->display->clipboard, text);
    if (!stream->window)
        announce(stream, text);
}

void clipboard_wipe(struct stream *stream)
{
    struct clipboard *self = &stream->clipboard;
    if (!self->holds_paste && !self->holds_private)
        return;
    stream->display->clipboard.wipe(&stream->display->clipboard, self->holds_private);

    self->holds_paste = self->holds_private = self->is_fetching_copy = false;
}
