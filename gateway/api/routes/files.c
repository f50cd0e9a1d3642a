/* api/routes/files.c: the routes under /files that move no content. Each is one step on a thread.
 */
#include <stdlib.h>
#include <string.h>

#include "api/core/file_calls.h"
#include "api/routes/handlers.h"

struct file_call {
    struct file_task task;
    char *to;
    int depth;
    bool is_recursive;

    int status;
    struct buffer json; /* written by the thread, since a list can be megabytes */
};

static struct file_call *of_task(struct file_task *task)
{
    return CONTAINER_OF(task, struct file_call, task);
}

static void put_json(struct buffer *out, json_t *value)
{
    char *text = must_have(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
    buffer_put(out, text, strlen(text));
    free(text);
    json_decref(value);
}

static bool answer_with_entry(struct file_call *self, int status, const char *path)
{
    const struct root *root = &self->task.files->root;
    struct file_entry entry;
    bool is_read = file_entry_read(&entry, root, path);
    if (is_read)
        put_json(&self->json, describe_file_entry(root, &entry));
    file_entry_destroy(&entry);
    self->status = status;
    return is_read;
}

static bool list(struct file_task *task)
{
    struct file_call *self = of_task(task);
    const struct root *root = &task->files->root;
    struct listing listing = {0};
    if (!listing_read(&listing, root, task->path, self->depth))
        return false;
    char *path = root_absolute(root, task->path);
    buffer_printf(&self->json, "{\"path\":");
    put_json(&self->json, api_string(path));
    buffer_printf(&self->json, ",\"entries\":[");
    for (size_t i = 0; i < listing_count(&listing); i++) {
        buffer_put(&self->json, ",", i > 0);
        put_json(&self->json, describe_file_entry(root, listing_entry(&listing, i)));
    }
    buffer_printf(&self->json, "],\"truncated\":%s}", listing.is_truncated ? "true" : "false");
    free(path);
    listing_destroy(&listing);
    self->status = 200;
    return true;
}

static bool get_info(struct file_task *task)
{
    return answer_with_entry(of_task(task), 200, task->path);
}

static bool remove_path(struct file_task *task)
{
    return beneath_remove(&task->files->root, task->path, of_task(task)->is_recursive);
}

static bool make_folder(struct file_task *task)
{
    bool was_there;
    return beneath_make_folder(&task->files->root, task->path, &was_there) &&
           (was_there || answer_with_entry(of_task(task), 201, task->path));
}

static bool move(struct file_task *task)
{
    struct file_call *self = of_task(task);
    return beneath_move(&task->files->root, task->path, self->to) &&
           answer_with_entry(self, 200, self->to);
}

static bool release(struct file_task *task)
{
    free(of_task(task)->to);
    buffer_destroy(&of_task(task)->json);
    return true;
}

static void start(struct api_call *call, file_step *step)
{
    char *path = require_room_for_task(call, call->parts->files)
                     ? require_path(call, "path", step == list ? "." : NULL)
                     : NULL;
    char *to = path && step == move ? require_path(call, "to", NULL) : NULL;
    if (call->status) {
        free(path);
        return;
    }
    struct file_call *self = file_task_new(call->parts->files, sizeof *self, path, release);
    self->to = to;
    self->depth = (int)api_number_or(call, "depth", 1);
    self->is_recursive = api_boolean(call, "recursive", false);
    self->status = 204;
    adopt_task(call, &self->task);
    file_task_run(&self->task, step);
    call->has_acted = step != list && step != get_info;
}

static void run(struct api_call *call, file_step *step)
{
    struct file_call *self = call->work;
    if (!self) {
        start(call, step);
    } else if (self->task.is_busy) {
        if (call->is_overdue)
            fail_with_slow_disk(call);
    } else if (self->task.failure) {
        fail_with_task(call, &self->task, self->to);
    } else {
        api_answer(call, self->status, NULL);
        if (self->json.length == 0)
            return;
        buffer_put_u8(&self->json, '\n');
        call->file = &self->json;
        call->file_type = "application/json";
    }
}

void handle_list_files(struct api_call *call)
{
    run(call, list);
}

void handle_get_file_info(struct api_call *call)
{
    run(call, get_info);
}

void handle_remove_file(struct api_call *call)
{
    run(call, remove_path);
}

void handle_make_folder(struct api_call *call)
{
    run(call, make_folder);
}

void handle_move_file(struct api_call *call)
{
    run(call, move);
}
