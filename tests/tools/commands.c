#include "commands.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/base.h"

bool command_read(struct command *self)
{
    size_t length = 0;
    do {
        if (length == sizeof self->line || read(STDIN_FILENO, self->line + length, 1) != 1)
            return false;
    } while (self->line[length++] != '\n');
    self->line[length - 1] = '\0';

    char *rest = self->line;
    for (size_t i = 0; i < ARRAY_LENGTH(self->words); i++) {
        const char *word = strtok_r(rest, " ", &rest);
        self->words[i] = word ? word : "";
    }
    return true;
}

bool command_is(const struct command *self, const char *name)
{
    return strcmp(self->words[0], name) == 0;
}

int command_number(const struct command *self, int index)
{
    return (int)strtol(self->words[index], NULL, 0);
}
