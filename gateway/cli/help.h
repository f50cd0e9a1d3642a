/* cli/help.h: --help and the man page, from the tables of commands and flags. */
#pragma once

#include "cli/command_table.h"

/* Lists the commands whose first word is `first`, or all of them for NULL. Returns how many. */
int help_list_commands(const char *first, FILE *out);
void help_print_overview(FILE *out);
void help_print_command(const struct command *command);
void help_print_manual(FILE *out);
