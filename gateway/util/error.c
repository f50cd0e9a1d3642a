#include "util/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(struct error *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->text, sizeof self->text, format, arguments);
    va_end(arguments);
    return false;
}
