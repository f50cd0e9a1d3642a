/* util/fields.h: named values, as an event carries them to the log and to the API. */
#pragma once

#include "util/base.h"

/* One named value. A list of fields ends with one that has no name. */
struct field {
    const char *name;
    enum {
        FIELD_TEXT,
        FIELD_NUMBER,
        FIELD_BOOLEAN,
        FIELD_NULL
    } kind;
    const char *text;
    int64_t number;
};

/* Makes a field of text, or a null field for NULL. */
static inline struct field text_field(const char *name, const char *text)
{
    return (struct field){name, text ? FIELD_TEXT : FIELD_NULL, text, 0};
}

static inline struct field number_field(const char *name, int64_t number)
{
    return (struct field){name, FIELD_NUMBER, NULL, number};
}

/* Makes a field of an id, or a null field for 0, which is no id. */
static inline struct field id_field(const char *name, int64_t id)
{
    return (struct field){name, id ? FIELD_NUMBER : FIELD_NULL, NULL, id};
}

static inline struct field boolean_field(const char *name, bool value)
{
    return (struct field){name, FIELD_BOOLEAN, NULL, value};
}

#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {0}})
