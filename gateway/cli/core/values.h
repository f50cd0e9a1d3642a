/* cli/core/values.h: the kinds of value that a flag can take. Each writes to its own type of field.
 */
#pragma once

#include "util/error.h"

enum choice {
    CHOICE_NOT_MADE,
    CHOICE_NO,
    CHOICE_YES,
};

struct size {
    int width;
    int height;
};

struct variables {
    const char *items[64]; /* NAME=VALUE */
    size_t count;
};

struct mcp_servers {
    const char *items[32 + 1]; /* NAME=COMMAND, ending with NULL */
    size_t count;
};

typedef bool value_parser(void *field, const char *text, struct error *error);

value_parser parse_switch;         /* bool */
value_parser parse_text;           /* const char * */
value_parser parse_name;           /* const char * */
value_parser parse_endpoint;       /* struct endpoint */
value_parser parse_url;            /* struct url */
value_parser parse_url_with_query; /* struct url */
value_parser parse_debugging_url;  /* struct url, of http or ws */
value_parser parse_origins;        /* struct origins, to which it adds */
value_parser parse_variable;       /* struct variables, to which it adds */
value_parser parse_mcp_server;     /* struct mcp_servers, to which it adds */
value_parser parse_size;           /* struct size */
value_parser parse_choice;         /* enum choice */
value_parser parse_count;          /* uint64_t */
value_parser parse_bytes;          /* uint64_t */
value_parser parse_rate;           /* unsigned */
value_parser parse_percent;        /* unsigned */
value_parser parse_duration;       /* uint64_t, in microseconds */
value_parser parse_lifetime;       /* uint64_t, in microseconds, and not 0 */
value_parser parse_log_format;     /* enum log_format */
value_parser parse_window;         /* const char * */
value_parser parse_clipboard_ways; /* enum clipboard_ways */
