/* api/routes/commands.c: /commands. */
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

#include "api/routes/handlers.h"
#include "util/base64.h"
#include "util/text.h"

#define FORK_TIMEOUT_US (30 * SECOND_US)
#define UNTIL_IT_EXITS_US (SECOND_US * 3600 * 24 * 400)

/* Linux takes no longer argument, and a script is one. */
#define MAX_COMMAND_SIZE (128 * KIB - 32)

enum {
    FOREGROUND_TIMEOUT_S = 60,
    MAX_VARIABLES = 1024,
};

static json_t *describe_arguments(const struct execution *execution)
{
    const struct string_list *arguments = &execution->arguments;
    if (execution->script)
        return json_string_nocheck(execution->script);
    json_t *list = json_array();
    for (size_t i = 0; i < arguments->count; i++)
        json_array_append_new(list, json_string_nocheck(arguments->items[i]));
    return list;
}

static json_t *describe_execution(const struct execution *execution)
{
    bool has_ended = execution->state == EXECUTION_ENDED;
    int status = execution->status;
    bool has_exited = has_ended && WIFEXITED(status);
    bool has_signal = has_ended && WIFSIGNALED(status);
    return json_pack("{ss si so so so sb so so sb}", "id", execution->id, "pid", execution->pid,
                     "command", describe_arguments(execution), "cwd", api_string(execution->folder),
                     "started_at", api_time(execution->started_wall_us), "running", !has_ended,
                     "exit_code", has_exited ? json_integer(WEXITSTATUS(status)) : json_null(),
                     "signal", has_signal ? json_integer(WTERMSIG(status)) : json_null(),
                     "timed_out", has_signal && execution->has_timed_out);
}

static bool wants_base64(const struct api_call *call)
{
    const char *encoding = api_text(call, "encoding");
    return encoding && strcmp(encoding, "base64") == 0;
}

static bool require_encoding(struct api_call *call)
{
    const char *encoding = api_text(call, "encoding");
    return !encoding || wants_base64(call) || strcmp(encoding, "text") == 0 ||
           api_fail(call, 400, "bad_request", "'encoding' must be \"text\" or \"base64\"");
}

static json_t *describe_output(const struct api_call *call, const struct execution *execution,
                               bool is_stderr, uint64_t after)
{
    struct buffer bytes = {0};
    struct buffer text = {0};
    if (wants_base64(call)) {
        output_log_read(&execution->output, is_stderr, after, &bytes);
        base64_encode(&text, buffer_text(&bytes), bytes.length);
    } else {
        output_log_read_characters(&execution->output, is_stderr, after,
                                   execution_is_over(execution), &bytes);
        text_put_valid_with_zeros(&text, buffer_text(&bytes), bytes.length);
    }
    json_t *description = json_stringn_nocheck(buffer_text(&text), text.length);
    buffer_destroy(&text);
    buffer_destroy(&bytes);
    return description;
}

static void answer_with_output(struct api_call *call, int status, const struct execution *execution)
{
    uint64_t after = (uint64_t)api_number(call, "after");
    json_t *answer = describe_execution(execution);
    json_object_set_new(answer, "stdout", describe_output(call, execution, false, after));
    json_object_set_new(answer, "stderr", describe_output(call, execution, true, after));
    json_object_set_new(answer, "truncated",
                        json_boolean(after < output_log_start(&execution->output)));
    json_object_set_new(answer, "next", json_integer((json_int_t)execution->output.end));
    api_answer(call, status, answer);
}

static void release_execution(void *work)
{
    execution_release(work);
}

static void refer_to(struct api_call *call, struct execution *execution)
{
    execution_hold(execution);
    call->work = execution;
    call->free_work = release_execution;
}

/* The execution that the path names, which is then kept for as long as the call. */
static struct execution *require_execution(struct api_call *call)
{
    struct execution *found =
        call->work ? NULL : executions_find(call->parts->executions, call->id);
    if (found)
        refer_to(call, found);
    if (!call->work)
        api_fail(call, 404, "command_not_found",
                 "no command has that id; GET /commands lists those that run, and the last %d "
                 "that ended",
                 EXECUTIONS_MAX_ENDED);
    return call->work;
}

static bool read_command(struct api_call *call, struct execution_order *order)
{
    const json_t *command = json_object_get(call->input, "command");
    size_t size = json_string_length(command);
    for (size_t i = 0; i < json_array_size(command); i++)
        size += json_string_length(json_array_get(command, i)) + sizeof(char *);
    if (size > MAX_COMMAND_SIZE)
        return api_fail(call, 400, "bad_request",
                        "'command' is over the limit of 128 KiB; pass long text as 'stdin'");
    order->script = json_string_value(command);
    if (!order->script)
        return require_arguments(call, &order->arguments);
    string_list_add(&order->arguments, "bash");
    string_list_add(&order->arguments, "-lc");
    string_list_add(&order->arguments, "--");
    /* A login shell's profile sets PATH, and the caller's is to win. */
    const char *path =
        json_string_value(json_object_get(json_object_get(call->input, "env"), "PATH"));
    string_list_add(&order->arguments, "%s%s", path ? "PATH=$1; shift; " : "", order->script);
    string_list_add(&order->arguments, "bash");
    if (path)
        string_list_add(&order->arguments, "%s", path);
    return true;
}

static bool read_variables(struct api_call *call, struct string_list *variables)
{
    json_t *env = json_object_get(call->input, "env");
    if (env && !json_is_null(env) &&
        (!json_is_object(env) || json_object_size(env) > MAX_VARIABLES))
        return api_fail(call, 400, "bad_request",
                        "'env' must be an object of at most %d names with their values",
                        MAX_VARIABLES);
    for (void *entry = json_object_iter(env); entry; entry = json_object_iter_next(env, entry)) {
        const char *name = json_object_iter_key(entry);
        const char *value = json_string_value(json_object_iter_value(entry));
        if (!value || !*name || strchr(name, '='))
            return api_fail(call, 400, "bad_request",
                            "in 'env', '%.80s' must be a name without =, and its value a string",
                            name);
        string_list_add(variables, "%s=%s", name, value);
    }
    return true;
}

/* Reads the bytes for the stdin of an execution, which is NULL for one that has yet to start. */
static bool read_stdin(struct api_call *call, const struct execution *execution, struct buffer *out)
{
    const char *text = api_text(call, "stdin");
    const char *base64 = api_text(call, "stdin_base64");
    if (text)
        buffer_put(out, text, strlen(text));
    if (base64 && (text || !base64_decode(out, base64)))
        return api_fail(call, 400, "bad_request",
                        "'stdin_base64' takes the place of 'stdin', and must be padded base64");
    if (out->length > EXECUTION_MAX_UNREAD_INPUT)
        return api_fail(call, 413, "body_too_large",
                        "stdin is over the limit of 8 MiB at once; send it in parts, or as a file");
    return executions_have_room_for_input(call->parts->executions, execution, out->length) ||
           api_fail(call, 429, "stdin_full",
                    "too much stdin waits to be read: 8 MiB for a command, or 32 MiB for all; try "
                    "again");
}

static bool require_room_to_run(struct api_call *call)
{
    if (api_boolean(call, "hold_output", false) && !api_boolean(call, "background", false))
        return api_fail(call, 400, "bad_request",
                        "'hold_output' needs 'background', or nobody could read the output");
    if (executions_are_full(call->parts->executions))
        return api_fail(call, 429, "too_many_commands",
                        "%d commands are running, which is the limit; wait for one, or end one",
                        EXECUTIONS_MAX_RUNNING);
    return require_room_to_wait(call);
}

static void start_execution(struct api_call *call)
{
    bool is_background = api_boolean(call, "background", false);
    double timeout_s = api_number_or(call, "timeout_s", is_background ? 0 : FOREGROUND_TIMEOUT_S);
    struct execution_order order = {.folder = api_text(call, "cwd"),
                                    .timeout_us = (uint64_t)(timeout_s * SECOND_US),
                                    .holds_output = api_boolean(call, "hold_output", false)};
    struct buffer input = {0};
    if (require_encoding(call) && read_command(call, &order) &&
        read_variables(call, &order.variables) && read_stdin(call, NULL, &input) &&
        require_room_to_run(call)) {
        refer_to(call, execution_start(call->parts->executions, order));
        execution_write(call->work, &input, !api_boolean(call, "keep_stdin_open", false));
        for (const char *const *name =
                 (const char *[]){"command", "env", "stdin", "stdin_base64", NULL};
             *name; name++)
            json_object_del(call->input, *name);
        call->has_acted = true;
        api_set_timeout(call, is_background ? FORK_TIMEOUT_US : UNTIL_IT_EXITS_US);
    } else {
        string_list_destroy(&order.arguments);
        string_list_destroy(&order.variables);
    }
    buffer_destroy(&input);
}

/* Names the command in an error, so that its caller can follow it and need not start it twice. */
static void name_in_error(struct api_call *call, const struct execution *execution)
{
    json_t *error = json_object_get(call->answer, "error");
    json_object_set_new(error, "id", json_string(execution->id));
    json_object_set_new(error, "pid", json_integer(execution->pid));
}

void handle_run_command(struct api_call *call)
{
    const struct execution *execution = call->work;
    bool is_background = api_boolean(call, "background", false);
    if (!execution) {
        start_execution(call);
        return;
    }
    bool can_answer = execution->state == EXECUTION_ENDED ||
                      (is_background && execution->state == EXECUTION_RUNNING);
    if (execution->state == EXECUTION_NOT_STARTED) {
        api_fail(call, 422, "command_failed", "%s", execution->failure.text);
    } else if (call->is_overdue && !can_answer) {
        execution_kill(call->work);
        api_fail(call, 503, "command_interrupted",
                 "the command was killed, and may have done some of its work: the gateway is "
                 "stopping, or the system is too busy");
        name_in_error(call, execution);
    } else if (execution->state == EXECUTION_STARTING) {
        return;
    } else if (!require_rights(call, RIGHT_SEE_COMMANDS)) {
        name_in_error(call, execution);
    } else if (can_answer) {
        answer_with_output(call, is_background ? 201 : 200, execution);
    }
}

void handle_list_commands(struct api_call *call)
{
    json_t *list = json_array();
    const struct execution *execution;
    TAILQ_FOREACH (execution, &call->parts->executions->all, entry)
        if (execution->state == EXECUTION_RUNNING || execution->state == EXECUTION_ENDED)
            json_array_append_new(list, describe_execution(execution));
    api_answer(call, 200, json_pack("{so}", "commands", list));
}

void handle_get_command(struct api_call *call)
{
    struct execution *execution = require_encoding(call) ? require_execution(call) : NULL;
    if (!execution)
        return;
    uint64_t after = (uint64_t)api_number(call, "after");
    if (after > execution->output.end) {
        api_fail(call, 400, "bad_request",
                 "'after' is beyond the %" PRIu64 " bytes of output; pass an answer's 'next'",
                 execution->output.end);
        return;
    }
    execution_note_read(execution, after);
    if (after < execution->output.end || execution_is_over(execution) || !call->may_wait)
        answer_with_output(call, 200, execution);
    if (execution_is_over(execution))
        execution_note_read(execution, execution->output.end);
}

void handle_kill_command(struct api_call *call)
{
    struct execution *execution = require_room_to_wait(call) ? require_execution(call) : NULL;
    if (!execution)
        return;
    if (!call->has_acted)
        execution_kill(execution);
    call->has_acted = true;
    if (execution_is_over(execution))
        api_answer(call, 204, NULL);
    else if (call->is_overdue)
        api_fail(call, 504, "command_stuck",
                 "the command has not ended; it may be waiting for a disk, or have become another "
                 "user");
}

void handle_write_to_command(struct api_call *call)
{
    struct execution *execution = require_execution(call);
    struct buffer input = {0};
    if (execution && read_stdin(call, execution, &input)) {
        if (!execution->is_input_closed)
            execution_write(execution, &input, api_boolean(call, "close", false));
        else if (input.length > 0)
            api_fail(call, 409, "stdin_closed",
                     "the command has ended, or its stdin has; start it with keep_stdin_open");
        if (!call->status)
            api_answer(call, 204, NULL);
    }
    buffer_destroy(&input);
}
