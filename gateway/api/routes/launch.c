/* api/routes/launch.c: /launch. */
#include <string.h>

#include "api/routes/handlers.h"

/*
 * The least wait, even with no window to wait for, so that a program that
 * fails at once is reported.
 */
#define MIN_WAIT_US (250 * MILLISECOND_US)
#define FORK_TIMEOUT_US (30 * SECOND_US)

static void free_launch(void *work)
{
    launch_free(work);
}

static void start_launch(struct api_call *call)
{
    const struct window_tree *tree = require_room_to_wait(call) ? require_windows(call) : NULL;
    struct string_list arguments = {0};
    if (!tree || !require_arguments(call, &arguments))
        return;
    recorder_on_launch(call->parts->recorder, json_string_value(json_array_get(
                                                  json_object_get(call->input, "command"), 0)));
    call->work = launch_start(call->parts->children, arguments, tree);
    call->free_work = free_launch;
    json_object_del(call->input, "command");
    call->has_acted = true; /* until the process has an id, for a refusal to name */
    api_set_timeout(call, FORK_TIMEOUT_US);
}

/* Returns whether the program has been forked, and the call goes on to follow it. */
static bool await_fork(struct api_call *call, const struct launch *launch)
{
    if (launch->child->state == CHILD_FORKING) {
        if (call->is_overdue)
            api_fail(call, 422, "launch_failed",
                     "the system is too busy to start a program, or the gateway is stopping");
        return false;
    }
    call->has_acted = false;
    api_set_timeout(call, MAX((uint64_t)(api_number(call, "wait_s") * SECOND_US), MIN_WAIT_US));
    if (require_rights(call, RIGHT_RUN_PROGRAMS))
        return true;
    describe_launch_progress(call);
    return false;
}

static void explain_exit(struct api_call *call, const struct launch *launch)
{
    struct error how;
    process_describe_exit(launch->child->status, &how);
    const char *words = child_last_words(launch->child);
    api_fail(call, 422, "program_exited", "%.100s %s, and opened no window%s%s",
             child_program(launch->child), how.text, *words ? "; it said: " : "", words);
}

static void follow_launch(struct api_call *call, const struct launch *launch)
{
    bool wants_window = api_number(call, "wait_s") > 0;
    struct display_windows *windows = &call->parts->display->windows;
    const struct window_tree *tree = windows->tree(windows);
    const struct window *window = wants_window && tree ? launch_find_window(launch, tree) : NULL;
    bool has_ended = launch->child->state == CHILD_ENDED;

    if (launch->child->state == CHILD_NOT_STARTED)
        api_fail(call, 422, "launch_failed", "%s%s", launch->child->failure.text,
                 strchr(child_program(launch->child), ' ')
                     ? "; 'command' is a list of arguments, and no shell reads it"
                     : "");
    else if (has_ended && !window &&
             (launch->child->status != 0 || (wants_window && call->is_overdue)))
        explain_exit(call, launch);
    else if (window || call->is_overdue || (has_ended && !wants_window))
        api_answer(call, 201,
                   json_pack("{si so}", "pid", launch->child->pid, "window",
                             api_id(window ? window->id : 0)));
    else if (wants_window)
        windows->scan_later(windows);
}

void handle_launch(struct api_call *call)
{
    const struct launch *launch = call->work;
    if ((call->has_acted && !await_fork(call, launch)) || !require_display(call))
        return;
    if (launch)
        follow_launch(call, launch);
    else
        start_launch(call);
}

/* Names the process, so that a client that tries again after the turn does not start it twice. */
void describe_launch_progress(struct api_call *call)
{
    const struct launch *launch = call->work;
    if (launch && launch->child->state != CHILD_FORKING && launch->child->pid)
        json_object_set_new(json_object_get(call->answer, "error"), "pid",
                            json_integer(launch->child->pid));
}
