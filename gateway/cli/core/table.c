#include "cli/core/table.h"

#include <ctype.h>

#include "util/text.h"

static void put_words(struct buffer *out, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *word = json_string_value(json_array_get(list, i));
        buffer_put(out, " ", i > 0);
        text_put_escaped(out, word ? word : "-", TEXT_PLAIN);
    }
}

void put_value(struct buffer *out, const json_t *value)
{
    if (json_is_string(value))
        text_put_escaped(out, json_string_value(value), TEXT_PLAIN);
    else if (json_is_number(value))
        buffer_printf(out, json_is_real(value) ? "%.1f" : "%.0f", json_number_value(value));
    else if (json_is_array(value))
        put_words(out, value);
    else
        buffer_printf(out, "%s", json_is_true(value) ? "yes" : json_is_false(value) ? "no" : "-");
}

/* Replaces the content of `out` with the text of one cell. Line 0 is the heading. */
static void put_cell(struct buffer *out, const json_t *rows, size_t line, const char *field)
{
    out->length = 0;
    for (const char *c = field; line == 0 && *c; c++)
        buffer_put_u8(out, (unsigned)toupper(*c));
    if (line > 0)
        put_value(out, json_object_get(json_array_get(rows, line - 1), field));
}

static size_t count_characters(const struct buffer *text)
{
    size_t count = 0;
    for (size_t i = 0; i < text->length; i++)
        count += (text->data[i] & 0xc0) != 0x80;
    return count;
}

void print_table(const json_t *rows, const char *const *fields)
{
    size_t widths[16] = {0};
    struct buffer cell = {0};
    for (size_t line = 0; line <= json_array_size(rows); line++) {
        for (size_t i = 0; fields[i]; i++) {
            put_cell(&cell, rows, line, fields[i]);
            widths[i] = MAX(widths[i], count_characters(&cell));
        }
    }
    for (size_t line = 0; line <= json_array_size(rows); line++) {
        for (size_t i = 0; fields[i]; i++) {
            put_cell(&cell, rows, line, fields[i]);
            int padding = fields[i + 1] ? (int)(widths[i] - count_characters(&cell)) + 2 : 0;
            printf("%s%*s", buffer_text(&cell), padding, "");
        }
        putchar('\n');
    }
    buffer_destroy(&cell);
}

void print_line(const char *title, const json_t *value)
{
    struct buffer text = {0};
    put_value(&text, value);
    printf("%-8s %s\n", title, buffer_text(&text));
    buffer_destroy(&text);
}
