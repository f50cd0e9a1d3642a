#include "api/core/call.h"

#include <stdarg.h>
#include <stdio.h>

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
