#include "cli/help.h"

#include <string.h>

static void print_flag(const char *usage, const char *help, FILE *out)
{
    fprintf(out, "  %-26s %s\n", usage, help);
}

int help_list_commands(const char *first, FILE *out)
{
    int count = 0;
    for (const struct command *command = commands; command->name; command++) {
        size_t length = strcspn(command->name, " ");
        if (first && (strlen(first) != length || strncmp(first, command->name, length) != 0))
            continue;
        if (count++ == 0)
            fprintf(out, "Usage: porthole COMMAND [FLAGS]\n\nCommands:\n");
        fprintf(out, "  %-16s %s\n", command->name, command->summary);
    }
    return count;
}

void help_print_overview(FILE *out)
{
    fprintf(out, "Porthole shows a Linux desktop in a browser.\n\n");
    help_list_commands(NULL, out);
    fprintf(out, "\nFlags of `serve` and `desktop`:\n");
    options_describe(OPTIONS_GATEWAY | OPTIONS_DESKTOP, print_flag, out);
    fprintf(out, "\n`porthole COMMAND --help` tells more, and `porthole --version` the version.\n");
}

void help_print_command(const struct command *command)
{
    printf("Usage: porthole %s [FLAGS] %s\n  %s\n\nFlags:\n", command->name, command->operands,
           command->summary);
    options_describe(command->option_groups, print_flag, stdout);
    printf("\nEvery flag is also an environment variable: --display is PORTHOLE_DISPLAY.\n");
}

static void print_roff(const char *before, const char *text, FILE *out)
{
    fputs(before, out);
    for (; *text; text++)
        fprintf(out, *text == '-' ? "\\%c" : "%c", *text);
}

static void print_roff_flag(const char *usage, const char *help, FILE *out)
{
    print_roff(".TP\n\\fB", usage, out);
    print_roff("\\fR\n", help, out);
    fputc('\n', out);
}

void help_print_manual(FILE *out)
{
    const unsigned shared = OPTIONS_GATEWAY | OPTIONS_CLIENT;
    fputs(".TH PORTHOLE 1 \"\" \"Porthole " PORTHOLE_VERSION "\"\n"
          ".SH NAME\nporthole \\- show a Linux desktop in a browser\n"
          ".SH SYNOPSIS\n.B porthole\nCOMMAND [FLAGS]\n"
          ".SH DESCRIPTION\nThe commands serve and desktop run the gateway, which streams an X "
          "display to whoever "
          "has one of its links. The others call the gateway of that display.\n.SH COMMANDS\n",
          out);
    for (const struct command *command = commands; command->name; command++) {
        print_roff(".TP\n\\fB", command->name, out);
        print_roff("\\fR ", command->operands, out);
        print_roff("\n", command->summary, out);
        fputs("\n.RS\n", out);
        options_describe(command->option_groups & ~shared, print_roff_flag, out);
        fputs(".RE\n", out);
    }
    fputs(".SH FLAGS OF THE GATEWAY\n", out);
    options_describe(OPTIONS_GATEWAY, print_roff_flag, out);
    fputs(".SH FLAGS OF THE COMMANDS THAT CALL IT\n", out);
    options_describe(OPTIONS_CLIENT, print_roff_flag, out);
    fputs(".SH ENVIRONMENT\nEvery flag is also a variable: \\-\\-tls\\-cert is PORTHOLE_TLS_CERT. "
          "PORTHOLE_TOKEN is the API's token.\n"
          ".SH EXIT STATUS\n0 when done, 1 on failure, and 2 on wrong usage.\n",
          out);
}
