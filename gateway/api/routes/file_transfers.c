/* api/routes/file_transfers.c: GET and PUT of /files, whose bodies are streamed. */
#include <string.h>

#include "api/core/file_calls.h"
#include "api/routes/handlers.h"

static void start_upload(struct api_call *call)
{
    const char *spelled = api_text(call, "path");
    if (spelled && *spelled && spelled[strlen(spelled) - 1] == '/') {
        api_fail(call, 400, "bad_request", "'path' ends in a slash; add the file's name");
        return;
    }
    char *path =
        require_room_for_task(call, call->parts->files) ? require_path(call, "path", NULL) : NULL;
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

void handle_download(struct api_call *call)
{
    struct download *download = call->work;
    if (!download) {
        char *path = require_room_for_task(call, call->parts->files)
                         ? require_path(call, "path", NULL)
                         : NULL;
        if (path)
            adopt_task(call, &download_start(call->parts->files, path)->task);
    } else if (call->is_overdue) {
        fail_with_slow_disk(call);
    } else if (call->download || download->task.is_busy) {
        return;
    } else if (download->task.failure) {
        fail_with_task(call, &download->task, NULL);
    } else {
        begin_sending(call, download, "application/octet-stream");
    }
}
