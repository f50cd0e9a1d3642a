/* api/routes/input.c: /input. */
#include "api/routes/actions.h"
#include "api/routes/handlers.h"

#define BATCH_TIMEOUT_US (3600 * SECOND_US) /* it ends by itself much sooner if it is stuck */

static void free_batch(void *work)
{
    batch_free(work);
}

static bool check_script(struct api_call *call, const struct window *window, struct script *script)
{
    struct error error;
    const struct display_frames *frames = &call->parts->display->frames;
    box_t bounds = window ? window_content(window) : frames->screen(frames);
    if (!actions_read(json_object_get(call->input, "actions"), bounds, window ? "window" : "screen",
                      script, &error))
        return api_fail(call, 400, "bad_request", "%s", error.text);
    if (script_length(script) > BATCH_MAX_STEPS)
        return api_fail(call, 413, "batch_too_large",
                        "the batch is over the limit of %d presses, releases and motions, which is "
                        "%d characters; split it, or paste long text from the clipboard",
                        BATCH_MAX_STEPS, BATCH_MAX_STEPS / 2);
    if (!batches_have_room(call->parts->batches, script))
        return api_fail(call, 429, "too_many_waiting",
                        "too much input is waiting; let earlier batches finish");
    return true;
}

static void start_batch(struct api_call *call)
{
    const struct window *window;
    if (!require_display(call) || !require_window(call, &window) || !require_room_to_wait(call))
        return;
    struct script script = {0};
    if (!check_script(call, window, &script)) {
        buffer_destroy(&script.steps);
        return;
    }
    call->work = batches_add(call->parts->batches, script, window ? window->id : 0);
    call->free_work = free_batch;
    call->has_acted = true; /* the batch stops by itself when a person takes over */
    json_object_del(call->input, "actions"); /* which takes up far more than its script */
    api_set_timeout(call, BATCH_TIMEOUT_US);
}

void describe_input_progress(struct api_call *call)
{
    const struct batch *batch = call->work;
    json_object_update_new(json_object_get(call->answer, "error"),
                           json_pack("{si si}", "completed", batch ? batch->completed : 0, "typed",
                                     batch ? batch->typed : 0));
}

static void explain(struct api_call *call, const struct batch *batch)
{
    static const struct {
        int status;
        const char *code;
        const char *cause;
    } failures[] = {
        [BATCH_WAITING] = {503, "display_lost", "the gateway is stopping"},
        [BATCH_INTERRUPTED] = {423, "human_in_control", "a person has taken control"},
        [BATCH_DISPLAY_LOST] = {503, "display_lost", "the display was lost"},
        [BATCH_STALLED] = {503, "display_lost", "the X server takes no input"},
        [BATCH_WINDOW_CLOSED] = {404, "window_not_found", "the window has closed"},
        [BATCH_WINDOW_UNREACHABLE] = {409, "window_unreachable",
                                      "the window could not be raised and focused"},
    };
    api_fail(call, failures[batch->outcome].status, failures[batch->outcome].code,
             "%s, so the batch stopped after %u of its %u actions and %u characters of the next; "
             "look at the screen before going on",
             failures[batch->outcome].cause, batch->completed, batch->script.action_count,
             batch->typed);
    describe_input_progress(call);
}

void handle_input(struct api_call *call)
{
    if (!call->work)
        start_batch(call);
    const struct batch *batch = call->work;
    if (batch && batch->outcome == BATCH_DONE)
        api_answer(call, 204, NULL);
    else if (batch && (batch->outcome != BATCH_WAITING || call->is_overdue))
        explain(call, batch);
}
