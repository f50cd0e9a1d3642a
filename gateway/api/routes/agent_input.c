#include "api/routes/agent_input.h"

bool input_read_size(struct api_call *call, box_t bounds, box_t *size)
{
    json_t *given = json_object_get(call->input, "size");
    json_int_t width = box_width(bounds);
    json_int_t height = box_height(bounds);
    if (json_is_array(given) && (json_unpack(given, "[II!]", &width, &height) != 0 || width < 1 ||
                                 height < 1 || MAX(width, height) > FRAME_MAX_SIDE))
        return api_fail(call, 400, "bad_request",
                        "'size' must be [width, height], in whole numbers from 1 to %d",
                        FRAME_MAX_SIDE);
    *size = box_at(0, 0, (int)width, (int)height);
    return true;
}

bool input_require_epoch(struct api_call *call)
{
    double epoch = (double)turns_report(call->parts->turns).epoch;
    return api_number_or(call, "epoch", epoch) == epoch ||
           api_fail(call, 409, "screen_stale",
                    "a person has driven since that epoch, or the gateway has restarted, so "
                    "nothing was done; take a new screenshot");
}

static bool check_script(struct api_call *call, const json_t *actions, struct action_space space,
                         struct script *script)
{
    struct error error;
    if (!actions_read(actions, space, script, &error))
        return api_fail(call, 400, "bad_request", "%s", error.text);
    if (script_length(script) > BATCH_MAX_STEPS)
        return api_fail(call, 413, "batch_too_large",
                        "the batch is over the limit of %d presses, releases and motions, which is "
                        "%d characters; split it, or paste long text from the clipboard",
                        BATCH_MAX_STEPS, BATCH_MAX_STEPS / 2);
    if (script_pauses_ms(script) * MILLISECOND_US > BATCH_TIMEOUT_US / 2)
        return api_fail(call, 413, "batch_too_large",
                        "the batch waits and holds keys for over 30 minutes; split it");
    if (!batches_have_room(call->parts->batches, script))
        return api_fail(call, 429, "too_many_waiting",
                        "too much input is waiting; let earlier batches finish");
    return true;
}

bool input_make_script(struct api_call *call, const json_t *actions, struct action_space space,
                       struct script *script)
{
    *script = batches_new_script(call->parts->batches);
    if (check_script(call, actions, space, script))
        return true;
    buffer_destroy(&script->steps);
    return false;
}

void input_describe_progress(struct api_call *call, const struct batch *batch)
{
    json_object_update_new(json_object_get(call->answer, "error"),
                           json_pack("{si si}", "completed", batch ? batch->completed : 0, "typed",
                                     batch ? batch->typed : 0));
}

static const struct {
    int status;
    const char *code;
    const char *cause;
} failures[] = {
    [BATCH_WAITING] = {503, "display_lost", "the gateway is stopping"},
    [BATCH_INTERRUPTED] = {423, "human_in_control", "a person has taken control"},
    [BATCH_DISPLAY_LOST] = {503, "display_lost", "the display was lost"},
    [BATCH_STALLED] = {503, "display_lost", "the X server takes no input"},
    [BATCH_CANNOT_TYPE] = {409, "cannot_type",
                           "the layout lacks a character, and no key can be borrowed for it "
                           "while the focused program does not respond"},
    [BATCH_WINDOW_CLOSED] = {404, "window_not_found", "the window has closed"},
    [BATCH_WINDOW_UNREACHABLE] = {409, "window_unreachable",
                                  "the window could not be raised and focused"},
};

void input_explain_outcome(struct api_call *call, enum batch_outcome outcome)
{
    api_fail(call, failures[outcome].status, failures[outcome].code,
             "%s, so the batch stopped; look at the page before going on", failures[outcome].cause);
}

void input_explain(struct api_call *call, const struct batch *batch)
{
    api_fail(call, failures[batch->outcome].status, failures[batch->outcome].code,
             "%s, so the batch stopped after %u of its %u actions and %u characters of the next; "
             "look at the screen before going on",
             failures[batch->outcome].cause, batch->completed, batch->script.action_count,
             batch->typed);
    input_describe_progress(call, batch);
}
