/* The table of commands, and the way from the command line to one of them. */
#include <limits.h>
#include <string.h>

#include "cli/command.h"
#include "cli/spelling.h"

static const struct command {
    const char *name;
    const char *operands;
    int max_operands;
    unsigned option_groups;
    command_function *run;
    const char *summary;
} commands[] = {
    {"serve", "", 0, OPTIONS_GATEWAY, command_serve, "stream an existing X display"},
    {"desktop", " [-- COMMAND...]", INT_MAX, OPTIONS_GATEWAY | OPTIONS_DESKTOP, command_desktop,
     "start Xvfb, a window manager and COMMAND, and stream them"},
};

static void print_overview(FILE *out)
{
    fprintf(out, "Porthole shows a Linux desktop in a browser.\n\n"
                 "Usage: porthole COMMAND [FLAGS]\n\nCommands:\n");
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        fprintf(out, "  %-16s %s\n", commands[i].name, commands[i].summary);
    fprintf(out, "\nFlags of `serve` and `desktop`:\n");
    options_print_help(OPTIONS_GATEWAY | OPTIONS_DESKTOP, out);
    fprintf(out, "\n`porthole COMMAND --help` tells more, and `porthole --version` the version.\n");
}

static void print_help(const struct command *command)
{
    printf("Usage: porthole %s [FLAGS]%s\n  %s\n\nFlags:\n", command->name, command->operands,
           command->summary);
    options_print_help(command->option_groups, stdout);
    printf("\nEvery flag is also an environment variable: --display is PORTHOLE_DISPLAY.\n");
}

static const struct command *find_command(const char *name)
{
    struct spelling spelling = {.typed = name, .typed_length = strlen(name)};
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++) {
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
        spelling_consider(&spelling, commands[i].name);
    }
    if (spelling.best)
        fprintf(stderr, "porthole: unknown command '%s'; did you mean '%s'?\n", name,
                spelling.best);
    else
        fprintf(stderr, "porthole: unknown command '%s'; see `porthole --help`\n", name);
    return NULL;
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
    if (options.operand_count > command->max_operands) {
        error_set(error, "'%.100s' was not expected here", options.operands[command->max_operands]);
        return EXIT_WRONG_USAGE;
    }
    return command->run(&options, error);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_WRONG_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("porthole %s\n", PORTHOLE_VERSION);
        return EXIT_DONE;
    }
    const struct command *command = find_command(argv[1]);
    if (!command)
        return EXIT_WRONG_USAGE;

    struct error error = {""};
    enum exit_status status = run(command, argv + 2, &error);
    if (status != EXIT_DONE && error.text[0])
        fprintf(stderr, "porthole: %s\n", error.text);
    if (status == EXIT_WRONG_USAGE)
        fprintf(stderr, "See `porthole %s --help`.\n", command->name);
    return (int)status;
}
