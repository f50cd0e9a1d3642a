#include "api/mcp/tool.h"

#include <stdarg.h>
#include <string.h>

#include "util/text.h"

#define LOOK_AGAIN "Call read_page, and use a number that it lists."

/* What a model is to do about an error. Some errors' own messages name routes, which it lacks. */
static const struct advice {
    const char *code;
    bool replaces_message;
    const char *text;
} advice_table[] = {
    {"human_in_control", true,
     "A person is using the desktop. Call wait_for_human until they hand back, and then look at "
     "the screen or the page again before you act."},
    {"request_open", true, "A person has been asked already. Call wait_for_human."},
    {"curtain_kept", true,
     "The last person's turn was broken off, and the screen stays hidden until the operator "
     "releases it. Tell the user."},
    {"no_stream", true, "The desktop is not streamed, so nobody can see it. Tell the user."},
    {"auth_off", true, "This desktop is open without a key, so it has no link that only watches."},
    {"forbidden", true, "This connection's token may never use this tool. Tell the user."},
    {"command_not_found", true, "No command has that id; it may have ended long ago."},
    {"screen_stale", true,
     "A person has used the desktop since you last saw it, so nothing was done. Look again first: "
     "with screenshot before computer, or with read_page before act_on_page."},
    {"view_only", true, "Nobody is allowed to take this desktop over. Tell the user."},
    {"request_not_found", true, "No request has that id. Call wait_for_human without one."},
    {"element_gone", false, LOOK_AGAIN},
    {"element_unsuited", false, LOOK_AGAIN},
    {"element_covered", false, "Close what covers it first; read_page or screenshot shows that."},
    {"page_stuck", false, "Try again, or call navigate with go set to reload."},
    {"page_crashed", false, "Call navigate with go set to reload."},
};

static json_t *text_content(const char *bytes, size_t length)
{
    struct buffer valid = {0};
    text_put_valid_with_zeros(&valid, bytes, length);
    size_t valid_length = valid.length;
    json_t *text = json_stringn_nocheck(buffer_text(&valid), valid_length);
    buffer_destroy(&valid);
    return json_pack("[{ss so}]", "type", "text", "text", text);
}

json_t *tool_failure(const char *text)
{
    return json_pack("{so sb}", "content", text_content(text, strlen(text)), "isError", true);
}

void tool_put_text(struct tool_call *self, struct buffer *text)
{
    self->result = json_pack("{so}", "content", text_content(buffer_text(text), text->length));
    buffer_destroy(text);
}

void tool_say(struct tool_call *self, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    self->result = json_pack("{so}", "content", text_content(text, strlen(text)));
}

void tool_fail(struct tool_call *self, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (self->remark.length > 0)
        snprintf(text + strlen(text), sizeof text - strlen(text), "\n%s",
                 buffer_text(&self->remark));
    self->result = tool_failure(text);
}

void tool_end_quietly(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    self->result = json_object();
}

/* Ends the tool with the error that the inner call got. */
static void explain(struct tool_call *self)
{
    const json_t *error = json_object_get(self->inner.answer, "error");
    const char *code = text_at(error, "code");
    struct advice advice = {.text = ""};
    for (size_t i = 0; i < ARRAY_LENGTH(advice_table); i++)
        if (strcmp(advice_table[i].code, code) == 0)
            advice = advice_table[i];
    json_int_t typed = json_integer_value(json_object_get(error, "typed"));
    if (advice.replaces_message && typed > 0)
        buffer_printf(&self->remark, "The first %lld characters were typed.", (long long)typed);
    else if (advice.replaces_message && json_integer_value(json_object_get(error, "completed")) > 0)
        buffer_printf(&self->remark, "Some or all of the action was done.");
    if (advice.replaces_message)
        tool_fail(self, "%s: %s", code, advice.text);
    else
        tool_fail(self, "%s: %s.%s%s", code, text_at(error, "message"), *advice.text ? " " : "",
                  advice.text);
}

static bool check_arguments(json_t *arguments, const struct tool *tool, struct error *error)
{
    struct api_field fields[TOOL_MAX_PARAMETERS + 1] = {0};
    for (size_t i = 0; i < TOOL_MAX_PARAMETERS && tool->parameters[i].field.name; i++)
        fields[i] = tool->parameters[i].field;
    return api_check(arguments, fields, error);
}

struct tool_call *tool_call_new(struct api *api, struct caller caller, struct last_look *last_look,
                                const struct tool *tool, json_t *arguments)
{
    struct tool_call *self = must_calloc(1, sizeof *self);
    *self = (struct tool_call){.api = api,
                               .caller = caller,
                               .last_look = last_look,
                               .arguments = arguments,
                               .started_us = clock_now_us(),
                               .inner = {.parts = &api->parts, .caller = caller}};
    struct error error;
    if (!require_rights(&self->inner, tool->needs))
        explain(self);
    else if (!check_arguments(arguments, tool, &error))
        tool_fail(self, "bad_request: %s.", error.text);
    else
        tool->start(self, NULL);
    return self;
}

void tool_call_advance(struct tool_call *self)
{
    while (!self->result && api_advance_inner(&self->inner)) {
        json_t *answer = json_incref(self->inner.answer);
        if (self->inner.status >= 400)
            explain(self);
        else
            self->next(self, answer);
        json_decref(answer);
    }
}

void tool_call_free(struct tool_call *self)
{
    if (!self)
        return;
    if (!self->result && self->undo) {
        self->undo(self, NULL);
        tool_call_advance(self);
    }
    api_end(&self->inner);
    json_decref(self->arguments);
    json_decref(self->result);
    buffer_destroy(&self->remark);
    free(self->state);
    free(self);
}

void tool_ask(struct tool_call *self, const char *method, const char *path, const char *id,
              json_t *input, tool_step *next)
{
    char whole[2 * API_ID_SIZE];
    /* A model chose the id. One that would lead to another route gives way to one that nothing has.
     */
    bool misleads = strchr(path, '\0')[-1] == '/' && (!*id || strchr(id, '/'));
    snprintf(whole, sizeof whole, "%s%s", path, misleads ? "-" : id);
    api_end(&self->inner);
    api_begin_inner(self->api, &self->inner, self->caller, method, whole, input);
    self->next = next;
}

json_t *tool_argument(const struct tool_call *self, const char *name)
{
    json_t *value = json_object_get(self->arguments, name);
    return json_is_null(value) ? NULL : value;
}

const char *tool_text(const struct tool_call *self, const char *name)
{
    return json_string_value(tool_argument(self, name));
}

double tool_number(const struct tool_call *self, const char *name, double fallback)
{
    const json_t *value = tool_argument(self, name);
    return value ? json_number_value(value) : fallback;
}

double tool_wait_left_s(const struct tool_call *self, double default_wait_s)
{
    double left_s = tool_number(self, "wait_s", default_wait_s) -
                    (double)(clock_now_us() - self->started_us) / SECOND_US;
    return MAX(left_s, 0);
}

size_t tool_cut_length(const char *text, size_t length, size_t limit)
{
    if (length <= limit)
        return length;
    for (int i = 0; i < 3 && limit > 0 && (text[limit] & 0xc0) == 0x80; i++)
        limit--;
    return limit;
}
