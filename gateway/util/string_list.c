#include "util/string_list.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void string_list_add(struct string_list *self, const char *format, ...)
{
    char *item;
    va_list arguments;
    va_start(arguments, format);
    bool is_made = vasprintf(&item, format, arguments) >= 0;
    va_end(arguments);
    if ((self->count & (self->count - 1)) == 0) /* the room doubles at each power of two */
        self->items = must_realloc(self->items, (2 * self->count + 2) * sizeof *self->items);
    self->items[self->count++] = must_have(is_made ? item : NULL);
    self->items[self->count] = NULL;
}

void string_list_destroy(struct string_list *self)
{
    for (size_t i = 0; i < self->count; i++)
        free(self->items[i]);
    free(self->items);
    *self = (struct string_list){0};
}
