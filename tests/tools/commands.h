/* The tools read a command a line, and answer each with a line that starts with `=`. */
#pragma once

#include <stdbool.h>

struct command {
    char line[1024];
    const char *words[64]; /* "" beyond the last */
};

/* False at the end of the input. Reads nothing past the line, so that poll can be trusted. */
bool command_read(struct command *self);

bool command_is(const struct command *self, const char *name);
int command_number(const struct command *self, int index);
