/* display/window_id.h: a window, as people name it. */
#pragma once

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"

/* The range of ids. X leaves the top three bits clear, so no real id equals WINDOW_ID_ACTIVE. */
enum {
    WINDOW_ID_MAX = 0x1fffffff,
    WINDOW_ID_ACTIVE = 0x20000000
};

/* Parses a window's id: decimal, hexadecimal after 0x, or "active". */
static inline bool window_id_parse(const char *text, uint32_t *id)
{
    if (strcmp(text, "active") == 0) {
        *id = WINDOW_ID_ACTIVE;
        return true;
    }
    char *end;
    unsigned long number = strtoul(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    *id = (uint32_t)number;
    return isdigit((unsigned char)*text) && !*end && number > 0 && number <= WINDOW_ID_MAX;
}
