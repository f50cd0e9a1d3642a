/* cli/commands/launch.c: `porthole launch`. */
#include "api/core/values.h"
#include "cli/core/remote.h"
#include "cli/core/table.h"

static void show_launch(const json_t *launch)
{
    print_line("Process:", json_object_get(launch, "pid"));
    print_line("Window:", json_object_get(launch, "window"));
}

enum exit_status command_launch(const struct options *options, struct error *error)
{
    json_t *command = json_array();
    for (char **word = options->operands; *word; word++)
        json_array_append_new(command, api_string(*word));
    json_t *body =
        json_pack("{so sf}", "command", command, "wait_s", (double)options->wait_us / SECOND_US);
    json_t *answer;
    enum exit_status status =
        remote_ask(options, (struct remote_call){.method = "POST", .path = "/launch", .body = body},
                   &answer, error);
    if (status == EXIT_DONE)
        (options->json ? print_json : show_launch)(answer);
    if (status == EXIT_DONE && options->wait_us &&
        !json_is_integer(json_object_get(answer, "window"))) {
        error_set(error, "it is running, but opened no window in that time");
        status = EXIT_FAILED;
    }
    json_decref(answer);
    return status;
}
