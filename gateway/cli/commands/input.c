/* cli/commands/input.c: click, move, drag, scroll, type, key and computer. The gateway checks the
 * values. */
#include <stdlib.h>
#include <string.h>

#include "api/api.h"
#include "cli/core/files.h"
#include "cli/core/remote.h"
#include "util/base64.h"

/* Sends a list of actions to the gateway, and takes the list. */
static enum exit_status act(const struct options *options, json_t *actions, struct error *error)
{
    for (size_t i = 0; options->modifiers && i < json_array_size(actions); i++)
        json_object_set_new(json_array_get(actions, i), "modifiers",
                            api_string(options->modifiers));
    json_t *body = json_pack("{so ss?}", "actions", actions, "window", options->window);
    json_t *answer = NULL;
    enum exit_status status = remote_act(options, "/input", body, &answer, error);
    json_decref(answer);
    return status;
}

/* Gives a word as a JSON number if it is one, and otherwise as a string. */
static json_t *number_or_word(const char *word)
{
    json_t *number = strpbrk(word, "[{") ? NULL : json_loads(word, JSON_DECODE_ANY, NULL);
    if (json_is_number(number))
        return number;
    json_decref(number);
    return api_string(word);
}

/* Sends one action, and takes it. `words` are none, or the X and Y that it happens at. */
static enum exit_status act_at(const struct options *options, json_t *action, char **words,
                               struct error *error)
{
    if (words[0] && (!words[1] || words[2])) {
        json_decref(action);
        error_set(error, "a point is two numbers, X and Y");
        return EXIT_WRONG_USAGE;
    }
    if (words[0])
        json_object_update_new(action, json_pack("{so so}", "x", number_or_word(words[0]), "y",
                                                 number_or_word(words[1])));
    return act(options, json_pack("[o]", action), error);
}

enum exit_status command_click(const struct options *options, struct error *error)
{
    json_t *action = json_pack("{ss so sf}", "type", "click", "button",
                               number_or_word(options->button), "count", (double)options->count);
    return act_at(options, action, options->operands, error);
}

enum exit_status command_move(const struct options *options, struct error *error)
{
    return act_at(options, json_pack("{ss}", "type", "move"), options->operands, error);
}

enum exit_status command_drag(const struct options *options, struct error *error)
{
    char **words = options->operands;
    return act(options,
               json_pack("[{ss so s[oo] s[oo]}]", "type", "drag", "button",
                         number_or_word(options->button), "from", number_or_word(words[0]),
                         number_or_word(words[1]), "to", number_or_word(words[2]),
                         number_or_word(words[3])),
               error);
}

enum exit_status command_scroll(const struct options *options, struct error *error)
{
    static const char *const directions[] = {"up", "down", "left", "right"};
    char **words = options->operands;
    size_t direction = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(directions) && words == options->operands; i++) {
        if (strcasecmp(*words, directions[i]) == 0) {
            direction = i;
            words++;
        }
    }
    char *end = "";
    long notches = *words ? strtol(*words++, &end, 10) : 1;
    if (*end) {
        error_set(error,
                  "give a whole number of notches, after up, down, left or right if you like");
        return EXIT_WRONG_USAGE;
    }
    json_t *action =
        json_pack("{ss sf sb}", "type", "scroll", "amount",
                  (double)notches * (direction % 2 ? -1 : 1), "horizontal", direction >= 2);
    return act_at(options, action, words, error);
}

enum exit_status command_type(const struct options *options, struct error *error)
{
    json_t *text = read_text_operand(options, API_MAX_BODY, error);
    return text ? act(options, json_pack("[{ss so}]", "type", "type", "text", text), error)
                : EXIT_FAILED;
}

enum exit_status command_key(const struct options *options, struct error *error)
{
    json_t *actions = json_array();
    for (char **keys = options->operands; *keys; keys++)
        json_array_append_new(actions,
                              json_pack("{ss so sf sf}", "type", "key", "keys", api_string(*keys),
                                        "repeat", (double)options->repeat, "hold_ms",
                                        (double)options->hold_us / MILLISECOND_US));
    return act(options, actions, error);
}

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
