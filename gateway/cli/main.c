/* cli/main.c: the way from the command line to a command. */
#include <signal.h>
#include <string.h>

#include "cli/core/spelling.h"
#include "cli/help.h"
#include "util/text.h"

static bool asks_for_help(const char *word)
{
    return word &&
           (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0);
}

/* Finds a command by two words if it can, or else by one. `spelling` gets the nearest miss. */
static const struct command *find_command(char **words, struct spelling *spelling)
{
    const struct command *found = NULL;
    char both[64];
    snprintf(both, sizeof both, "%s %s", words[0], words[1] ? words[1] : "");
    for (const struct command *command = commands; command->name; command++) {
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

/* Whether some command of two words starts with this one. */
static bool is_first_word(const char *word)
{
    size_t length = strlen(word);
    for (const struct command *command = commands; command->name; command++)
        if (strncmp(command->name, word, length) == 0 && command->name[length] == ' ')
            return true;
    return false;
}

static enum exit_status explain_unknown(char **words, const char *nearest)
{
    if (asks_for_help(words[1]) && help_list_commands(words[0], stdout) > 0)
        return EXIT_DONE;
    bool has_second = words[1] && words[1][0] != '-';
    if (!has_second && is_first_word(words[0])) {
        fprintf(stderr, "porthole: `%s` needs a second word\n", words[0]);
        help_list_commands(words[0], stderr);
        return EXIT_WRONG_USAGE;
    }
    fprintf(stderr, "porthole: unknown command '%s%s%s'; ", words[0], has_second ? " " : "",
            has_second ? words[1] : "");
    if (nearest && (has_second || !strchr(nearest, ' ')))
        fprintf(stderr, "did you mean '%s'?\n", nearest);
    else
        fprintf(stderr, "see `porthole --help`\n");
    help_list_commands(words[0], stderr);
    return EXIT_WRONG_USAGE;
}

static enum exit_status run(const struct command *command, char **argv, struct error *error)
{
    struct options options;
    if (!options_parse(&options, command->option_groups, argv, error))
        return EXIT_WRONG_USAGE;
    if (options.help) {
        help_print_command(command);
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
        help_print_overview(argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_WRONG_USAGE : EXIT_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("porthole %s\n", PORTHOLE_VERSION);
        return EXIT_DONE;
    }
    if (strcmp(argv[1], "--manual") == 0) {
        help_print_manual(stdout);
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
    if (status == EXIT_WRONG_USAGE && error.text[0])
        fprintf(stderr, "See `porthole %s --help`.\n", command->name);
    return (int)status;
}
