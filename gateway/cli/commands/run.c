/* cli/commands/run.c: `porthole run` and `porthole commands`. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "api/api.h"
#include "cli/core/remote.h"
#include "cli/core/table.h"
#include "util/base64.h"

#define WAIT_S 0.5 /* and so how long a Ctrl+C may take */

enum {
    MAX_FAILURES = 20,   /* in a row, of a network that may come back */
    SIGNAL_STATUS = 128, /* plus its number, as shells have it */
};

/* The signal that asks us to end, while those are blocked; or 0. */
static int pending_signal(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++)
        if (sigismember(&pending, numbers[i]))
            return numbers[i];
    return 0;
}

static struct buffer path_of(const char *id, const char *rest)
{
    struct buffer path = {0};
    buffer_printf(&path, "/commands/");
    url_put_escaped(&path, id);
    buffer_printf(&path, "%s", rest);
    return path;
}

static bool print_output(const json_t *answer, const char *name, FILE *out)
{
    const json_t *text = json_object_get(answer, name);
    struct buffer bytes = {0};
    base64_decode(&bytes, json_is_string(text) ? json_string_value(text) : "");
    bool is_written = fwrite(bytes.data, 1, bytes.length, out) == bytes.length && fflush(out) == 0;
    buffer_destroy(&bytes);
    return is_written;
}

/* Gets the output after a position. With `waits`, it waits for some, and outlasts a private turn.
 */
static enum exit_status get_output(const struct options *options, const char *id, json_int_t after,
                                   bool waits, json_t **answer, struct error *error)
{
    struct buffer path = path_of(id, "?encoding=base64");
    buffer_printf(&path, "&after=%" JSON_INTEGER_FORMAT "&wait=%g", after, waits ? WAIT_S : 0);
    struct client_request request = {.method = "GET", .path = buffer_text(&path)};
    int http_status;
    enum exit_status status;
    for (int failures = 0;
         (status = remote_exchange(options, request, &http_status, answer, error)) && waits &&
         !pending_signal();) {
        bool may_pass = http_status == 0 || http_status == 429 || http_status >= 500;
        if (http_status != 423 && !(may_pass && ++failures < MAX_FAILURES))
            break;
        *error = (struct error){""};
        usleep((useconds_t)(WAIT_S * SECOND_US));
    }
    buffer_destroy(&path);
    return status;
}

static enum exit_status status_of(const json_t *command, struct error *error)
{
    if (json_is_true(json_object_get(command, "timed_out")))
        error_set(error, "the command was killed at its timeout");
    json_int_t signal = json_integer_value(json_object_get(command, "signal"));
    return (enum exit_status)(signal ? SIGNAL_STATUS + signal
                                     : json_integer_value(json_object_get(command, "exit_code")));
}

/* Prints a command's output. If it `follows` the command, `*has_ended` tells whose the status is.
 */
static enum exit_status show_output(const struct options *options, const char *id, bool follows,
                                    bool *has_ended, struct error *error)
{
    enum exit_status status = EXIT_DONE;
    json_int_t after = 0;
    *has_ended = false;
    do {
        json_t *answer;
        if ((status = get_output(options, id, after, follows, &answer, error)) != EXIT_DONE)
            break;
        json_int_t next = json_integer_value(json_object_get(answer, "next"));
        *has_ended = !json_is_true(json_object_get(answer, "running"));
        status = follows ? status_of(answer, error) : EXIT_DONE;
        if (options->json && (next > after || *has_ended || !follows))
            print_json(answer);
        else if (json_is_true(json_object_get(answer, "truncated")))
            fprintf(stderr,
                    "porthole: some output was dropped here, as only the last MiB is kept\n");
        if (!options->json &&
            !(print_output(answer, "stdout", stdout) && print_output(answer, "stderr", stderr))) {
            status = (enum exit_status)(SIGNAL_STATUS + SIGPIPE);
            follows = false;
        }
        after = next;
        json_decref(answer);
    } while (follows && !*has_ended && !pending_signal());
    return status;
}

static enum exit_status kill_command(const struct options *options, const char *id,
                                     struct error *error)
{
    struct buffer path = path_of(id, "");
    enum exit_status status = remote_run(
        options, (struct remote_call){.method = "DELETE", .path = buffer_text(&path)}, error);
    buffer_destroy(&path);
    return status;
}

/* Adds an operand, or else our stdin, to a body as the command's stdin. */
static bool add_stdin(const struct options *options, int operand, json_t *body, struct error *error)
{
    struct buffer bytes = {0};
    struct buffer text = {0};
    bool is_read = read_operand(options, operand, EXECUTION_MAX_UNREAD_INPUT, &bytes, error);
    base64_encode(&text, buffer_text(&bytes), bytes.length);
    json_object_set_new(body, "stdin_base64", json_string(buffer_text(&text)));
    buffer_destroy(&text);
    buffer_destroy(&bytes);
    return is_read;
}

static json_t *describe_order(const struct options *options)
{
    json_t *words = json_array();
    for (char **word = options->operands; *word; word++)
        json_array_append_new(words, api_string(*word));
    json_t *env = json_object();
    for (size_t i = 0; i < options->variables.count; i++) {
        const char *variable = options->variables.items[i];
        char *name = must_have(strndup(variable, strcspn(variable, "=")));
        json_object_set_new(env, name, api_string(variable + strlen(name) + 1));
        free(name);
    }
    json_t *body = json_pack("{sO so so sf sb sb sb}", "command",
                             options->operand_count == 1 ? json_array_get(words, 0) : words, "cwd",
                             api_string(options->cwd), "env", env, "timeout_s",
                             (double)options->timeout_us / SECOND_US, "background", true,
                             "hold_output", !options->background, "keep_stdin_open",
                             options->background && options->sends_stdin);
    json_decref(words);
    return body;
}

/* Follows a command that we started, and takes it with us if we end first. */
static enum exit_status follow_own(const struct options *options, const char *id,
                                   struct error *error)
{
    bool has_ended;
    enum exit_status status = show_output(options, id, true, &has_ended, error);
    struct error cause;
    if (!has_ended && kill_command(options, id, &cause) != EXIT_DONE)
        error_set(error, "command %.20s may still be running, since it could not be killed: %.300s",
                  id, cause.text);
    return pending_signal() ? (enum exit_status)(SIGNAL_STATUS + pending_signal()) : status;
}

enum exit_status command_run(const struct options *options, struct error *error)
{
    json_t *body = describe_order(options);
    if (options->sends_stdin && !options->background &&
        !add_stdin(options, options->operand_count, body, error)) {
        json_decref(body);
        return EXIT_FAILED;
    }
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    sigprocmask(SIG_BLOCK, &endings, NULL);

    json_t *answer;
    enum exit_status status = remote_ask(
        options, (struct remote_call){.method = "POST", .path = "/commands", .body = body}, &answer,
        error);
    const char *id = json_string_value(json_object_get(answer, "id"));
    if (id && !options->background)
        status = follow_own(options, id, error);
    else if (id && options->json)
        print_json(answer);
    else if (id)
        puts(id);
    json_decref(answer);
    return status;
}

static void show_commands(const json_t *answer)
{
    print_table(json_object_get(answer, "commands"),
                (const char *[]){"id", "pid", "running", "exit_code", "signal", "command", NULL});
}

enum exit_status command_commands(const struct options *options, struct error *error)
{
    return remote_run(options, (struct remote_call){"GET", "/commands", NULL, show_commands},
                      error);
}

enum exit_status command_commands_output(const struct options *options, struct error *error)
{
    bool has_ended;
    return show_output(options, options->operands[0], options->follow, &has_ended, error);
}

enum exit_status command_commands_write(const struct options *options, struct error *error)
{
    json_t *body = json_pack("{sb}", "close", options->close);
    struct buffer path = path_of(options->operands[0], "/stdin");
    struct remote_call call = {.method = "POST", .path = buffer_text(&path), .body = body};
    enum exit_status status = EXIT_FAILED;
    if (add_stdin(options, 1, body, error))
        status = remote_run(options, call, error);
    else
        json_decref(body);
    buffer_destroy(&path);
    return status;
}

enum exit_status command_commands_kill(const struct options *options, struct error *error)
{
    return kill_command(options, options->operands[0], error);
}
