/*
 * util/log.h: one line on stderr for each message.
 *
 * Never pass it a key, a token, a keystroke or clipboard text. Control characters are escaped, so a
 * peer's text cannot forge a line.
 */
#pragma once

#include "util/buffer.h"
#include "util/fields.h"

enum log_level {
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARNING,
    LOG_LEVEL_ERROR,
};

enum log_format {
    LOG_TEXT,
    LOG_JSON,
};

/* Chooses text or JSON. Call it before any other thread runs. */
void log_set_format(enum log_format format);

/*
 * From here on, a reader that stops reading cannot block us; it loses the oldest lines. Call it
 * before any other thread runs, and after blocking signals, since it may lead to threads.
 */
void log_start_spooling(void);

/* Gives the lines that still wait a few seconds to get out. Call it before the process ends. */
void log_flush(void);

/* Writes to stdout, where keys may go, with the same care not to block. Takes the buffer. */
void log_print(struct buffer lines);

/* Writes an event as one line of the audit trail. */
void log_event(const char *type, const struct field *fields);

void log_message(enum log_level level, const char *format, ...) PRINTF_LIKE(2);

#define log_info(...) log_message(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_message(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_message(LOG_LEVEL_ERROR, __VA_ARGS__)
