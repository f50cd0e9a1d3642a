/* cli/command_table.h: every command, in one table that also yields --help. */
#pragma once

#include "cli/core/command.h"

struct command {
    const char *name; /* one word, or two */
    const char *operands;
    int min_operands;
    int max_operands;
    unsigned option_groups;
    command_function *run;
    const char *summary;
};

/* Every command. The list ends with one that has no name. */
extern const struct command commands[];
