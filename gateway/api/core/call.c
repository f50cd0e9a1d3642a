#include "api/core/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define STALL_US (60 * SECOND_US)

/* A slow reader can take minutes over the megabytes that a socket holds. */
#define DOWNLOAD_STALL_US (600 * SECOND_US)

void api_answer(struct api_call *self, int status, json_t *answer)
{
    json_decref(self->answer);
    self->status = status;
    self->answer = answer;
}

bool api_fail(struct api_call *self, int status, const char *code, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    api_answer(self, status,
               json_pack("{s{ss so}}", "error", "code", code, "message", api_string(message)));
    return false;
}

rights_t api_rights(const struct api_call *self)
{
    return rights_of(self->caller, self->parts->situation);
}

void api_set_timeout(struct api_call *self, uint64_t duration_us)
{
    self->is_overdue = false;
    timer_start(&self->deadline, duration_us);
}

void api_note_progress(struct api_call *self)
{
    api_set_timeout(self, self->download ? DOWNLOAD_STALL_US : STALL_US);
    struct person driver = turns_driver(self->parts->turns);
    if (driver.id && driver.id == self->caller.person)
        turns_on_input(self->parts->turns, driver, false);
}

void api_add_header(struct api_call *self, const char *format, ...)
{
    char line[sizeof self->header];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t length = strlen(self->header);
    if (length + strlen(line) + sizeof "\r\n" <= sizeof self->header)
        stpcpy(stpcpy(self->header + length, line), "\r\n");
}

bool api_boolean(const struct api_call *self, const char *name, bool fallback)
{
    const json_t *value = json_object_get(self->input, name);
    return json_is_boolean(value) ? json_is_true(value) : fallback;
}

const char *api_text(const struct api_call *self, const char *name)
{
    return json_string_value(json_object_get(self->input, name));
}

double api_number(const struct api_call *self, const char *name)
{
    return api_number_or(self, name, 0);
}

double api_number_or(const struct api_call *self, const char *name, double fallback)
{
    const json_t *value = json_object_get(self->input, name);
    return json_is_number(value) ? json_number_value(value) : fallback;
}
