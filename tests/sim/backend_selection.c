/* The fake display's clipboard, which holds one mark, and its note. */
#include "world.h"

static void forget(struct backend *self)
{
    blob_unref(self->heard.clipboard.text);
    blob_unref(self->heard.clipboard.image);
    self->heard.clipboard = (struct clipboard_content){.state = CLIPBOARD_UNKNOWN};
    self->heard.clipboard_serial++;
}

void selection_on_new_owner(struct backend *self, const struct message *event)
{
    forget(self);
    self->heard.is_programs_copy = event->number;
    self->display->listener.on_copy(self->display->listener.context);
}

static enum copy_source source(const struct display_clipboard *clipboard)
{
    return BACKEND_OF(clipboard)->heard.is_programs_copy ? COPY_IN_TARGET : COPY_BY_NOBODY;
}

static struct clipboard_content content(const struct display_clipboard *clipboard)
{
    return BACKEND_OF(clipboard)->heard.clipboard;
}

static struct blob *make_clip(const char *start, const char *text)
{
    struct buffer bytes = {0};
    buffer_printf(&bytes, "%s%s", start, text);
    return blob_from_buffer(&bytes);
}

static void on_image(struct backend *self, const struct message *reply)
{
    if (reply->number != self->heard.clipboard_serial)
        return;
    self->heard.clipboard.image = make_clip(MARK_IMAGE_START, reply->text);
    self->heard.clipboard.image_state = CLIPBOARD_KNOWN;
    self->display->listener.on_fetched(self->display->listener.context);
}

static void on_text(struct backend *self, const struct message *reply)
{
    if (reply->number != self->heard.clipboard_serial)
        return;
    self->heard.clipboard.text = make_clip("", reply->text);
    self->heard.clipboard.state = CLIPBOARD_KNOWN;
    self->display->listener.on_fetched(self->display->listener.context);
}

static void on_no_text(struct backend *self, const struct message *reply)
{
    if (reply->number == self->heard.clipboard_serial)
        self->heard.clipboard.image_state = CLIPBOARD_FETCHING;
    on_text(self, reply);
}

static void read_text(struct backend *self, const struct message *request)
{
    char text[MARK_TEXT_SIZE];
    mark_as_text(self->desktop->clipboard, text);
    backend_notify(self, (struct message){on_text, request->number, .text = strdup(text)});
}

/* Every third mark turns out to be an image, which comes after the news that there is no text. */
static void read_text_or_image(struct backend *self, const struct message *request)
{
    if (self->desktop->clipboard % 3 != 1) {
        read_text(self, request);
        return;
    }
    char text[MARK_TEXT_SIZE];
    mark_as_text(self->desktop->clipboard, text);
    backend_notify(self, (struct message){on_no_text, request->number, .text = strdup("")});
    backend_notify(self, (struct message){on_image, request->number, .text = strdup(text)});
}

static void fetch(struct display_clipboard *clipboard, bool or_image)
{
    struct backend *self = BACKEND_OF(clipboard);
    if (self->heard.clipboard.state != CLIPBOARD_UNKNOWN)
        return;
    self->heard.clipboard.state = CLIPBOARD_FETCHING;
    backend_request(self, (struct message){or_image ? read_text_or_image : read_text,
                                           .number = self->heard.clipboard_serial});
}

static void own(struct backend *self, const struct message *request)
{
    desktop_set_clipboard(self->desktop, request->number, true);
}

static void set(struct display_clipboard *clipboard, struct blob *text)
{
    struct backend *self = BACKEND_OF(clipboard);
    input_check_right(self->world, &(struct queued_input){{.type = INPUT_PASTE}, THE_API, NULL});
    backend_request(self, (struct message){own, .number = mark_in_text(text->data, text->length)});
}

static void disown(struct backend *self, const struct message *request)
{
    if (request->number || self->desktop->is_clipboard_gateways)
        desktop_set_clipboard(self->desktop, 0, false);
}

static void wipe(struct display_clipboard *clipboard, bool whoever_owns_it)
{
    forget(BACKEND_OF(clipboard));
    backend_request(BACKEND_OF(clipboard), (struct message){disown, .number = whoever_owns_it});
}

static void mark_privacy(struct backend *self, const struct message *request)
{
    if (!request->number && self->desktop->is_clipboard_touched)
        desktop_set_clipboard(self->desktop, 0, false);
    self->desktop->is_clipboard_touched = false;
}

/* The end of a private turn wipes what was copied in it, whether or not the news has come. */
static void set_private(struct display_clipboard *clipboard, bool is_private)
{
    if (!is_private)
        forget(BACKEND_OF(clipboard));
    backend_request(BACKEND_OF(clipboard), (struct message){mark_privacy, .number = is_private});
}

static const char *read_note(const struct display_note *note)
{
    const char *text = BACKEND_OF(note)->heard.note;
    return *text ? text : NULL;
}

static void keep_note(struct backend *self, const struct message *request)
{
    snprintf(self->desktop->note, sizeof self->desktop->note, "%s", request->text);
}

static void write_note(struct display_note *note, const char *text)
{
    struct backend *self = BACKEND_OF(note);
    CHECK(!text || strlen(text) < sizeof self->heard.note, "the note is too long");
    backend_request(self, (struct message){keep_note, .text = strdup(text ? text : "")});
}

void selection_open(struct backend *self)
{
    memcpy(self->heard.note, self->desktop->note, sizeof self->heard.note);
    self->display->note =
        (struct display_note){.backend = self, .read = read_note, .write = write_note};
    self->display->clipboard = (struct display_clipboard){
        .backend = self,
        .source = source,
        .content = content,
        .fetch = fetch,
        .set = set,
        .wipe = wipe,
        .set_private = set_private,
    };
}

void selection_close(struct backend *self)
{
    forget(self);
}
