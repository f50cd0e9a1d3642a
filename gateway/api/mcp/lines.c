#include "api/mcp/lines.h"

#include <ctype.h>
#include <string.h>

#include "api/core/fields.h"
#include "api/mcp/protocol.h"

enum {
    MAX_DEPTH = 64, /* a tool's schema can go deeper than the API's own bodies may */
    ESCAPE_LENGTH = sizeof "\\ud800" - 1,
};

/* Whether an escape starts here whose code is `d`, one of `digits`, and two more. */
static bool is_surrogate(const char *at, const char *end, const char *digits)
{
    return end - at >= ESCAPE_LENGTH && at[0] == '\\' && at[1] == 'u' &&
           tolower((uint8_t)at[2]) == 'd' && at[3] && strchr(digits, tolower((uint8_t)at[3]));
}

/*
 * Returns the length of the escape that starts here. Half a surrogate pair becomes U+FFFD: a server
 * in JavaScript writes one when it cuts a string short, and jansson would refuse the whole message.
 */
static size_t mend_escape(char *at, const char *end)
{
    if (is_surrogate(at, end, "89ab") && is_surrogate(at + ESCAPE_LENGTH, end, "cdef"))
        return (size_t)2 * ESCAPE_LENGTH;
    if (is_surrogate(at, end, "89abcdef")) {
        memset(at + 2, 'f', 3);
        at[ESCAPE_LENGTH - 1] = 'd';
    }
    return end - at >= 2 ? 2 : 1;
}

/* Mends a line's escapes, and says whether parsing it takes bounded memory and stack. */
static bool prepare(char *at, const char *end)
{
    size_t items = 0;
    int depth = 0;
    for (bool in_string = false; at < end && depth <= MAX_DEPTH && items <= API_MAX_ITEMS;) {
        bool opens = !in_string && (*at == '[' || *at == '{');
        depth += opens - (!in_string && (*at == ']' || *at == '}'));
        items += opens || (!in_string && (*at == ',' || *at == ':'));
        in_string ^= *at == '"';
        at += in_string && *at == '\\' ? mend_escape(at, end) : 1;
    }
    return depth <= MAX_DEPTH && items <= API_MAX_ITEMS;
}

static json_t *parse_line(const char *line, size_t length)
{
    json_error_t fault;
    json_t *message = json_loadb(line, length, JSON_ALLOW_NUL, &fault);
    if (!message && json_error_code(&fault) == json_error_numeric_overflow)
        message = json_loadb(line, length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    return message;
}

json_t *lines_parse(char *text, size_t length, size_t *line_count, struct error *error)
{
    json_t *messages = json_array();
    const char *end = text + length;
    for (char *line = text; line < end; ++*line_count) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        size_t line_length = (size_t)((newline ? newline : end) - line);
        if (!prepare(line, line + line_length)) {
            error_set(error, "sent JSON that is over %d deep, or has over %d keys and values",
                      MAX_DEPTH, API_MAX_ITEMS);
            json_decref(messages);
            return NULL;
        }
        json_t *message = parse_line(line, line_length);
        const char *method = json_string_value(json_object_get(message, "method"));
        if (json_object_get(message, "id") || (method && strcmp(method, MCP_PROGRESS) == 0))
            json_array_append(messages, message);
        json_decref(message);
        line += line_length + (newline != NULL);
    }
    return messages;
}

static int put_text(const char *text, size_t length, void *out)
{
    buffer_put(out, text, length);
    return 0;
}

void lines_put(struct buffer *out, const json_t *message)
{
    json_dump_callback(message, put_text, out, JSON_COMPACT);
    buffer_put_u8(out, '\n');
}
