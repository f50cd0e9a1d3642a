#include "cli/values.h"

#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "screen/frame.h"

bool parse_switch(void *field, const char *text, struct error *error)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *(bool *)field = i % 2;
            return true;
        }
    }
    return error_set(error, "it must be true or false");
}

bool parse_text(void *field, const char *text, struct error *error)
{
    *(const char **)field = text;
    return *text || error_set(error, "it is empty");
}

bool parse_endpoint(void *field, const char *text, struct error *error)
{
    struct endpoint *endpoint = field;
    if (!endpoint_parse(endpoint, text, strlen(text), error))
        return false;
    return (endpoint->host[0] && endpoint->port != ENDPOINT_NO_PORT) ||
           error_set(error, "it must be HOST:PORT, such as 127.0.0.1:6080 or 0.0.0.0:6080");
}

bool parse_url(void *field, const char *text, struct error *error)
{
    return url_parse(field, text, error);
}

bool parse_origins(void *field, const char *text, struct error *error)
{
    char *list = must_have(strdup(text));
    char *rest = list;
    bool parsed = true;
    bool any = false;
    for (const char *origin; parsed && (origin = strtok_r(rest, ", ", &rest)); any = true)
        parsed = origins_add(field, origin, error);
    free(list);
    return parsed && (any || error_set(error, "it is empty"));
}

bool parse_size(void *field, const char *text, struct error *error)
{
    char *end;
    long width = strtol(text, &end, 10);
    long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || MIN(width, height) < 1 || MAX(width, height) > FRAME_MAX_SIDE)
        return error_set(error, "it must be WIDTHxHEIGHT, such as 1280x800, with each from 1 to %d",
                         FRAME_MAX_SIDE);
    *(struct size *)field = (struct size){(int)width, (int)height};
    return true;
}
