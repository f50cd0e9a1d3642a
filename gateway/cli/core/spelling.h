/* cli/core/spelling.h: finds the word that a mistyped one was meant to be. */
#pragma once

#include "util/base.h"

struct spelling {
    const char *typed;
    size_t typed_length;
    const char *best; /* NULL while nothing has come close */
    size_t best_distance;
};

void spelling_consider(struct spelling *self, const char *word);
