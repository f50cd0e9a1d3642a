#include "util/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/spool.h"
#include "util/text.h"

/* Even when escaped, a message fits the one page that a pipe takes whole. */
enum {
    MESSAGE_SIZE = 600
};

static const char *const level_names[] = {"info", "warning", "error"};

/* The log's state. It is global because a process has one stderr. */
static struct {
    enum log_format format;
    bool is_spooling;
    struct spool errors;
    struct spool output;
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

/* Makes one line. With fields, `message` is an event's type. */
static struct buffer make_line(enum log_level level, const char *message,
                               const struct field *fields)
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
    return line;
}

static struct buffer describe_loss(unsigned count)
{
    char notice[64];
    snprintf(notice, sizeof notice, "%u log lines were lost: nothing read stderr", count);
    return make_line(LOG_LEVEL_WARNING, notice, NULL);
}

void log_start_spooling(void)
{
    spool_init(&state.errors, STDERR_FILENO, describe_loss);
    spool_init(&state.output, STDOUT_FILENO, NULL);
    state.is_spooling = true;
}

void log_flush(void)
{
    if (!state.is_spooling)
        return;
    spool_flush(&state.errors);
    spool_flush(&state.output);
}

static void emit(struct spool *spool, FILE *file, struct buffer line)
{
    if (state.is_spooling) {
        spool_write(spool, line);
        return;
    }
    fwrite(line.data, 1, line.length, file);
    buffer_destroy(&line);
}

void log_print(struct buffer lines)
{
    emit(&state.output, stdout, lines);
}

void log_message(enum log_level level, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    emit(&state.errors, stderr, make_line(level, message, NULL));
}

void log_event(const char *type, const struct field *fields)
{
    emit(&state.errors, stderr, make_line(LOG_LEVEL_INFO, type, fields));
}
