/* cli/commands/page.c: `porthole page`, and the commands that act on the page and then print it. */
#include <string.h>

#include "api/api.h"
#include "cli/core/remote.h"
#include "cli/core/table.h"
#include "util/text.h"

#define LOAD_TIMEOUT_US (60 * SECOND_US) /* the browser may have to start, and the page to load */
#define SETTLE_AFTER_ACTION_US (150 * MILLISECOND_US)

/* A website wrote the text, so nothing in it may reach a terminal as a control character. */
static void show_page(const json_t *page)
{
    print_line("Title:", json_object_get(page, "title"));
    print_line("URL:", json_object_get(page, "url"));
    const char *text = json_string_value(json_object_get(page, "text"));
    char *copy = must_have(strdup(text ? text : ""));
    struct buffer out = {0};
    for (char *rest = copy; rest && *rest;) {
        text_put_escaped(&out, strsep(&rest, "\n"), TEXT_PLAIN);
        buffer_put_u8(&out, '\n');
    }
    printf("\n%s", buffer_text(&out));
    buffer_destroy(&out);
    free(copy);
}

static enum exit_status call_page(const struct options *options, const char *path, json_t *body,
                                  struct error *error)
{
    struct options patient = *options;
    patient.wait_us = LOAD_TIMEOUT_US;
    return remote_run(&patient, (struct remote_call){body ? "POST" : "GET", path, body, show_page},
                      error);
}

enum exit_status command_page(const struct options *options, struct error *error)
{
    struct buffer path = {0};
    buffer_printf(&path, "/page?settle_ms=%g", (double)options->settle_us / MILLISECOND_US);
    if (options->scope) {
        buffer_printf(&path, "&scope=");
        url_put_escaped(&path, options->scope);
    }
    if (options->find) {
        buffer_printf(&path, "&find=");
        url_put_escaped(&path, options->find);
    }
    enum exit_status status = call_page(options, buffer_text(&path), NULL, error);
    buffer_destroy(&path);
    return status;
}

static enum exit_status navigate(const struct options *options, const char *field,
                                 struct error *error)
{
    json_t *body = json_pack("{so sb so so}", field, api_string(options->operands[0]), "new_tab",
                             options->new_tab, "scope", api_string(options->scope), "find",
                             api_string(options->find));
    if (options->settle_us)
        json_object_set_new(body, "settle_ms",
                            json_real((double)options->settle_us / MILLISECOND_US));
    return call_page(options, "/page", body, error);
}

enum exit_status command_page_open(const struct options *options, struct error *error)
{
    return navigate(options, "url", error);
}

enum exit_status command_page_go(const struct options *options, struct error *error)
{
    return navigate(options, "go", error);
}

/* Sends an action on the element that the first operand names, and takes it. */
static enum exit_status act(const struct options *options, json_t *action, struct error *error)
{
    uint64_t element;
    struct error cause;
    if (!parse_count(&element, options->operands[0], &cause)) {
        json_decref(action);
        error_set(error, "name the element by its number, as `porthole page` prints it");
        return EXIT_WRONG_USAGE;
    }
    json_object_set_new(action, "element", json_integer((json_int_t)element));
    json_t *answer = NULL;
    enum exit_status status =
        remote_act(options, "/input", json_pack("{s[o]}", "actions", action), &answer, error);
    json_decref(answer);
    struct options afterwards = *options;
    afterwards.settle_us = options->settle_us ? options->settle_us : SETTLE_AFTER_ACTION_US;
    return status == EXIT_DONE ? command_page(&afterwards, error) : status;
}

enum exit_status command_page_click(const struct options *options, struct error *error)
{
    return act(options,
               json_pack("{ss so sf}", "type", "click", "button", api_string(options->button),
                         "count", (double)options->count),
               error);
}

enum exit_status command_page_hover(const struct options *options, struct error *error)
{
    return act(options, json_pack("{ss}", "type", "move"), error);
}

enum exit_status command_page_type(const struct options *options, struct error *error)
{
    struct options rest = *options;
    rest.operands++;
    rest.operand_count--;
    json_t *text = read_text_operand(&rest, API_MAX_BODY, error);
    if (!text)
        return EXIT_FAILED;
    return act(options,
               json_pack("{ss so sb}", "type", "type", "text", text, "clear", options->clear),
               error);
}

enum exit_status command_page_select(const struct options *options, struct error *error)
{
    return act(options,
               json_pack("{ss so}", "type", "select", "option", api_string(options->operands[1])),
               error);
}

enum exit_status command_page_upload(const struct options *options, struct error *error)
{
    json_t *paths = json_array();
    for (char **path = options->operands + 1; *path; path++)
        json_array_append_new(paths, api_string(*path));
    return act(options, json_pack("{ss so}", "type", "upload", "paths", paths), error);
}
