/* cli/commands/sandbox_files.c: `porthole files`. Paths go in hexadecimal, which carries any name.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/core/download.h"
#include "cli/core/remote.h"
#include "cli/core/table.h"

static const char *const columns[] = {"type", "size", "modified", "owner", "path", NULL};

static void put_hex(struct buffer *out, const char *path)
{
    for (; *path; path++)
        buffer_printf(out, "%02x", (uint8_t)*path);
}

static json_t *describe_hex(const char *path)
{
    struct buffer hex = {0};
    put_hex(&hex, path);
    json_t *description = json_string(buffer_text(&hex));
    buffer_destroy(&hex);
    return description;
}

static struct buffer make_url(const char *route, const char *path)
{
    struct buffer url = {0};
    buffer_printf(&url, "%s?path_hex=", route);
    put_hex(&url, path);
    return url;
}

/* Makes a call that has its fields in the URL, and destroys that. */
static enum exit_status call_url(const struct options *options, const char *method,
                                 struct buffer url, void (*show)(const json_t *answer),
                                 struct error *error)
{
    enum exit_status status =
        remote_run(options, (struct remote_call){method, buffer_text(&url), NULL, show}, error);
    buffer_destroy(&url);
    return status;
}

static void show_list(const json_t *answer)
{
    print_table(json_object_get(answer, "entries"), columns);
    if (json_is_true(json_object_get(answer, "truncated")))
        fprintf(stderr, "porthole: the list is cut short, since there are too many files\n");
}

static void show_entry(const json_t *entry)
{
    json_t *rows = json_pack("[o]", json_deep_copy(entry));
    print_table(rows, columns);
    json_decref(rows);
}

enum exit_status command_files_list(const struct options *options, struct error *error)
{
    struct buffer url =
        make_url("/files/list", options->operand_count ? options->operands[0] : ".");
    buffer_printf(&url, "&depth=%" PRIu64, options->depth);
    return call_url(options, "GET", url, show_list, error);
}

enum exit_status command_files_info(const struct options *options, struct error *error)
{
    return call_url(options, "GET", make_url("/files/info", options->operands[0]), show_entry,
                    error);
}

enum exit_status command_files_remove(const struct options *options, struct error *error)
{
    struct buffer url = make_url("/files", options->operands[0]);
    buffer_printf(&url, "&recursive=%s", options->recursive ? "true" : "false");
    return call_url(options, "DELETE", url, NULL, error);
}

enum exit_status command_files_mkdir(const struct options *options, struct error *error)
{
    json_t *body = json_pack("{so}", "path_hex", describe_hex(options->operands[0]));
    return remote_run(options, (struct remote_call){"POST", "/files/folder", body, NULL}, error);
}

enum exit_status command_files_move(const struct options *options, struct error *error)
{
    json_t *body = json_pack("{so so}", "path_hex", describe_hex(options->operands[0]), "to_hex",
                             describe_hex(options->operands[1]));
    return remote_run(options, (struct remote_call){"POST", "/files/move", body, NULL}, error);
}

/* Sends a request with a file for its body or its answer, and destroys the URL. */
static enum exit_status transfer(const struct options *options, struct client_request request,
                                 struct buffer url, struct error *error)
{
    int http_status;
    json_t *answer;
    request.path = buffer_text(&url);
    enum exit_status status = remote_exchange(options, request, &http_status, &answer, error);
    if (status == EXIT_DONE && options->json && request.upload)
        answer ? print_json(answer) : (void)puts("{}");
    json_decref(answer);
    buffer_destroy(&url);
    return status;
}

enum exit_status command_files_put(const struct options *options, struct error *error)
{
    const char *file = options->operands[0];
    const char *path = options->operand_count > 1 ? options->operands[1] : "";
    bool is_stdin = strcmp(file, "-") == 0;
    bool names_folder = !*path || strchr(path, '\0')[-1] == '/';
    if (is_stdin && names_folder) {
        error_set(error, "stdin has no name, so give the PATH of a file");
        return EXIT_WRONG_USAGE;
    }
    FILE *upload = is_stdin ? stdin : fopen(file, "re");
    if (!upload) {
        error_set(error, "cannot read %.200s: %s", file, strerror(errno));
        return EXIT_FAILED;
    }
    struct buffer url = make_url("/files", path);
    put_hex(&url, names_folder ? basename(file) : "");
    buffer_printf(&url, "&overwrite=%s", options->no_overwrite ? "false" : "true");
    enum exit_status status =
        transfer(options, (struct client_request){.method = "PUT", .upload = upload}, url, error);
    fclose(upload);
    return status;
}

enum exit_status command_files_get(const struct options *options, struct error *error)
{
    const char *file = options->operand_count > 1 ? options->operands[1] : "-";
    struct stat state;
    bool is_folder = strcmp(file, "-") != 0 && stat(file, &state) == 0 && S_ISDIR(state.st_mode);
    struct buffer destination = {0};
    buffer_printf(&destination, "%s%s%s", file, is_folder ? "/" : "",
                  is_folder ? basename(options->operands[0]) : "");
    struct buffer url = make_url("/files", options->operands[0]);
    enum exit_status status =
        download(options, buffer_text(&url), buffer_text(&destination), error);
    buffer_destroy(&url);
    buffer_destroy(&destination);
    return status;
}
