/* util/error.h: a failure in words, for the caller who knows where to show it. */
#pragma once

#include "util/base.h"

struct error {
    char text[448];
};

/* Sets the text. Always returns false, so that a caller can `return error_set(error, ...)`. */
bool error_set(struct error *self, const char *format, ...) PRINTF_LIKE(2);
