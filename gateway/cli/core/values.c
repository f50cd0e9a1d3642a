#include "cli/core/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "access/rights.h"
#include "access/signed_key.h"
#include "display/window_id.h"
#include "net/origins.h"
#include "screen/frame.h"
#include "util/clock.h"
#include "util/log.h"

bool parse_switch(void *field, const char *text, struct error *error)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *(bool *)field = i % 2;
            return true;
        }
    }
    return error_set(error, "it must be true or false");
}

bool parse_text(void *field, const char *text, struct error *error)
{
    *(const char **)field = text;
    return *text || error_set(error, "it is empty");
}

bool parse_name(void *field, const char *text, struct error *error)
{
    *(const char **)field = text;
    return signed_key_is_id(text) ||
           error_set(error, "it must be 1 to %d letters, digits and -_.~:", LINK_MAX_ID);
}

bool parse_endpoint(void *field, const char *text, struct error *error)
{
    struct endpoint *endpoint = field;
    if (!endpoint_parse(endpoint, text, strlen(text), error))
        return false;
    return (endpoint->host[0] && endpoint->port != ENDPOINT_NO_PORT) ||
           error_set(error, "it must be HOST:PORT, such as 127.0.0.1:6080 or 0.0.0.0:6080");
}

bool parse_url(void *field, const char *text, struct error *error)
{
    return url_parse(field, text, error);
}

bool parse_url_with_query(void *field, const char *text, struct error *error)
{
    return url_parse_with_query(field, text, error);
}

bool parse_debugging_url(void *field, const char *text, struct error *error)
{
    struct url *url = field;
    bool is_ws = strncmp(text, "ws://", strlen("ws://")) == 0;
    struct buffer as_http = {0};
    buffer_printf(&as_http, "%s%s", is_ws ? "http" : "", text + (is_ws ? strlen("ws") : 0));
    bool is_parsed = url_parse(url, buffer_text(&as_http), error);
    if (is_parsed)
        url->path = strchr(text, '\0') - strlen(url->path);
    buffer_destroy(&as_http);
    return is_parsed &&
           (!url->secure || error_set(error, "a debugging port has no TLS; use http:// or ws://"));
}

bool parse_origins(void *field, const char *text, struct error *error)
{
    char *list = must_have(strdup(text));
    char *rest = list;
    bool parsed = true;
    bool any = false;
    for (const char *origin; parsed && (origin = strtok_r(rest, ", ", &rest)); any = true)
        parsed = origins_add(field, origin, error);
    free(list);
    return parsed && (any || error_set(error, "it is empty"));
}

bool parse_mcp_server(void *field, const char *text, struct error *error)
{
    struct mcp_servers *servers = field;
    size_t length =
        strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    if (length == 0 || length > 64 || text[length] != '=' || !text[length + 1])
        return error_set(error, "it must be NAME=COMMAND, with a NAME of up to 64 letters, digits, "
                                "dashes and underscores");
    for (size_t i = 0; i < servers->count; i++)
        if (strncmp(servers->items[i], text, length + 1) == 0)
            return error_set(error, "another server has that name");
    if (servers->count == ARRAY_LENGTH(servers->items) - 1)
        return error_set(error, "at most %zu can be given", servers->count);
    servers->items[servers->count++] = text;
    return true;
}

bool parse_variable(void *field, const char *text, struct error *error)
{
    struct variables *variables = field;
    if (!strchr(text, '=') || *text == '=')
        return error_set(error, "it must be NAME=VALUE");
    if (variables->count == ARRAY_LENGTH(variables->items))
        return error_set(error, "at most %zu can be given", variables->count);
    variables->items[variables->count++] = text;
    return true;
}

bool parse_size(void *field, const char *text, struct error *error)
{
    char *end;
    long width = strtol(text, &end, 10);
    long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || MIN(width, height) < 1 || MAX(width, height) > FRAME_MAX_SIDE)
        return error_set(error, "it must be WIDTHxHEIGHT, such as 1280x800, with each from 1 to %d",
                         FRAME_MAX_SIDE);
    *(struct size *)field = (struct size){(int)width, (int)height};
    return true;
}

bool parse_choice(void *field, const char *text, struct error *error)
{
    bool yes = false;
    if (!parse_switch(&yes, text, error))
        return false;
    *(enum choice *)field = yes ? CHOICE_YES : CHOICE_NO;
    return true;
}

bool parse_count(void *field, const char *text, struct error *error)
{
    char *end;
    *(uint64_t *)field = strtoull(text, &end, 10);
    return (isdigit((unsigned char)*text) && !*end) ||
           error_set(error, "it must be a whole number");
}

bool parse_bytes(void *field, const char *text, struct error *error)
{
    char *unit;
    unsigned long long count = strtoull(text, &unit, 10);
    int shift = strcasecmp(unit, "M") == 0 ? 20 : strcasecmp(unit, "G") == 0 ? 30 : 0;
    *(uint64_t *)field = count << shift;
    return (isdigit((unsigned char)*text) && shift && count <= UINT32_MAX) ||
           error_set(error, "it must be a whole number of MiB or GiB, such as 200M or 2G");
}

static bool take_bounded(unsigned *field, const char *text, unsigned max, const char *unit)
{
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    *field = (unsigned)value;
    return isdigit((unsigned char)*text) && value >= 1 && value <= max &&
           (!*end || strcmp(end, unit) == 0);
}

bool parse_rate(void *field, const char *text, struct error *error)
{
    return take_bounded(field, text, 240, "") ||
           error_set(error, "it must be a whole number from 1 to 240");
}

bool parse_percent(void *field, const char *text, struct error *error)
{
    return take_bounded(field, text, 800, "%") ||
           error_set(error, "it must be a whole percentage of one core from 1 to 800, such as 50");
}

/* Takes one number and its unit off `*text`. A number that is the whole text is seconds. */
static bool take_duration_part(const char **text, bool is_first, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"", 1}};
    char *end;
    double number = strtod(*text, &end);
    if (end == *text || end != *text + strspn(*text, "0123456789."))
        return false;
    size_t i = 0;
    while (strncmp(end, units[i].name, strlen(units[i].name)) != 0)
        i++;
    *seconds += number * units[i].seconds;
    *text = end + strlen(units[i].name);
    return *units[i].name || (is_first && !*end);
}

bool parse_duration(void *field, const char *text, struct error *error)
{
    enum {
        YEAR_S = 365 * 86400
    };
    double seconds = 0;
    const char *rest = text;
    do {
        if (!take_duration_part(&rest, rest == text, &seconds))
            return error_set(error, "it must be a duration, such as 30s, 15m, 2h or 1h30m");
    } while (*rest);
    if (seconds > YEAR_S)
        return error_set(error, "it must be at most a year");
    *(uint64_t *)field = (uint64_t)(seconds * SECOND_US);
    return true;
}

bool parse_lifetime(void *field, const char *text, struct error *error)
{
    return parse_duration(field, text, error) &&
           (*(uint64_t *)field > 0 ||
            error_set(error, "it must be more than zero; leave it out for no limit"));
}

bool parse_log_format(void *field, const char *text, struct error *error)
{
    bool is_json = strcmp(text, "json") == 0;
    *(enum log_format *)field = is_json ? LOG_JSON : LOG_TEXT;
    return is_json || strcmp(text, "text") == 0 || error_set(error, "it must be text or json");
}

bool parse_window(void *field, const char *text, struct error *error)
{
    uint32_t id;
    *(const char **)field = text;
    return window_id_parse(text, &id) ||
           error_set(error, "it must be a window's id, in decimal or 0x hexadecimal, or `active`");
}

bool parse_clipboard_ways(void *field, const char *text, struct error *error)
{
    static const char *const names[] = {"off", [CLIPBOARD_IN] = "in", [CLIPBOARD_OUT] = "out",
                                        [CLIPBOARD_IN | CLIPBOARD_OUT] = "both"};
    for (size_t ways = 0; ways < ARRAY_LENGTH(names); ways++) {
        if (strcmp(text, names[ways]) == 0) {
            *(enum clipboard_ways *)field = (enum clipboard_ways)ways;
            return true;
        }
    }
    return error_set(error, "it must be both, in, out or off");
}
