/* cli/table.h: the API's answers, for a person at a terminal. */
#pragma once

#include <jansson.h>

#include "util/buffer.h"

/* Safe to print: a dash for null, and no control characters. */
void put_value(struct buffer *out, const json_t *value);

/* A row for each object, and a column for each of the `fields`, a list that ends with NULL. */
void print_table(const json_t *rows, const char *const *fields);

/* A title, and the value beside it. */
void print_line(const char *title, const json_t *value);
