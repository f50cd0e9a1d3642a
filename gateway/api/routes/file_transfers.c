/* api/routes/file_transfers.c: GET and PUT of /files, whose bodies are streamed. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/core/file_calls.h"
#include "api/routes/handlers.h"
#include "util/byte_range.h"
#include "util/text.h"

static void start_upload(struct api_call *call)
{
    const char *spelled = api_text(call, "path");
    if (spelled && *spelled && spelled[strlen(spelled) - 1] == '/') {
        api_fail(call, 400, "bad_request", "'path' ends in a slash; add the file's name");
        return;
    }
    char *path = require_room_for_task(call) ? require_path(call, "path", NULL) : NULL;
    if (!path)
        return;
    call->upload = upload_start(call->parts->files, path, call->stated_size,
                                api_boolean(call, "overwrite", true));
    adopt_task(call, &call->upload->task);
}

void handle_upload(struct api_call *call)
{
    struct upload *upload = call->upload;
    if (!upload) {
        start_upload(call);
    } else if (upload->state == UPLOAD_FAILED) {
        fail_with_task(call, &upload->task, NULL);
    } else if (upload->state == UPLOAD_PUBLISHED && upload->has_replaced) {
        api_answer(call, 204, NULL);
    } else if (upload->state == UPLOAD_PUBLISHED) {
        api_answer(call, 201, describe_file_entry(&call->parts->files->root, &upload->entry));
    } else if (call->is_overdue && (upload->task.is_busy || upload->has_all)) {
        fail_with_slow_disk(call);
    } else if (call->is_overdue) {
        api_fail(call, 408, "upload_stalled",
                 "no more of the file came for a minute, or the gateway is stopping");
    } else if (upload->state == UPLOAD_WRITTEN) {
        call->has_acted = true;
        upload_publish(upload);
    }
}

/* Tells a browser to save the file under its name, and never to render it. */
static void add_attachment_headers(struct api_call *call, const char *name)
{
    struct buffer valid = {0};
    struct buffer escaped = {0};
    text_put_valid(&valid, name, strlen(name));
    url_put_escaped(&escaped, buffer_text(&valid));
    char *plain = buffer_text(&valid);
    for (char *c = plain; *c; c++)
        if ((uint8_t)*c < ' ' || (uint8_t)*c > '~' || strchr("\"\\%;", *c))
            *c = '_';
    bool is_short = valid.length <= NAME_MAX; /* bytes that are not UTF-8 make it longer */
    api_add_header(call, "Content-Security-Policy: sandbox; default-src 'none'");
    api_add_header(call, "Content-Disposition: attachment; filename=\"%.*s\"%s%s", NAME_MAX, plain,
                   is_short ? "; filename*=UTF-8''" : "", is_short ? buffer_text(&escaped) : "");
    buffer_destroy(&escaped);
    buffer_destroy(&valid);
}

static void begin_sending(struct api_call *call, struct download *download)
{
    uint64_t size = (uint64_t)download->state.st_size;
    struct byte_range range = byte_range_parse(call->range, size);
    if (range.kind == RANGE_BEYOND_END) {
        api_add_header(call, "Content-Range: bytes */%" PRIu64, size);
        api_fail(call, 416, "bad_range", "the Range is beyond the file's %" PRIu64 " bytes", size);
        return;
    }
    if (range.kind == RANGE_PART)
        api_add_header(call, "Content-Range: bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, range.offset,
                       range.offset + range.size - 1, size);
    api_add_header(call, "Accept-Ranges: bytes");
    add_attachment_headers(call, basename(download->task.path));
    download->offset = range.offset;
    download->left = range.size;
    call->download = download;
    call->download_status = range.kind == RANGE_PART ? 206 : 200;
    call->file_type = "application/octet-stream";
    api_note_progress(call);
    call->on_download(call);
}

void handle_download(struct api_call *call)
{
    struct download *download = call->work;
    if (!download) {
        char *path = require_room_for_task(call) ? require_path(call, "path", NULL) : NULL;
        if (path)
            adopt_task(call, &download_start(call->parts->files, path)->task);
    } else if (call->is_overdue) {
        fail_with_slow_disk(call);
    } else if (call->download || download->task.is_busy) {
        return;
    } else if (download->task.failure) {
        fail_with_task(call, &download->task, NULL);
    } else {
        begin_sending(call, download);
    }
}
