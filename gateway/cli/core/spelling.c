#include "cli/core/spelling.h"

#include <string.h>

enum {
    MAX_WORD = 40,
    MAX_DISTANCE = 2
};

/* Levenshtein's distance, keeping one row of the table. */
static size_t distance(const char *a, size_t a_length, const char *b)
{
    size_t row[MAX_WORD + 1];
    for (size_t i = 0; i <= a_length; i++)
        row[i] = i;
    for (; *b; b++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= a_length; i++) {
            size_t replaced = diagonal + (a[i - 1] != *b);
            diagonal = row[i];
            row[i] = MIN(replaced, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[a_length];
}

void spelling_consider(struct spelling *self, const char *word)
{
    if (self->typed_length > MAX_WORD)
        return;
    size_t apart = distance(self->typed, self->typed_length, word);
    if (self->typed_length > MAX_DISTANCE && strncmp(word, self->typed, self->typed_length) == 0)
        apart = MIN(apart, MAX_DISTANCE); /* cut short */
    if (apart <= MAX_DISTANCE && (!self->best || apart < self->best_distance)) {
        self->best = word;
        self->best_distance = apart;
    }
}
