/* api/routes/input.c: /input. */
#include "api/routes/element_input.h"
#include "api/routes/handlers.h"

static void free_batch(void *work)
{
    batch_free(work);
}

static rights_t rights_for_elements(const struct api_call *call)
{
    const json_t *actions = json_object_get(call->input, "actions");
    rights_t rights = RIGHT_DRIVE_PAGE;
    for (size_t i = 0; i < json_array_size(actions); i++)
        rights |= json_object_get(json_array_get(actions, i), "paths") ? RIGHT_READ_FILES : 0;
    return rights;
}

static void start_batch(struct api_call *call)
{
    const struct window *window;
    if (!require_display(call) || !require_window(call, &window) || !require_room_to_wait(call))
        return;
    const struct display_frames *frames = &call->parts->display->frames;
    struct action_space space = {window ? window_content(window) : frames->screen(frames),
                                 .name = window ? "window" : "screen"};
    struct script script;
    if (!input_require_epoch(call) || !input_read_size(call, space.bounds, &space.picture) ||
        !input_make_script(call, json_object_get(call->input, "actions"), space, &script))
        return;
    if (input_names_element(call)) {
        buffer_destroy(&script.steps);
        if (require_rights(call, rights_for_elements(call)))
            element_input_start(call, space, window ? window->id : 0);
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
    input_describe_progress(call, call->work);
}

void handle_input(struct api_call *call)
{
    if (!call->work)
        start_batch(call);
    if (element_input_is_started(call)) {
        element_input_advance(call);
        return;
    }
    const struct batch *batch = call->work;
    if (batch && batch->outcome == BATCH_DONE)
        api_answer(call, 204, NULL);
    else if (batch && (batch->outcome != BATCH_WAITING || call->is_overdue))
        input_explain(call, batch);
}
