/* api/fields.h: parses what a client sent, and holds it against the fields that a route takes. */
#pragma once

#include "api/call.h"

#define API_MAX_WHOLE 9007199254740991.0 /* the last whole number that JavaScript can count to */

enum {
    API_MAX_DEPTH = 16
};

/* A list of them ends with one that has no name. */
struct api_field {
    const char *name;
    enum {
        API_BOOLEAN,
        API_INTEGER, /* from `min` to `max` */
        API_NUMBER,  /* the same */
        API_TEXT,    /* of at most `max` bytes */
        API_WINDOW,  /* an id, as a number or a string; it becomes a number. Or "active" */
        API_LIST,
        API_ANY, /* for its reader to check */
    } type;
    bool required; /* though a window may still be null */
    double min;
    double max;
};

#define TAKES(...) ((const struct api_field[]){__VA_ARGS__, {0}})
#define TAKES_NOTHING ((const struct api_field[]){{0}})

/* No bytes are an empty object. NULL with the cause in `error`. */
json_t *api_parse_object(const uint8_t *bytes, size_t length, struct error *error);

/* From a query, where every value is text, to the types that the fields have. */
void api_convert_query(json_t *query, const struct api_field *fields);

bool api_check(json_t *input, const struct api_field *fields, struct error *error);
