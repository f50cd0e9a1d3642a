/*
 * api/mcp/tool.h: a tool of the MCP server, and one call of it.
 *
 * A tool does nothing itself. It calls routes of the API, one after another and with its caller's
 * rights, and puts their answers into words for a model.
 */
#pragma once

#include "api/api.h"

enum {
    TOOL_MAX_TEXT = 24000, /* bytes in a result: about 6,000 tokens, which every client takes */
    TOOL_MAX_WAIT_S = 50,  /* clients give up on a call after 60 s */
    TOOL_MAX_PARAMETERS = 12,
};

/* A list ends with one whose field has no name. */
struct tool_parameter {
    struct api_field field;
    const char *description;
    const char *schema; /* more of its JSON Schema, as the text of an object; or NULL */
};

/* These set the `parameters` of a tool. */
#define PARAMETERS(...) .parameters = ((const struct tool_parameter[]){__VA_ARGS__, {.schema = 0}})
#define WAIT_S(text)                                                                               \
    {                                                                                              \
        {"wait_s", API_NUMBER, .max = TOOL_MAX_WAIT_S}, .description = (text)                      \
    }

struct tool_call;

/* Sets the call's result, or asks a route. `answer` is that of the route that was asked last. */
typedef void tool_step(struct tool_call *self, const json_t *answer);

/* A list ends with one that has no name. */
struct tool {
    const char *name;
    rights_t needs; /* to be listed, and to start; each route then checks its own */
    tool_step *start;
    bool only_reads;
    const char *description;
    const struct tool_parameter *parameters;
};

/*
 * The epochs at which the tools last showed the desktop to a token. The gateway keeps them, since a
 * model cannot be relied on to pass one back.
 */
struct last_look {
    json_int_t at_picture;
    json_int_t at_anything; /* a picture, or the page's text */
};

struct tool_call {
    struct api *api;
    struct caller caller;
    struct last_look *last_look;
    json_t *arguments;
    json_t *result; /* NULL until the tool is done */
    uint64_t started_us;

    struct api_call inner;
    tool_step *next;      /* for when `inner` has succeeded */
    tool_step *undo;      /* for a client that gives up: stops what was started, without waiting */
    struct buffer remark; /* for a failure from here on: what has happened all the same */
    void *state;          /* the tool's own, which is given to free() */
};

/* Checks the rights and the arguments, which it takes, and runs the tool's first step. */
struct tool_call *tool_call_new(struct api *api, struct caller caller, struct last_look *last_look,
                                const struct tool *tool, json_t *arguments);

/* Goes on as far as it can without waiting. Call it after each wake of the API. */
void tool_call_advance(struct tool_call *self);

/* Ends the call, with whatever route it waits for, and runs `undo` if it has no result. */
void tool_call_free(struct tool_call *self);

/* Begins a call of a route, and takes `input`. A `path` that ends with a slash is followed by `id`.
 */
void tool_ask(struct tool_call *self, const char *method, const char *path, const char *id,
              json_t *input, tool_step *next);

/* These give an argument. For one that was not given, or was null: NULL, NULL, `fallback`. */
json_t *tool_argument(const struct tool_call *self, const char *name);
const char *tool_text(const struct tool_call *self, const char *name);
double tool_number(const struct tool_call *self, const char *name, double fallback);

/* How many seconds are left of the `wait_s` argument. */
double tool_wait_left_s(const struct tool_call *self, double default_wait_s);

/* These end the call with a result. tool_put_text takes the buffer. */
void tool_put_text(struct tool_call *self, struct buffer *text);
void tool_say(struct tool_call *self, const char *format, ...) PRINTF_LIKE(2);
void tool_fail(struct tool_call *self, const char *format, ...) PRINTF_LIKE(2);

/* The last step of an `undo`, whose result nobody reads. */
tool_step tool_end_quietly;

/* The result that tells a model of a failure. */
json_t *tool_failure(const char *text);

/* A string of an answer; "" if it is anything else. */
static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* The greatest length up to `limit` at which the text can be cut between two characters. */
size_t tool_cut_length(const char *text, size_t length, size_t limit);
