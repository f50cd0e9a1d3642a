#include "api/core/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/core/values.h"
#include "display/window_id.h"
#include "util/buffer.h"

struct json_measures api_measure_json(const uint8_t *bytes, size_t length)
{
    struct json_measures found = {0};
    int depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < length && depth <= API_MAX_DEPTH && found.items <= API_MAX_ITEMS; i++) {
        if (bytes[i] == '"') {
            in_string = !in_string;
        } else if (in_string) {
            i += bytes[i] == '\\';
        } else {
            bool opens = bytes[i] == '[' || bytes[i] == '{';
            depth += opens - (bytes[i] == ']' || bytes[i] == '}');
            found.depth = MAX(found.depth, depth);
            found.items += opens || bytes[i] == ',' || bytes[i] == ':';
        }
    }
    return found;
}

json_t *api_parse_object(const uint8_t *bytes, size_t length, struct error *error)
{
    size_t mark = length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (length == mark)
        return json_object();
    struct json_measures measures = api_measure_json(bytes, length);
    if (measures.items > API_MAX_ITEMS) {
        error_set(error, "the JSON has too many keys and values; the limit is %d", API_MAX_ITEMS);
        return NULL;
    }
    if (measures.depth > API_MAX_DEPTH) {
        error_set(error, "the JSON is nested too deeply; the limit is a depth of %d",
                  API_MAX_DEPTH);
        return NULL;
    }
    json_error_t fault;
    json_t *value = json_loadb((const char *)bytes + mark, length - mark,
                               JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &fault);
    if (json_is_object(value))
        return value;
    if (value)
        error_set(error, "the JSON must be an object, in { }");
    else
        error_set(error, "the JSON is malformed at line %d, column %d: %s", fault.line,
                  fault.column, fault.text);
    json_decref(value);
    return NULL;
}

void api_convert_query(json_t *query, const struct api_field *fields)
{
    for (; fields->name; fields++) {
        const char *text = json_string_value(json_object_get(query, fields->name));
        if (!text || fields->type == API_BYTES)
            continue;
        bool keeps_text = fields->type == API_TEXT || fields->type == API_WINDOW;
        /* Nothing with a bracket in it is a number or a boolean, however deep it goes. */
        json_t *value =
            !keeps_text && !strpbrk(text, "[{") ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
        json_object_set_new(query, fields->name, value ? value : api_string(text));
    }
}

static bool check_window(json_t *input, const char *name, const json_t *value, struct error *error)
{
    const char *text = json_string_value(value);
    json_int_t number = json_integer_value(value);
    uint32_t id = number > 0 && number <= WINDOW_ID_MAX ? (uint32_t)number : 0;
    if (!id && !(text && window_id_parse(text, &id)))
        return error_set(
            error,
            "'%s' must be a window's id, as a number or a string like \"0x1a00003\", or \"active\"",
            name);
    json_object_set_new(input, name, json_integer(id));
    return true;
}

static bool check_number(const struct api_field *field, const json_t *value, struct error *error)
{
    double number = json_number_value(value);
    bool is_whole = field->type == API_INTEGER;
    return (json_is_number(value) && number >= field->min && number <= field->max &&
            (!is_whole || number == floor(number))) ||
           error_set(error, "'%s' must be a %snumber from %.16g to %.16g", field->name,
                     is_whole ? "whole " : "", field->min, field->max);
}

static bool check_field(json_t *input, const struct api_field *field, struct error *error)
{
    const json_t *value = json_object_get(input, field->name);
    if (!value || json_is_null(value))
        return !field->required || (value && field->type == API_WINDOW) ||
               error_set(error, "the field '%s' is required", field->name);

    switch (field->type) {
    case API_BOOLEAN:
        return json_is_boolean(value) ||
               error_set(error, "'%s' must be true or false", field->name);
    case API_TEXT:
    case API_BYTES:
        return (json_is_string(value) && (double)json_string_length(value) <= field->max) ||
               error_set(error, "'%s' must be a string of at most %.0f bytes", field->name,
                         field->max);
    case API_WINDOW:
        return check_window(input, field->name, value, error);
    case API_LIST:
        return json_is_array(value) || error_set(error, "'%s' must be a list, in [ ]", field->name);
    case API_ANY:
        return true;
    default:
        return check_number(field, value, error);
    }
}

static bool check_known(const char *name, const struct api_field *fields, struct error *error)
{
    struct buffer known = {0};
    for (; fields->name && strcmp(fields->name, name) != 0; fields++)
        buffer_printf(&known, "%s%s", known.length ? ", " : "", fields->name);
    if (!fields->name)
        error_set(error, "unknown field '%.80s'; this takes %s", name,
                  known.length ? buffer_text(&known) : "none");
    buffer_destroy(&known);
    return fields->name != NULL;
}

bool api_check(json_t *input, const struct api_field *fields, struct error *error)
{
    for (void *entry = json_object_iter(input); entry; entry = json_object_iter_next(input, entry))
        if (!check_known(json_object_iter_key(entry), fields, error))
            return false;
    for (; fields->name; fields++)
        if (!check_field(input, fields, error))
            return false;
    return true;
}

rights_t api_rights_of_fields(const json_t *input, const struct api_field *fields)
{
    rights_t needed = 0;
    for (; fields->name; fields++) {
        const json_t *value = json_object_get(input, fields->name);
        needed |= value && !json_is_null(value) ? fields->needs : 0;
    }
    return needed;
}

static json_t *blank_like(const json_t *value)
{
    if (json_is_boolean(value))
        return json_false();
    return json_is_integer(value) ? json_integer(0) : json_null();
}

void api_redact(json_t *answer, const struct answer_field *fields, rights_t granted)
{
    for (; fields && fields->name; fields++) {
        const json_t *value = json_object_get(answer, fields->name);
        if (value && !rights_allow(granted, fields->needs))
            json_object_set_new(answer, fields->name, blank_like(value));
    }
}
