#include "util/log.h"

#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/text.h"

/* Even when escaped, a message fits the one page that a pipe takes whole. */
enum {
    MESSAGE_SIZE = 600
};

static const char *const level_names[] = {"info", "warning", "error"};

/* The log's state. It is global because a process has one stderr. */
static struct {
    enum log_format format;
    atomic_uint dropped_lines;
} state;

void log_set_format(enum log_format format)
{
    state.format = format;
}

static void put_field(struct buffer *line, const struct field *field)
{
    buffer_printf(line, state.format == LOG_JSON ? ",\"%s\":" : " %s=", field->name);
    if (field->kind == FIELD_TEXT)
        text_put_escaped(line, field->text, TEXT_QUOTED);
    else if (field->kind == FIELD_NUMBER)
        buffer_printf(line, "%" PRId64, field->number);
    else
        buffer_printf(line, "%s",
                      field->kind == FIELD_NULL ? "null"
                      : field->number           ? "true"
                                                : "false");
}

/* Writes one line if stderr takes it without waiting. With fields, `message` is an event's type. */
static bool write_line(enum log_level level, const char *message, const struct field *fields)
{
    char time[CLOCK_TEXT_SIZE];
    clock_format(clock_wall_us(), time);
    bool is_json = state.format == LOG_JSON;

    struct buffer line = {0};
    if (is_json)
        buffer_printf(&line, "{\"time\":\"%s\",\"level\":\"%s\",\"%s\":", time, level_names[level],
                      fields ? "type" : "message");
    else
        buffer_printf(&line, "%s %s: ", time, level_names[level]);
    text_put_escaped(&line, message, is_json ? TEXT_QUOTED : TEXT_PLAIN);
    for (; fields && fields->name; fields++)
        put_field(&line, fields);
    buffer_printf(&line, is_json ? "}\n" : "\n");

    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    bool written = poll(&output, 1, 0) == 1 && write(STDERR_FILENO, line.data, line.length) > 0;
    buffer_destroy(&line);
    return written;
}

static void emit(enum log_level level, const char *message, const struct field *fields)
{
    unsigned dropped = atomic_exchange(&state.dropped_lines, 0);
    if (dropped > 0) {
        char notice[64];
        snprintf(notice, sizeof notice, "%u log lines were lost: nothing read stderr", dropped);
        if (!write_line(LOG_LEVEL_WARNING, notice, NULL))
            state.dropped_lines += dropped;
    }
    if (!write_line(level, message, fields))
        state.dropped_lines++;
}

void log_message(enum log_level level, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    emit(level, message, NULL);
}

void log_event(const char *type, const struct field *fields)
{
    emit(LOG_LEVEL_INFO, type, fields);
}
