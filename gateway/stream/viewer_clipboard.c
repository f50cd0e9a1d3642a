#include "stream/viewer_clipboard.h"

#include <assert.h>
#include <stdlib.h>

#include "encode/cut_text.h"

#define SMALL_TEXT (64 * KIB) /* it takes well under a millisecond to pack or unpack */

/* A viewer's text, which a thread is reading. */
struct incoming_text {
    struct viewer_clipboard *owner;
    struct viewer *viewer;
    struct job job;
    struct rfb_cut_text message;
    struct buffer bytes; /* that the message points into */
    struct blob *text;
    struct error error;
};

void viewer_clipboard_greet(struct viewer *viewer)
{
    if (admitted_role(viewer->link, viewer->owner->situation) == ROLE_CONTROL)
        cut_text_write_caps(delivery_message(&viewer->feed.delivery), CLIPBOARD_MAX_TEXT);
}

/* Queues the clip, or a place for it if it is NULL, and takes the reference. */
static void paste(struct viewer_clipboard *self, struct viewer *viewer, struct blob *clip)
{
    clipboard_on_paste(self->clipboard);
    viewer_input_paste(self->input, viewer, clip);
    blob_unref(clip);
}

/* Gives the message's text, or NULL if that is malformed or too long. */
static struct blob *read_text(const struct rfb_cut_text *message, size_t max_length,
                              struct error *error)
{
    if (message->is_extended)
        return cut_text_read_provide(message->bytes + 4, message->length - 4, max_length, error);
    if (message->length <= max_length)
        return cut_text_read_latin1(message->bytes, message->length);
    error_set(error, "clipboard text of %zu bytes was sent; the limit is %zu", message->length,
              max_length);
    return NULL;
}

static void read_large_text(struct job *job, int worker)
{
    (void)worker;
    struct incoming_text *self = CONTAINER_OF(job, struct incoming_text, job);
    self->text = read_text(&self->message, CLIPBOARD_MAX_TEXT, &self->error);
}

/*
 * Pastes the text, or closes the viewer if there is none. Closing is harsh, but the Ctrl+V that
 * follows would otherwise paste whatever was there before.
 */
static void on_large_text(struct job *job)
{
    struct incoming_text *self = CONTAINER_OF(job, struct incoming_text, job);
    struct viewer_clipboard *owner = self->owner;
    struct viewer *viewer = self->viewer;
    if (!self->text)
        viewer_close(viewer, CLOSE_TOO_BIG, self->error.text);
    else if (viewer_may(viewer, RIGHT_WRITE_CLIPBOARD))
        paste(owner, viewer, self->text);
    else
        blob_unref(self->text);
    owner->viewers->incoming_text -= self->bytes.length;
    buffer_destroy(&self->bytes);
    free(self);
    viewer->is_pasting = false;
    owner->on_pasted(owner->context, viewer);
}

/* A short message may inflate to a long text, so only trying tells whether it is small. */
static void take_text(struct viewer_clipboard *self, struct viewer *viewer,
                      const struct rfb_cut_text *message)
{
    struct error ignored;
    struct blob *text =
        message->length <= SMALL_TEXT ? read_text(message, SMALL_TEXT, &ignored) : NULL;
    if (text) {
        paste(self, viewer, text);
        return;
    }
    struct incoming_text *incoming = must_calloc(1, sizeof *incoming);
    *incoming = (struct incoming_text){.owner = self,
                                       .viewer = viewer,
                                       .job = {.run = read_large_text, .done = on_large_text},
                                       .message = *message,
                                       .bytes = viewer->parser.text};
    viewer->parser.text = (struct buffer){0};
    viewer->is_pasting = true;
    workers_submit(self->worker, &incoming->job);
}

static void write_message(struct job *job, int worker)
{
    (void)worker;
    struct text_message *self = CONTAINER_OF(job, struct text_message, job);
    self->write(&self->job_bytes, self->job_text);
}

/* Sends the offered text to a viewer: at once, or else when the thread has written the message. */
static void post(struct text_message *self, struct viewer *viewer)
{
    struct blob *text = self->owner->offered;
    if (!self->bytes && text->length <= SMALL_TEXT) {
        struct buffer bytes = {0};
        self->write(&bytes, text);
        self->bytes = blob_from_buffer(&bytes);
    }
    viewer->awaited_text = self->bytes ? NULL : self;
    if (self->bytes) {
        delivery_post(&viewer->feed.delivery, self->bytes);
    } else if (!self->job_text) {
        self->job_text = blob_ref(text);
        workers_submit(self->owner->worker, &self->job);
    }
}

static void on_message_written(struct job *job)
{
    struct text_message *self = CONTAINER_OF(job, struct text_message, job);
    if (self->job_text == self->owner->offered && !self->bytes)
        self->bytes = blob_from_buffer(&self->job_bytes);
    buffer_destroy(&self->job_bytes);
    blob_unref(self->job_text);
    self->job_text = NULL;

    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->owner->viewers->all, entry) {
        if (viewer->awaited_text != self)
            continue;
        viewer->awaited_text = NULL;
        if (viewer_may(viewer, RIGHT_READ_CLIPBOARD)) {
            post(self, viewer);
            viewer->feed.on_output(&viewer->feed);
        }
    }
}

void viewer_clipboard_init(struct viewer_clipboard *self)
{
    struct job job = {.run = write_message, .done = on_message_written};
    self->provide = (struct text_message){cut_text_write_provide, .owner = self, .job = job};
    self->latin1 = (struct text_message){cut_text_write_latin1, .owner = self, .job = job};
}

void viewer_clipboard_withdraw_offer(struct viewer_clipboard *self)
{
    blob_unref(self->offered);
    blob_unref(self->provide.bytes);
    blob_unref(self->latin1.bytes);
    self->offered = self->provide.bytes = self->latin1.bytes = NULL;
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers->all, entry) {
        viewer->awaited_text = NULL;
        image_sender_stop(&viewer->image_sender);
    }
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
        post(&self->provide, viewer);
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

void viewer_clipboard_on_image(struct viewer_clipboard *self, struct viewer *viewer)
{
    static_assert((size_t)RFB_MAX_CUT_TEXT == CLIPBOARD_MAX_IMAGE, "the parser keeps to the limit");
    struct buffer *bytes = &viewer->parser.text;
    if (!starts_as_png(bytes->data, bytes->length)) {
        viewer_close(viewer, CLOSE_TOO_BIG, "the pasted image is not a PNG file");
        return;
    }
    self->viewers->incoming_text -= bytes->length;
    paste(self, viewer, blob_from_buffer(bytes));
}

static bool reads_images(const struct viewer *viewer)
{
    return viewer->feed.params.features.clipboard_images &&
           viewer_may(viewer, RIGHT_READ_CLIPBOARD);
}

enum clipboard_readers viewer_clipboard_readers(const struct viewer_clipboard *self)
{
    enum clipboard_readers readers = NO_READERS;
    const struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers->all, entry) {
        if (reads_images(viewer))
            return READERS_OF_IMAGES;
        if (viewer_may(viewer, RIGHT_READ_CLIPBOARD))
            readers = READERS_OF_TEXT;
    }
    return readers;
}

/* The text on offer stays for the viewers that take no images. */
static void announce_image(struct viewer_clipboard *self, struct blob *image)
{
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers->all, entry) {
        image_sender_stop(&viewer->image_sender);
        if (!reads_images(viewer))
            continue;
        viewer->offer = 0;
        viewer->awaited_text = NULL;
        image_sender_start(&viewer->image_sender, image, &viewer->feed.delivery);
        viewer->feed.on_output(&viewer->feed);
    }
}

static void announce_text(struct viewer_clipboard *self, struct blob *text)
{
    viewer_clipboard_withdraw_offer(self);
    self->offered = blob_ref(text);
    self->offer++;

    struct buffer bytes = {0};
    cut_text_write_action(&bytes, CUT_NOTIFY);
    struct blob *notice = blob_from_buffer(&bytes);
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers->all, entry) {
        if (!viewer_may(viewer, RIGHT_READ_CLIPBOARD))
            continue;
        if (viewer->feed.params.features.extended_clipboard) {
            delivery_post(&viewer->feed.delivery, notice);
            viewer->offer = self->offer;
        } else {
            post(&self->latin1, viewer);
        }
        viewer->feed.on_output(&viewer->feed);
    }
    blob_unref(notice);
}

void viewer_clipboard_announce(struct viewer_clipboard *self, struct blob *clip)
{
    if (clip_is_image(clip))
        announce_image(self, clip);
    else
        announce_text(self, clip);
}
