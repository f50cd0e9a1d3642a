/* api/core/fields.h: parses what a client sent, and holds it against the fields that a route takes.
 */
#pragma once

#include <jansson.h>

#include "access/rights.h"
#include "util/error.h"

#define API_MAX_WHOLE 9007199254740991.0 /* the last whole number that JavaScript can count to */

enum {
    API_MAX_DEPTH = 16, /* jansson's own limit of 2048 is a lot of stack for a stranger to choose */
    API_MAX_ITEMS = 350000, /* more than any route's fields can take in a body of 1 MiB */
};

/* A field that a route or a message takes. A list ends with one that has no name. */
struct api_field {
    const char *name;
    enum {
        API_BOOLEAN,
        API_INTEGER, /* from `min` to `max` */
        API_NUMBER,  /* from `min` to `max` */
        API_TEXT,    /* of at most `max` bytes */
        API_BYTES,   /* likewise, but from a query they need not be UTF-8 */
        API_WINDOW,  /* an id, as a number or a string; it becomes a number. Or "active" */
        API_LIST,
        API_ANY, /* for its reader to check */
    } type;
    bool required; /* though a window may still be null */
    double min;
    double max;
    rights_t needs; /* to give it, beyond what its route needs; or 0 */
};

#define API_FIELDS(...) ((const struct api_field[]){__VA_ARGS__, {0}})

/* These set the `fields` of a table's row. */
#define TAKES(...) .fields = API_FIELDS(__VA_ARGS__)
#define TAKES_NOTHING .fields = ((const struct api_field[]){{0}})

/* A field that needs more rights than the rest of its answer. A list ends with a nameless one. */
struct answer_field {
    const char *name;
    rights_t needs;
};

#define GIVES(...) .answer_fields = ((const struct answer_field[]){__VA_ARGS__, {0}})

struct json_measures {
    int depth;
    size_t items; /* keys and values, where an empty list or object counts twice */
};

/* Measures JSON without parsing it. Stops once it is past API_MAX_DEPTH or API_MAX_ITEMS. */
struct json_measures api_measure_json(const uint8_t *bytes, size_t length);

/* Parses a JSON object, and takes no bytes for an empty one. NULL with the cause in `error`. */
json_t *api_parse_object(const uint8_t *bytes, size_t length, struct error *error);

/* Turns the values of a query, which are all bytes, into the types that the fields have. */
void api_convert_query(json_t *query, const struct api_field *fields);

/* Whether the input has only these fields, each of its type and within its limits. */
bool api_check(json_t *input, const struct api_field *fields, struct error *error);

/* The rights that the fields which the input gives need. */
rights_t api_rights_of_fields(const json_t *input, const struct api_field *fields);

/* Blanks the answer's fields that `granted` does not cover: to false, to 0, or else to null. */
void api_redact(json_t *answer, const struct answer_field *fields, rights_t granted);
