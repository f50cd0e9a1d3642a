/* cli/commands/control.c: `porthole control`. */
#include <string.h>

#include "api/core/values.h"
#include "cli/core/remote.h"
#include "cli/core/table.h"

enum {
    POLL_S = 20 /* under a proxy's usual timeout */
};

static void show_request(const json_t *request)
{
    print_line("Request:", json_object_get(request, "id"));
    print_line("Reason:", json_object_get(request, "reason"));
    print_line("State:", json_object_get(request, "state"));
    if (json_is_string(json_object_get(request, "cause")))
        print_line("Cause:", json_object_get(request, "cause"));
}

static void show_control(const json_t *control)
{
    print_line("Holder:", json_object_get(control, "holder"));
    if (json_is_string(json_object_get(control, "turn"))) {
        print_line("Turn:", json_object_get(control, "turn"));
        print_line("Viewer:", json_object_get(control, "viewer"));
        print_line("Private:", json_object_get(control, "private"));
    }
    if (json_is_true(json_object_get(control, "curtain_kept")))
        puts("The turn was broken off, and its curtain stays until `porthole control release`.");
    if (json_is_object(json_object_get(control, "request")))
        show_request(json_object_get(control, "request"));
}

enum exit_status command_control_status(const struct options *options, struct error *error)
{
    char path[64];
    snprintf(path, sizeof path, "/control?wait=%.3f", (double)options->wait_us / SECOND_US);
    return remote_run(options, (struct remote_call){"GET", path, NULL, show_control}, error);
}

enum exit_status command_control_release(const struct options *options, struct error *error)
{
    return remote_run(options, (struct remote_call){.method = "POST", .path = "/control/release"},
                      error);
}

static bool has_state(const json_t *request, enum request_state state)
{
    const char *name = json_string_value(json_object_get(request, "state"));
    return name && strcmp(name, request_state_name(state)) == 0;
}

/* Waits until the request has ended, replacing `*request` with each later state. */
static enum exit_status await_end(const struct options *options, json_t **request,
                                  struct error *error)
{
    char path[128];
    snprintf(path, sizeof path, "/control/requests/%.64s?wait=%d",
             json_string_value(json_object_get(*request, "id")), POLL_S);
    enum exit_status status = EXIT_DONE;
    while (has_state(*request, REQUEST_PENDING) || has_state(*request, REQUEST_ACTIVE)) {
        json_decref(*request);
        status = remote_ask(options, (struct remote_call){.method = "GET", .path = path}, request,
                            error);
    }
    return status;
}

enum exit_status command_control_request(const struct options *options, struct error *error)
{
    const char *reason = options->operand_count > 0 ? options->operands[0] : options->reason;
    if (!reason) {
        error_set(error, "give a reason, such as \"Please sign in\"");
        return EXIT_WRONG_USAGE;
    }
    json_t *body =
        json_pack("{so sf sb}", "reason", api_string(reason), "timeout_s",
                  (double)options->timeout_us / SECOND_US, "private", !options->no_private);
    if (options->keep_curtain)
        json_object_set_new(body, "keep_curtain", json_true());
    json_t *request;
    enum exit_status status = remote_ask(
        options, (struct remote_call){.method = "POST", .path = "/control/requests", .body = body},
        &request, error);
    if (status == EXIT_DONE && !options->no_wait)
        status = await_end(options, &request, error);
    if (status == EXIT_DONE)
        (options->json ? print_json : show_request)(request);
    if (status == EXIT_DONE && !options->no_wait && !has_state(request, REQUEST_DONE)) {
        error_set(error, "the request ended without a person saying that it was done");
        status = EXIT_FAILED;
    }
    json_decref(request);
    return status;
}
