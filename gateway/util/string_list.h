/* util/string_list.h: a list of strings that it owns, in the form that exec takes. */
#pragma once

#include "util/base.h"

/* All zero is empty. */
struct string_list {
    char **items; /* ends with NULL; is itself NULL while there are none */
    size_t count;
};

void string_list_add(struct string_list *self, const char *format, ...) PRINTF_LIKE(2);
void string_list_destroy(struct string_list *self);
