#include "util/log.h"

#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "util/clock.h"

/* Even when every byte needs an escape, a line fits PIPE_BUF, and so is written whole. */
enum {
    MESSAGE_SIZE = 900
};

static const char *const level_names[] = {"info", "warning", "error"};

/* A process has one stderr, so the state that goes with it is the process's too. */
static atomic_uint dropped_lines;

static bool write_line(enum log_level level, const char *message)
{
    char time[CLOCK_TEXT_SIZE];
    clock_format(clock_wall_us(), time);

    char line[PIPE_BUF];
    size_t length = (size_t)snprintf(line, sizeof line, "%s %s: ", time, level_names[level]);
    for (const unsigned char *c = (const unsigned char *)message; *c; c++) {
        if (*c < ' ' || *c == 0x7f)
            length += (size_t)snprintf(line + length, sizeof line - length, "\\x%02x", *c);
        else
            line[length++] = (char)*c;
    }
    line[length++] = '\n';

    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    return poll(&output, 1, 0) == 1 && write(STDERR_FILENO, line, length) > 0;
}

void log_message(enum log_level level, const char *format, ...)
{
    char message[MESSAGE_SIZE];

    unsigned dropped = atomic_exchange(&dropped_lines, 0);
    if (dropped > 0) {
        snprintf(message, sizeof message, "%u log lines were lost: nothing read stderr", dropped);
        if (!write_line(LOG_LEVEL_WARNING, message))
            dropped_lines += dropped;
    }

    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!write_line(level, message))
        dropped_lines++;
}
