/* cli/commands/recordings.c: the commands for recordings. */
#include "api/core/values.h"
#include "cli/core/download.h"
#include "cli/core/remote.h"
#include "cli/core/table.h"
#include "record/storage.h"

static void show_id(const json_t *recording)
{
    struct buffer id = {0};
    put_value(&id, json_object_get(recording, "id"));
    puts(buffer_text(&id));
    buffer_destroy(&id);
}

enum exit_status command_recordings_start(const struct options *options, struct error *error)
{
    json_t *body =
        json_pack("{so ss?}", "label", api_string(options->label), "window", options->window);
    return remote_run(options, (struct remote_call){"POST", "/recordings", body, show_id}, error);
}

static void show_recordings(const json_t *answer)
{
    print_table(json_object_get(answer, "recordings"),
                (const char *[]){"id", "state", "duration_s", "size", "cause", "label", NULL});
}

enum exit_status command_recordings(const struct options *options, struct error *error)
{
    return remote_run(options, (struct remote_call){"GET", "/recordings", NULL, show_recordings},
                      error);
}

/* The path of the recording that the first operand names, and then `rest`. */
static struct buffer make_path(const struct options *options, const char *separator,
                               const char *rest)
{
    struct buffer path = {0};
    buffer_printf(&path, "/recordings/");
    url_put_escaped(&path, options->operands[0]);
    buffer_printf(&path, "%s%s", separator, rest);
    return path;
}

static enum exit_status call(const struct options *options, const char *method, const char *rest,
                             struct error *error)
{
    struct buffer path = make_path(options, "", rest);
    enum exit_status status = remote_run(
        options, (struct remote_call){.method = method, .path = buffer_text(&path)}, error);
    buffer_destroy(&path);
    return status;
}

enum exit_status command_recordings_stop(const struct options *options, struct error *error)
{
    return call(options, "POST", "/stop", error);
}

enum exit_status command_recordings_remove(const struct options *options, struct error *error)
{
    return call(options, "DELETE", "", error);
}

static enum exit_status get_part(const struct options *options, const char *folder,
                                 const char *name, struct error *error)
{
    struct buffer path = make_path(options, "/", name);
    struct buffer file = {0};
    buffer_printf(&file, "%s/%s", folder, name);
    enum exit_status status = download(options, buffer_text(&path), buffer_text(&file), error);
    buffer_destroy(&file);
    buffer_destroy(&path);
    return status;
}

/* The timeline goes first, so that all it tells of is in the video, even while that grows. */
enum exit_status command_recordings_get(const struct options *options, struct error *error)
{
    const char *folder = options->operands[options->operand_count - 1];
    enum exit_status status = get_part(options, folder, TIMELINE_NAME, error);
    return status == EXIT_DONE ? get_part(options, folder, VIDEO_NAME, error) : status;
}
