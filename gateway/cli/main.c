/* The table of commands, and the way from the command line to one of them. */
#include <limits.h>
#include <signal.h>
#include <string.h>

#include "cli/command.h"
#include "cli/spelling.h"
#include "util/text.h"

/* clang-format off */
static const struct command {
    const char *name; /* one word, or two */
    const char *operands;
    int min_operands;
    int max_operands;
    unsigned option_groups;
    command_function *run;
    const char *summary;
} commands[] = {
    {"serve", "", 0, 0, OPTIONS_GATEWAY, command_serve,
     "stream an existing X display"},
    {"desktop", "[-- COMMAND...]", 0, INT_MAX, OPTIONS_GATEWAY | OPTIONS_DESKTOP, command_desktop,
     "start Xvfb, a window manager and COMMAND, and stream them"},
    {"stream start", "", 0, 0, OPTIONS_CLIENT | OPTIONS_START, command_stream_start,
     "start the stream, and print its links"},
    {"stream stop", "", 0, 0, OPTIONS_CLIENT, command_stream_stop,
     "close every viewer, and kill every link"},
    {"stream switch", "[WINDOW | desktop]", 0, 1, OPTIONS_CLIENT | OPTIONS_SWITCH, command_stream_switch,
     "stream another window, or the desktop, while viewers stay connected"},
    {"stream status", "", 0, 0, OPTIONS_CLIENT, command_stream_status,
     "show what is streamed, and its two standing links"},
    {"link new", "", 0, 0, OPTIONS_CLIENT | OPTIONS_LINK, command_link_new,
     "make a link, and print it"},
    {"link list", "", 0, 0, OPTIONS_CLIENT, command_link_list,
     "list the links"},
    {"link revoke", "ID", 1, 1, OPTIONS_CLIENT, command_link_revoke,
     "kill a link, and close whoever came in with it"},
    {"viewers", "", 0, 0, OPTIONS_CLIENT, command_viewers,
     "list who is watching"},
    {"viewers remove", "ID", 1, 1, OPTIONS_CLIENT, command_viewers_remove,
     "close one viewer"},
    {"control status", "", 0, 0, OPTIONS_CLIENT | OPTIONS_CONTROL, command_control_status,
     "show who is driving"},
    {"control request", "[REASON]", 0, 1, OPTIONS_CLIENT | OPTIONS_REQUEST, command_control_request,
     "ask a person to take over, and wait until they hand back"},
    {"control release", "", 0, 0, OPTIONS_CLIENT, command_control_release,
     "end a person's turn, or a request for one"},
    {"windows", "", 0, 0, OPTIONS_CLIENT | OPTIONS_WINDOWS, command_windows,
     "list the open windows"},
    {"launch", "[--] PROGRAM [ARGUMENT...]", 1, INT_MAX, OPTIONS_CLIENT | OPTIONS_LAUNCH, command_launch,
     "start a program on the display"},
    {"screenshot", "[FILE]", 0, 1, OPTIONS_CLIENT | OPTIONS_SCREENSHOT, command_screenshot,
     "write a picture of the screen to FILE, or else to stdout"},
    {"click", "[X Y]", 0, 2, OPTIONS_CLIENT | OPTIONS_INPUT | OPTIONS_BUTTON | OPTIONS_CLICK, command_click,
     "click there, or where the pointer is"},
    {"move", "X Y", 2, 2, OPTIONS_CLIENT | OPTIONS_INPUT, command_move,
     "move the pointer"},
    {"drag", "X Y TO_X TO_Y", 4, 4, OPTIONS_CLIENT | OPTIONS_INPUT | OPTIONS_BUTTON, command_drag,
     "drag with a button down"},
    {"scroll", "[up | down | left | right] NOTCHES [X Y]", 1, 4, OPTIONS_CLIENT | OPTIONS_INPUT, command_scroll,
     "turn the wheel; with no direction, positive is up"},
    {"type", "[TEXT]", 0, 1, OPTIONS_CLIENT | OPTIONS_INPUT, command_type,
     "type TEXT, or else what stdin holds"},
    {"key", "KEYS...", 1, INT_MAX, OPTIONS_CLIENT | OPTIONS_INPUT, command_key,
     "press each key or combination in turn, such as ctrl+a or Enter"},
    {"clipboard", "", 0, 0, OPTIONS_CLIENT, command_clipboard,
     "print the text on the sandbox's clipboard"},
    {"clipboard set", "[TEXT]", 0, 1, OPTIONS_CLIENT, command_clipboard_set,
     "put TEXT, or else what stdin holds, on it"},
    {"events", "", 0, 0, OPTIONS_CLIENT | OPTIONS_EVENTS, command_events,
     "show what has happened"},
    {"health", "", 0, 0, OPTIONS_CLIENT, command_health,
     "succeed only if the gateway has its display"},
};
/* clang-format on */

/* Those whose first word is `first`, or all of them for NULL. */
static int list_commands(const char *first, FILE *out)
{
    int count = 0;
    for (const struct command *command = commands; command < commands + ARRAY_LENGTH(commands);
         command++) {
        size_t length = strcspn(command->name, " ");
        if (first && (strlen(first) != length || strncmp(first, command->name, length) != 0))
            continue;
        if (count++ == 0)
            fprintf(out, "Usage: porthole COMMAND [FLAGS]\n\nCommands:\n");
        fprintf(out, "  %-16s %s\n", command->name, command->summary);
    }
    return count;
}

static void print_overview(FILE *out)
{
    fprintf(out, "Porthole shows a Linux desktop in a browser.\n\n");
    list_commands(NULL, out);
    fprintf(out, "\nFlags of `serve` and `desktop`:\n");
    options_print_help(OPTIONS_GATEWAY | OPTIONS_DESKTOP, out);
    fprintf(out, "\n`porthole COMMAND --help` tells more, and `porthole --version` the version.\n");
}

static void print_help(const struct command *command)
{
    printf("Usage: porthole %s [FLAGS] %s\n  %s\n\nFlags:\n", command->name, command->operands,
           command->summary);
    options_print_help(command->option_groups, stdout);
    printf("\nEvery flag is also an environment variable: --display is PORTHOLE_DISPLAY.\n");
}

static bool asks_for_help(const char *word)
{
    return word &&
           (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0);
}

/* By two words if it can, else by one. `spelling` gets the nearest miss. */
static const struct command *find_command(char **words, struct spelling *spelling)
{
    const struct command *found = NULL;
    char both[64];
    snprintf(both, sizeof both, "%s %s", words[0], words[1] ? words[1] : "");
    for (const struct command *command = commands; command < commands + ARRAY_LENGTH(commands);
         command++) {
        if (strcmp(command->name, both) == 0)
            return command;
        if (strcmp(command->name, words[0]) == 0)
            found = command;
        spelling->typed = strchr(command->name, ' ') ? both : words[0];
        spelling->typed_length = strlen(spelling->typed);
        spelling_consider(spelling, command->name);
    }
    spelling->typed = NULL;
    return found;
}

static enum exit_status explain_unknown(char **words, const char *nearest)
{
    if (asks_for_help(words[1]) && list_commands(words[0], stdout) > 0)
        return EXIT_DONE;
    bool has_second = words[1] && words[1][0] != '-';
    fprintf(stderr, "porthole: unknown command '%s%s%s'; ", words[0], has_second ? " " : "",
            has_second ? words[1] : "");
    if (nearest && (has_second || !strchr(nearest, ' ')))
        fprintf(stderr, "did you mean '%s'?\n", nearest);
    else
        fprintf(stderr, "see `porthole --help`\n");
    list_commands(words[0], stderr);
    return EXIT_WRONG_USAGE;
}

static enum exit_status run(const struct command *command, char **argv, struct error *error)
{
    struct options options;
    if (!options_parse(&options, command->option_groups, argv, error))
        return EXIT_WRONG_USAGE;
    if (options.help) {
        print_help(command);
        return EXIT_DONE;
    }
    if (options.operand_count > command->max_operands)
        error_set(error, "'%.100s' was not expected here", options.operands[command->max_operands]);
    else if (options.operand_count < command->min_operands)
        error_set(error, "`%s` needs %s", command->name, command->operands);
    else
        return command->run(&options, error);
    return EXIT_WRONG_USAGE;
}

int main(int argc, char **argv)
{
    if (argc < 2 || asks_for_help(argv[1])) {
        print_overview(argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_WRONG_USAGE : EXIT_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("porthole %s\n", PORTHOLE_VERSION);
        return EXIT_DONE;
    }
    struct spelling spelling = {0};
    const struct command *command = find_command(argv + 1, &spelling);
    if (!command)
        return (int)explain_unknown(argv + 1, spelling.best);

    signal(SIGPIPE, SIG_IGN);
    struct error error = {""};
    enum exit_status status = run(command, argv + (strchr(command->name, ' ') ? 3 : 2), &error);
    if (status != EXIT_DONE && error.text[0]) {
        struct buffer text = {0};
        text_put_escaped(&text, error.text, TEXT_PLAIN);
        fprintf(stderr, "porthole: %s\n", buffer_text(&text));
        buffer_destroy(&text);
    }
    if (status == EXIT_WRONG_USAGE)
        fprintf(stderr, "See `porthole %s --help`.\n", command->name);
    return (int)status;
}
