#include "api/routes/recordings.h"

#include <errno.h>
#include <string.h>

#include "api/core/file_calls.h"
#include "api/routes/handlers.h"
#include "record/catalog.h"

#define DISK_TIMEOUT_US (60 * SECOND_US)

static struct files *files_of(const struct api_call *call)
{
    return call->parts->recorder->parts.files;
}

/* The id is not repeated: it may be a key, given by mistake. */
static void fail_as_missing(struct api_call *call)
{
    api_fail(call, 404, "recording_not_found",
             "no recording has that id; GET /recordings lists them");
}

/* Returns whether the call's task has succeeded. If it has failed, the call is answered. */
static bool await_task(struct api_call *call)
{
    const struct file_task *task = call->work;
    if (task->is_busy && call->is_overdue)
        fail_with_slow_disk(call);
    else if (task->is_busy || !task->failure)
        return !task->is_busy;
    else if (task->failure == ENOENT)
        fail_as_missing(call);
    else if (task->failure == EBUSY)
        api_fail(call, 409, "still_recording", "the recording is being made; stop it first");
    else if (task->failure >= BENEATH_OUTSIDE)
        api_fail(call, 500, "file_error",
                 "--record-dir has been removed, or holds no regular file");
    else
        fail_with_task(call, task, NULL);
    return false;
}

/* Puts what the recorder knows of a failure in place of what the files say. */
static void correct(const struct api_call *call, json_t *found)
{
    const struct recording *recording =
        recorder_find(call->parts->recorder, json_string_value(json_object_get(found, "id")));
    if (recording && recording->has_failed)
        json_object_update_new(found, json_pack("{ss ss ss}", "state", "failed", "cause",
                                                recording->cause, "error", recording->error.text));
}

const json_t *require_recording(struct api_call *call, const char *id)
{
    if (!call->work && require_room_for_task(call, files_of(call)))
        adopt_task(call, &catalog_find(files_of(call), id)->task);
    if (!call->work || !await_task(call))
        return NULL;
    json_t *found = json_array_get(((struct catalog *)call->work)->found, 0);
    correct(call, found);
    return found;
}

void handle_list_recordings(struct api_call *call)
{
    if (!call->work && require_room_for_task(call, files_of(call)))
        adopt_task(call, &catalog_list(files_of(call))->task);
    if (!call->work || !await_task(call))
        return;
    json_t *found = ((struct catalog *)call->work)->found;
    for (size_t i = 0; i < json_array_size(found); i++)
        correct(call, json_array_get(found, i));
    /* A copy, since a thread frees the task's. */
    api_answer(call, 200, json_pack("{so}", "recordings", json_deep_copy(found)));
}

void handle_get_recording(struct api_call *call)
{
    const json_t *found = require_recording(call, call->id);
    if (found)
        api_answer(call, 200, json_deep_copy(found));
}

static void fail_as_failed(struct api_call *call, const char *error)
{
    api_fail(call, 507, "recording_failed",
             "the recording has ended, and keeps what was written: %s", error);
}

static void start_recording(struct api_call *call)
{
    const struct window *window;
    if (!require_room_to_wait(call) || !require_display(call) || !require_window(call, &window))
        return;
    const struct recording *recording =
        recorder_start(call->parts->recorder, window ? window->id : 0, api_text(call, "label"));
    if (!recording) {
        api_fail(call, 429, "too_many_recordings",
                 "%d recordings are being made, which is the limit; stop one",
                 RECORDER_MAX_AT_ONCE);
        return;
    }
    snprintf(call->id, sizeof call->id, "%s", recording->id);
    call->has_acted = true;
    api_set_timeout(call, DISK_TIMEOUT_US);
}

/* Answers once the first frame is in the file, so that nothing the caller does next is missed. */
void handle_start_recording(struct api_call *call)
{
    if (!call->has_acted)
        start_recording(call);
    if (!call->has_acted)
        return;
    const struct recording *recording = recorder_find(call->parts->recorder, call->id);
    if (!recording)
        fail_as_missing(call);
    else if (recording->has_failed)
        fail_as_failed(call, recording->error.text);
    else if (recording->has_video || call->is_overdue)
        api_answer(call, 201, recording_describe(recording));
}

void handle_stop_recording(struct api_call *call)
{
    struct recording *recording = recorder_find(call->parts->recorder, call->id);
    if (recording && !call->has_started) {
        call->has_started = true;
        api_set_timeout(call, DISK_TIMEOUT_US);
        recording_stop(recording, "requested", true);
    }
    if (recording && recording->has_failed) {
        fail_as_failed(call, recording->error.text);
        return;
    }
    if (recording && recording->storage) {
        if (call->is_overdue)
            fail_with_slow_disk(call);
        return;
    }
    const json_t *found = require_recording(call, call->id);
    const char *state = json_string_value(json_object_get(found, "state"));
    if (found && strcmp(state, "recording") == 0)
        api_fail(call, 409, "still_recording", "another gateway is making this recording");
    else if (found && strcmp(state, "failed") == 0)
        fail_as_failed(call, json_string_value(json_object_get(found, "error")));
    else if (found)
        api_answer(call, 200, json_deep_copy(found));
}

void handle_remove_recording(struct api_call *call)
{
    if (!call->work && require_room_for_task(call, files_of(call)))
        adopt_task(call, &catalog_remove(files_of(call), call->id)->task);
    if (!call->work || !await_task(call))
        return;
    struct recording *recording = recorder_find(call->parts->recorder, call->id);
    if (recording && !recording->storage)
        recorder_forget(call->parts->recorder, recording);
    access_revoke_replay_links(call->parts->access, call->id);
    api_answer(call, 204, NULL);
}

/* First finds the recording, and then sends one of its files. */
static void send_part(struct api_call *call, const char *name, const char *type)
{
    if (call->link[0] && !access_has_replay_link(call->parts->access, call->link)) {
        api_fail(call, 401, "unauthorized", "the link has expired, or has been revoked");
        return;
    }
    const json_t *found = call->has_started ? NULL : require_recording(call, call->id);
    if (found) {
        struct buffer path = {0};
        buffer_printf(&path, "%s/%s", call->id, name);
        api_add_header(call, "Porthole-Recording-State: %s",
                       json_string_value(json_object_get(found, "state")));
        call->free_work(call->work);
        adopt_task(call, &download_start(files_of(call), buffer_text(&path))->task);
        call->has_started = true;
    } else if (call->download && call->is_overdue) {
        fail_with_slow_disk(call);
    } else if (call->has_started && !call->download && await_task(call)) {
        begin_sending(call, call->work, type);
    }
}

void handle_get_video(struct api_call *call)
{
    send_part(call, VIDEO_NAME, "video/mp4");
}

void handle_get_timeline(struct api_call *call)
{
    send_part(call, TIMELINE_NAME, "application/jsonl");
}
