/* cli/commands/screenshot.c: `porthole screenshot`. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "api/core/values.h"
#include "cli/core/files.h"
#include "cli/core/remote.h"

static void put_path(struct buffer *path, const struct options *options, const char *file)
{
    const char *ending = file ? strrchr(file, '.') : NULL;
    bool is_jpeg = ending && (strcasecmp(ending, ".jpg") == 0 || strcasecmp(ending, ".jpeg") == 0);
    buffer_printf(path, "/screenshot?quality=%" PRIu64 "&pointer=%s&settle_ms=%" PRIu64 "&format=",
                  options->quality, options->pointer ? "true" : "false",
                  options->settle_us / MILLISECOND_US);
    url_put_escaped(path, options->format ? options->format : is_jpeg ? "jpeg" : "png");
    if (options->timeout_us)
        buffer_printf(path, "&timeout_ms=%" PRIu64, options->timeout_us / MILLISECOND_US);
    if (options->window)
        buffer_printf(path, "&window=%s", options->window);
    if (options->width)
        buffer_printf(path, "&width=%" PRIu64, options->width);
    if (options->height)
        buffer_printf(path, "&height=%" PRIu64, options->height);
    if (options->region) {
        buffer_printf(path, "&region=");
        url_put_escaped(path, options->region);
    }
}

static void report(const struct options *options, const char *file,
                   struct client_response *response)
{
    bool has_settled = !strcasestr(buffer_text(&response->head), "\r\nPorthole-Settled: false");
    if (options->json) {
        json_t *facts = json_pack("{so sb}", "file", api_string(file), "settled", has_settled);
        print_json(facts);
        json_decref(facts);
    } else if (!has_settled) {
        fprintf(stderr, "porthole: the screen was still changing when the time ran out\n");
    }
}

enum exit_status command_screenshot(const struct options *options, struct error *error)
{
    const char *file = options->operand_count > 0 ? options->operands[0] : options->output;
    if (file && strcmp(file, "-") == 0)
        file = NULL;
    if (!file && (options->json || isatty(STDOUT_FILENO))) {
        error_set(
            error,
            "name a file for the picture; it goes to stdout only in a pipe, and without --json");
        return EXIT_WRONG_USAGE;
    }
    struct buffer path = {0};
    put_path(&path, options, file);
    struct client_response response = {0};
    enum exit_status status = remote_fetch(options, buffer_text(&path), &response, error);
    if (status == EXIT_DONE && !save_bytes(&response.body, file, error))
        status = EXIT_FAILED;
    if (status == EXIT_DONE)
        report(options, file, &response);
    client_response_destroy(&response);
    buffer_destroy(&path);
    return status;
}
