#include "api/dialects/dialect.h"

#include <ctype.h>
#include <string.h>

#include "api/core/values.h"
#include "util/buffer.h"

bool translation_run(struct translation *self, const struct model_action *table, const char *name,
                     const json_t *arguments)
{
    self->arguments = arguments;
    for (const struct model_action *row = table; name && row->name; row++)
        if (strcmp(row->name, name) == 0)
            return !row->translate || row->translate(self, row);
    struct buffer known = {0};
    for (const struct model_action *row = table; row->name; row++)
        buffer_printf(&known, "%s%s", row == table ? "" : ", ", row->name);
    if (name)
        error_set(&self->error, "there is no action '%.40s'; there are %s", name,
                  buffer_text(&known));
    else
        error_set(&self->error, "it names no action; there are %s", buffer_text(&known));
    buffer_destroy(&known);
    return false;
}

json_t *translation_argument(const struct translation *self, const char *name)
{
    json_t *value = json_object_get(self->arguments, name);
    return json_is_null(value) ? NULL : value;
}

json_t *translation_require(struct translation *self, const char *name, json_type type)
{
    json_t *value = translation_argument(self, name);
    if (value && (type == JSON_REAL ? json_is_number(value) : json_typeof(value) == type))
        return value;
    error_set(&self->error, "the action needs '%s', as %s", name,
              type == JSON_REAL    ? "a number"
              : type == JSON_ARRAY ? "a list"
                                   : "a string");
    return NULL;
}

bool translation_add(struct translation *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(self->actions, must_have(json_vpack_ex(NULL, 0, format, arguments)));
    va_end(arguments);
    return true;
}

bool translation_add_text(struct translation *self, const struct model_action *row)
{
    (void)row;
    json_t *text = translation_require(self, "text", JSON_STRING);
    return text && translation_add(self, "{ss sO}", "type", "type", "text", text);
}

bool translation_add_wait(struct translation *self, const struct model_action *row)
{
    double seconds = row->number;
    if (row->word && translation_argument(self, row->word)) {
        if (!translation_require(self, row->word, JSON_REAL))
            return false;
        seconds = json_number_value(translation_argument(self, row->word));
    }
    return translation_add(self, "{ss sf}", "type", "wait", "ms", 1000 * CLAMP(seconds, -1, 1e9));
}

json_t *translation_join_keys(const json_t *keys)
{
    struct buffer text = {0};
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const char *name = json_string_value(json_array_get(keys, i));
        /* Models write every key in capitals, and mean no Shift by that. */
        if (name && isupper((unsigned char)name[0]) && !name[1])
            buffer_printf(&text, "%s%c", i ? "+" : "", tolower((unsigned char)name[0]));
        else
            buffer_printf(&text, "%s%s", i ? "+" : "", name ? name : "(not a string)");
    }
    json_t *joined = text.length ? api_string(buffer_text(&text)) : NULL;
    buffer_destroy(&text);
    return joined;
}

bool translation_read_direction(struct translation *self, const char *name, int *dx, int *dy)
{
    const char *word = json_string_value(translation_argument(self, name));
    *dx = word ? (strcmp(word, "right") == 0) - (strcmp(word, "left") == 0) : 0;
    *dy = word ? (strcmp(word, "down") == 0) - (strcmp(word, "up") == 0) : 0;
    return *dx || *dy || error_set(&self->error, "'%s' must be up, down, left or right", name);
}
