/*
 * api/mcp/command_tools.c: the tools that run a command. It always runs in the background, so that
 * one which outlasts a call can be followed by the next.
 */
#include <string.h>

#include "api/mcp/tool_lists.h"

enum {
    DEFAULT_WAIT_S = 30,
    PART_SIZE = TOOL_MAX_TEXT / 4, /* of the start and of the end, for stdout and for stderr */
};

/* The start and the end of some output. */
struct excerpt {
    char start[PART_SIZE];
    char end[PART_SIZE];
    size_t start_length;
    size_t end_length;
    uint64_t total;
};

struct followed_command {
    char id[API_ID_SIZE];
    double after;
    bool has_gap; /* the gateway has dropped output that was not read in time */
    struct excerpt output;
    struct excerpt errors;
};

static void excerpt_add(struct excerpt *self, const json_t *piece)
{
    const char *text = json_string_value(piece);
    size_t length = json_string_length(piece);
    if (length == 0)
        return;
    size_t first = MIN(length, PART_SIZE - self->start_length);
    memcpy(self->start + self->start_length, text, first);
    self->start_length += first;

    size_t last = MIN(length - first, PART_SIZE);
    size_t kept = MIN(self->end_length, PART_SIZE - last);
    memmove(self->end, self->end + self->end_length - kept, kept);
    memcpy(self->end + kept, text + length - last, last);
    self->end_length = kept + last;
    self->total += length;
}

static void excerpt_put(const struct excerpt *self, const char *title, struct buffer *out)
{
    if (self->total == 0)
        return;
    buffer_printf(out, "\n[%s]\n", title);
    buffer_put(out, self->start, self->start_length);
    uint64_t missing = self->total - self->start_length - self->end_length;
    if (missing > 0)
        buffer_printf(out, "\n[%llu bytes left out]\n", (unsigned long long)missing);
    buffer_put(out, self->end, self->end_length);
}

static void report(struct tool_call *self, const json_t *command)
{
    const struct followed_command *followed = self->state;
    const json_t *exit_code = json_object_get(command, "exit_code");
    struct buffer out = {0};
    if (json_is_true(json_object_get(command, "running")))
        buffer_printf(&out, "Still running. Call follow_command with id \"%s\" and after %.0f.",
                      followed->id, followed->after);
    else if (json_is_integer(exit_code))
        buffer_printf(&out, "Exited with status %d.", (int)json_integer_value(exit_code));
    else if (json_is_true(json_object_get(command, "timed_out")))
        buffer_printf(&out, "Killed, since its timeout_s was up.");
    else
        buffer_printf(&out, "Ended by signal %d.",
                      (int)json_integer_value(json_object_get(command, "signal")));
    if (followed->has_gap)
        buffer_printf(&out, " Some of its output was not kept.");
    excerpt_put(&followed->output, "stdout", &out);
    excerpt_put(&followed->errors, "stderr", &out);
    tool_put_text(self, &out);
}

static tool_step take_output;

static void ask_for_output(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    const struct followed_command *followed = self->state;
    tool_ask(self, "GET", "/commands/", followed->id,
             json_pack("{sf sf}", "after", followed->after, "wait",
                       tool_wait_left_s(self, DEFAULT_WAIT_S)),
             take_output);
}

static void take_output(struct tool_call *self, const json_t *command)
{
    struct followed_command *followed = self->state;
    excerpt_add(&followed->output, json_object_get(command, "stdout"));
    excerpt_add(&followed->errors, json_object_get(command, "stderr"));
    followed->after = json_number_value(json_object_get(command, "next"));
    followed->has_gap |= json_is_true(json_object_get(command, "truncated"));
    if (json_is_true(json_object_get(command, "running")) &&
        tool_wait_left_s(self, DEFAULT_WAIT_S) > 0)
        ask_for_output(self, NULL);
    else
        report(self, command);
}

static struct followed_command *begin_following(struct tool_call *self, const char *id)
{
    struct followed_command *followed = self->state = must_calloc(1, sizeof *followed);
    snprintf(followed->id, sizeof followed->id, "%s", id);
    return followed;
}

static void kill_command(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    const struct followed_command *followed = self->state;
    tool_ask(self, "DELETE", "/commands/", followed->id, json_object(), tool_end_quietly);
}

static void on_started(struct tool_call *self, const json_t *command)
{
    begin_following(self, text_at(command, "id"));
    self->undo = kill_command;
    buffer_printf(&self->remark,
                  "The command was started and goes on, so do not run it again. Afterwards, call "
                  "follow_command with id \"%s\".",
                  text_at(command, "id"));
    take_output(self, command);
}

static void run(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    json_t *order = json_copy(self->arguments);
    json_object_del(order, "wait_s");
    json_object_set_new(order, "background", json_true());
    tool_ask(self, "POST", "/commands", "", order, on_started);
}

static void follow(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    struct followed_command *followed = begin_following(self, tool_text(self, "id"));
    followed->after = tool_number(self, "after", 0);
    if (json_is_true(tool_argument(self, "kill")))
        tool_ask(self, "DELETE", "/commands/", followed->id, json_object(), ask_for_output);
    else
        ask_for_output(self, NULL);
}

/* clang-format off */
const struct tool command_tools[] = {
    {"run_command", RIGHT_RUN_COMMANDS | RIGHT_SEE_COMMANDS, run, .only_reads = false,
     "Run a bash command on the desktop's machine, with DISPLAY set and no terminal. Returns its exit status, and the start "
     "and end of its output. If it outlasts wait_s it goes on, and you get an id for follow_command.",
     PARAMETERS({{"command", API_TEXT, .required = true, .max = 128 * 1024}, .description = "The script."},
                {{"cwd", API_TEXT, .max = PATH_MAX - 1}, .description = "The folder to run it in."},
                {{"stdin", API_TEXT, .max = API_MAX_BODY}, .description = "Its input."},
                {{"timeout_s", API_NUMBER, .max = 86400}, .description = "Kill it after this long. By default it is never killed."},
                WAIT_S("How long to wait for it to exit: 30 by default, and 0 for a server or a program with a window."))},

    {"follow_command", RIGHT_SEE_COMMANDS, follow, .only_reads = false,
     "Go on waiting for a command that run_command started, and read more of its output; or kill it.",
     PARAMETERS({{"id", API_TEXT, .required = true, .max = API_ID_SIZE - 1}, .description = "The command's id."},
                {{"after", API_INTEGER, .max = API_MAX_WHOLE}, .description = "Skip the output up to here, as the last result said."},
                {{"kill", .type = API_BOOLEAN}, .description = "Kill it first, with its children."},
                WAIT_S("How long to wait for it to exit: 30 by default."))},
    {0},
};
/* clang-format on */
