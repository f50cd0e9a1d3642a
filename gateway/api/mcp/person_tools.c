/*
 * api/mcp/person_tools.c: the tools that bring a person in.
 *
 * A website can talk a model into anything. So whatever its token allows, no tool gives a control
 * link, asks for a turn that is not private, or ends a turn.
 */
#include <string.h>

#include "api/mcp/tool_lists.h"

#define LOOK_FIRST "Look at the screen or the page before you go on."

enum {
    DEFAULT_WAIT_S = 45,
    LINK_TTL_S = 3600,
};

static void follow_request(struct tool_call *self, const json_t *request)
{
    const char *id = text_at(request, "id");
    const char *state = text_at(request, "state");
    bool is_active = strcmp(state, "active") == 0;
    bool is_open = is_active || strcmp(state, "pending") == 0;
    double wait_s = tool_wait_left_s(self, DEFAULT_WAIT_S);
    if (is_open && wait_s > 0)
        tool_ask(self, "GET", "/control/requests/", id, json_pack("{sf}", "wait", wait_s),
                 follow_request);
    else if (is_open)
        tool_say(self, "%s: %s. Call wait_for_human with request_id \"%s\" to go on waiting.",
                 state, is_active ? "a person is at work" : "nobody has taken over yet", id);
    else if (strcmp(state, "done") == 0)
        tool_say(self, "done: the person has handed back. " LOOK_FIRST);
    else if (strcmp(state, "declined") == 0)
        tool_say(self, "declined: the person will not do it. Do not ask again; tell the user.");
    else
        tool_say(self, "%s (%s): the person may not have done it. " LOOK_FIRST, state,
                 text_at(request, "cause"));
}

static void withdraw_if_pending(struct tool_call *self, const json_t *request)
{
    if (strcmp(text_at(request, "state"), "pending") == 0)
        tool_ask(self, "DELETE", "/control/requests/", self->state, json_object(),
                 tool_end_quietly);
    else
        tool_end_quietly(self, NULL);
}

/* A person who has begun is left to finish. */
static void withdraw(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    tool_ask(self, "GET", "/control/requests/", self->state, json_object(), withdraw_if_pending);
}

static void on_asked(struct tool_call *self, const json_t *request)
{
    self->state = must_have(strdup(text_at(request, "id")));
    self->undo = withdraw;
    follow_request(self, request);
}

static void ask(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    tool_ask(self, "POST", "/control/requests", "",
             json_pack("{sO sO*}", "reason", tool_argument(self, "reason"), "timeout_s",
                       tool_argument(self, "timeout_s")),
             on_asked);
}

static void follow_control(struct tool_call *self, const json_t *control)
{
    const json_t *request = json_object_get(control, "request");
    const char *state = text_at(request, "state");
    double wait_s = tool_wait_left_s(self, DEFAULT_WAIT_S);
    if (strcmp(state, "pending") == 0 || strcmp(state, "active") == 0)
        follow_request(self, request);
    else if (json_is_null(json_object_get(control, "turn")))
        tool_say(self, "free: no person is using the desktop. " LOOK_FIRST);
    else if (json_object_get(control, "curtain_kept"))
        tool_say(self, "curtain_kept: a person's turn was broken off, and the screen stays hidden "
                       "until the operator releases it. Tell the user.");
    else if (wait_s > 0)
        tool_ask(self, "GET", "/control", "", json_pack("{sf}", "wait", wait_s), follow_control);
    else
        tool_say(self, "active: a person is at work. Call wait_for_human again.");
}

static void resume(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    const char *id = tool_text(self, "request_id");
    if (id && *id)
        tool_ask(self, "GET", "/control/requests/", id, json_object(), follow_request);
    else
        tool_ask(self, "GET", "/control", "", json_object(), follow_control);
}

static void show_link(struct tool_call *self, const json_t *link)
{
    tool_say(self, "%s\nWhoever opens it can watch, but not take over, until %s.",
             text_at(link, "url"), text_at(link, "expires_at"));
}

static void make_link(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    tool_ask(self, "POST", "/links", "",
             json_pack("{ss ss sf}", "role", "view", "label", "MCP", "ttl_s",
                       tool_number(self, "ttl_s", LINK_TTL_S)),
             show_link);
}

/* clang-format off */
const struct tool person_tools[] = {
    {"ask_human", RIGHT_ASK_FOR_PERSON, ask, .only_reads = false,
     "Ask a person to take over the desktop, for a sign-in, a code, a CAPTCHA, a payment, or anything else that you should not do "
     "or see. Bring up the right page first. You see nothing of their turn. The result begins with done, declined, timed_out or "
     "cancelled; or with pending or active, and then you call wait_for_human.",
     PARAMETERS({{"reason", API_TEXT, .required = true, .max = REQUEST_MAX_REASON}, .description = "What the person is to do, in one sentence."},
                {{"timeout_s", API_NUMBER, .min = 1, .max = 86400}, .description = "How long the request waits for someone to take it up: 600 by default."},
                WAIT_S("How long this call waits: 45 by default."))},

    {"wait_for_human", RIGHT_SEE_TURN, resume, .only_reads = true,
     "Wait for a person to hand the desktop back: after ask_human, or when a tool says that a person is using it. "
     "Call it again while the result begins with pending or active.",
     PARAMETERS({{"request_id", API_TEXT, .max = API_ID_SIZE - 1}, .description = "From ask_human, to learn how that request ended."},
                WAIT_S("How long this call waits: 45 by default."))},

    {"watch_link", RIGHT_MANAGE, make_link, .only_reads = false,
     "Make a link with which the user can watch the desktop live in their browser. It gives no control. Give it only to the user.",
     PARAMETERS({{"ttl_s", API_NUMBER, .min = 1, .max = 86400}, .description = "How long it works: 3600 by default."})},
    {0},
};
/* clang-format on */
