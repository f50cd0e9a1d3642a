/* api/routes/clipboard.c: /clipboard. */
#include <string.h>

#include "api/routes/handlers.h"

/*
 * Answers with the clipboard's text. It first awaits a scan of the windows, which is a round trip
 * to X, so that we have heard of any copy made before the request.
 */
void handle_get_clipboard(struct api_call *call)
{
    if (!require_windows(call))
        return;
    if (clipboard_is_hidden_from(call->parts->clipboard, api_rights(call))) {
        api_answer(call, 200, json_pack("{ss}", "text", ""));
        return;
    }
    struct clipboard_content content = clipboard_read(call->parts->clipboard, !call->has_started);
    call->has_started = true;
    if (content.state == CLIPBOARD_KNOWN)
        api_answer(call, 200,
                   json_pack("{so}", "text",
                             json_stringn_nocheck((const char *)content.text->data,
                                                  content.text->length)));
    else if (content.state == CLIPBOARD_TOO_LONG)
        api_fail(call, 413, "clipboard_too_large",
                 "the clipboard's text is over the limit of %d bytes", CLIPBOARD_MAX_TEXT);
    else if (content.state == CLIPBOARD_STUCK || call->is_overdue)
        api_fail(call, 504, "clipboard_stuck",
                 "the program that owns the clipboard does not answer; copy again, or set the "
                 "clipboard");
}

static bool set_text(struct api_call *call)
{
    const char *text = api_text(call, "text");
    size_t length = strlen(text);
    if (length > CLIPBOARD_MAX_TEXT)
        return api_fail(call, 413, "clipboard_too_large", "'text' is over the limit of %d bytes",
                        CLIPBOARD_MAX_TEXT);
    struct buffer bytes = {0};
    buffer_put(&bytes, text, length);
    json_object_del(call->input, "text");
    struct blob *blob = blob_from_buffer(&bytes);
    clipboard_set(call->parts->clipboard, blob);
    blob_unref(blob);
    call->has_acted = true;
    return true;
}

void handle_put_clipboard(struct api_call *call)
{
    if (require_display(call) && (call->has_acted || set_text(call)) && require_windows(call))
        api_answer(call, 204, NULL);
}
