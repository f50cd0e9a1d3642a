/* cli/computer.c: `porthole computer`. */
#include "api/api.h"
#include "cli/files.h"
#include "cli/remote.h"
#include "util/base64.h"

/* Reads the action, which is the operand after the dialect or else stdin. NULL with an error. */
static json_t *read_action(const struct options *options, struct error *error)
{
    struct options rest = *options;
    rest.operands++;
    rest.operand_count--;
    json_t *text = read_text_operand(&rest, API_MAX_BODY, error);
    json_error_t cause;
    json_t *action = text ? json_loads(json_string_value(text), 0, &cause) : NULL;
    if (text && !action)
        error_set(error, "the action is not JSON: %s", cause.text);
    json_decref(text);
    return action;
}

/* Writes the answer's picture to the file, and takes it out of the answer. */
static bool save_image(json_t *answer, const char *file, struct error *error)
{
    const json_t *text = json_object_get(answer, "image");
    struct buffer image = {0};
    base64_decode(&image, json_is_string(text) ? json_string_value(text) : "");
    bool is_saved = save_bytes(&image, file, error);
    buffer_destroy(&image);
    json_object_del(answer, "image");
    return is_saved;
}

enum exit_status command_computer(const struct options *options, struct error *error)
{
    json_t *action = read_action(options, error);
    if (!action)
        return EXIT_WRONG_USAGE;
    json_t *body =
        json_pack("{so so}", "dialect", api_string(options->operands[0]), "action", action);
    json_t *answer = NULL;
    enum exit_status status = remote_act(options, "/computer", body, &answer, error);
    if (status == EXIT_DONE && options->output && !save_image(answer, options->output, error))
        status = EXIT_FAILED;
    if (status == EXIT_DONE)
        print_json(answer);
    json_decref(answer);
    return status;
}
