/* cli/core/table.h: the API's answers, for a person at a terminal. */
#pragma once

#include <jansson.h>

#include "util/buffer.h"

/* Writes a value so that it is safe to print: a dash for null, and no control characters. */
void put_value(struct buffer *out, const json_t *value);

/* Prints a row for each object, and a column for each of `fields`, a list that ends with NULL. */
void print_table(const json_t *rows, const char *const *fields);

/* Prints a title, and the value beside it. */
void print_line(const char *title, const json_t *value);
