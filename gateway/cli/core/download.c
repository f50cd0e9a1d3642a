#include "cli/core/download.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/core/remote.h"
#include "files/draft.h"

static bool explain_write(struct error *error)
{
    return error_set(error, "cannot write the file: %s",
                     errno >= BENEATH_OUTSIDE ? "it is not a regular file" : strerror(errno));
}

/* Writes to a draft, or to stdout for NULL. */
static bool write_piece(void *draft, const uint8_t *bytes, size_t count, struct error *error)
{
    return draft_write(draft ? draft : &(struct draft){.fd = STDOUT_FILENO}, bytes, count) ||
           explain_write(error);
}

static enum exit_status fetch(const struct options *options, const char *path, struct draft *draft,
                              struct error *error)
{
    struct client_request request = {
        .method = "GET", .path = path, .on_piece = write_piece, .context = draft};
    int http_status;
    json_t *answer;
    enum exit_status status = remote_exchange(options, request, &http_status, &answer, error);
    json_decref(answer);
    return status;
}

static enum exit_status fetch_whole(const struct options *options, const char *path,
                                    const char *file, struct error *error)
{
    struct root root;
    if (!root_init(&root, "/", error))
        return EXIT_FAILED;
    char here[PATH_MAX] = "";
    struct buffer absolute = {0};
    buffer_printf(&absolute, "%s/%s", *file != '/' && getcwd(here, sizeof here) ? here : "", file);
    char *relative = root_relative(&root, buffer_text(&absolute));
    struct draft draft;
    bool has_replaced;
    enum exit_status status = EXIT_FAILED;
    if (draft_open(&draft, &root, relative, 0, true) || explain_write(error))
        status = fetch(options, path, &draft, error);
    if (status == EXIT_DONE &&
        !(draft_publish(&draft, &root, &has_replaced) || explain_write(error)))
        status = EXIT_FAILED;
    draft_discard(&draft);
    free(relative);
    buffer_destroy(&absolute);
    return status;
}

enum exit_status download(const struct options *options, const char *path, const char *file,
                          struct error *error)
{
    if (strcmp(file, "-") == 0)
        return fetch(options, path, NULL, error);
    struct stat state;
    if (stat(file, &state) != 0 || S_ISREG(state.st_mode) || S_ISDIR(state.st_mode))
        return fetch_whole(options, path, file, error);
    return freopen(file, "we", stdout) || explain_write(error) ? fetch(options, path, NULL, error)
                                                               : EXIT_FAILED;
}
