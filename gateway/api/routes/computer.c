/* api/routes/computer.c: /computer, which runs a model's action and answers with the picture. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/dialects/dialect.h"
#include "api/routes/agent_input.h"
#include "api/routes/handlers.h"
#include "screen/scale.h"

/* The quiet comes after the program is at rest, so it only has to outlast a few frames. */
#define QUIET_US (50 * MILLISECOND_US)
#define REACTION_US (300 * MILLISECOND_US) /* until an action is taken to have changed nothing */
#define SETTLE_TIMEOUT_US (3 * SECOND_US)  /* on top of the quiet */
#define WORK_TIMEOUT_US (10 * SECOND_US)
#define REST_TIMEOUT_MS 1000

/* The screenshot first takes the picture before the action, and is on hold while the batch runs. */
struct model_call {
    struct screenshot *screenshot;
    struct script script; /* until the batch takes it */
    struct batch *batch;
    uint64_t epoch;
    char text[40];
};

static const struct {
    const char *name;
    bool (*translate)(struct translation *self, const json_t *action);
} dialects[] = {
    {"anthropic", anthropic_translate},
    {"openai", openai_translate},
    {"gemini", gemini_translate},
};

static void free_model_call(void *work)
{
    struct model_call *self = work;
    if (self->batch)
        batch_free(self->batch);
    screenshot_free(self->screenshot);
    buffer_destroy(&self->script.steps);
    free(self);
}

static bool translate(struct api_call *call, struct translation *translation)
{
    for (size_t i = 0; i < ARRAY_LENGTH(dialects); i++)
        if (strcasecmp(api_text(call, "dialect"), dialects[i].name) == 0)
            return dialects[i].translate(translation, json_object_get(call->input, "action")) ||
                   api_fail(call, 400, "bad_request", "'action': %s", translation->error.text);
    return api_fail(call, 400, "bad_request", "'dialect' must be anthropic, openai or gemini");
}

/* Makes the order show a region of the picture, as large as the picture. */
static bool read_region(struct api_call *call, const struct translation *translation,
                        struct screenshot_order *order)
{
    box_t picture = translation->picture;
    box_t screen = translation->screen;
    double corners[4];
    bool is_good = json_unpack((json_t *)translation->region, "[FFFF!]", &corners[0], &corners[1],
                               &corners[2], &corners[3]) == 0;
    if (!is_good || corners[0] < 0 || corners[1] < 0 || corners[0] >= corners[2] ||
        corners[1] >= corners[3] || corners[2] > picture.x2 || corners[3] > picture.y2)
        return api_fail(call, 400, "bad_request",
                        "'region' must be [x1, y1, x2, y2], from its top left to its bottom right, "
                        "in a picture of %dx%d",
                        picture.x2, picture.y2);
    order->region = (box_t){(int)(corners[0] * screen.x2 / picture.x2),
                            (int)(corners[1] * screen.y2 / picture.y2),
                            (int)ceil(corners[2] * screen.x2 / picture.x2),
                            (int)ceil(corners[3] * screen.y2 / picture.y2)};
    order->size = scale_fit(order->region, picture.x2, picture.y2);
    return true;
}

static bool tell_pointer(struct api_call *call, const struct translation *translation,
                         struct model_call *self)
{
    const struct window_tree *tree = require_windows(call);
    if (tree)
        snprintf(self->text, sizeof self->text, "X=%d,Y=%d",
                 (2 * tree->pointer_x + 1) * translation->picture.x2 / (2 * translation->screen.x2),
                 (2 * tree->pointer_y + 1) * translation->picture.y2 /
                     (2 * translation->screen.y2));
    return tree != NULL;
}

/* Fills in the call and its order. False if it has failed, or has to wait. */
static bool prepare(struct api_call *call, struct translation *translation, struct model_call *self,
                    struct screenshot_order *order)
{
    if (!input_read_size(call, translation->screen, &order->size))
        return false;
    translation->picture = order->size;
    if (!translate(call, translation) ||
        (translation->region && !read_region(call, translation, order)) ||
        (translation->tells_pointer && !tell_pointer(call, translation, self)))
        return false;
    /* A look is how an agent with a stale epoch gets a new one. */
    if (json_array_size(translation->actions) == 0)
        return true;
    struct action_space space = {translation->screen, "screen", translation->picture};
    if (!input_require_epoch(call) ||
        !input_make_script(call, translation->actions, space, &self->script))
        return false;
    script_await_rest(&self->script, REST_TIMEOUT_MS);
    order->is_on_hold = true;
    order->reaction_us = REACTION_US;
    return true;
}

static void start(struct api_call *call)
{
    if (!require_display(call) || !require_room_to_wait(call))
        return;
    const struct display_frames *frames = &call->parts->display->frames;
    struct translation translation = {.screen = frames->screen(frames), .actions = json_array()};
    uint64_t quiet_us =
        (uint64_t)(api_number_or(call, "settle_ms", (double)QUIET_US / MILLISECOND_US) *
                   MILLISECOND_US);
    struct screenshot_order order = {.format = STILL_PNG,
                                     .is_base64 = true,
                                     .with_pointer = true,
                                     .quiet_us = quiet_us,
                                     .timeout_us = quiet_us + SETTLE_TIMEOUT_US,
                                     .known_tags = ""};
    struct model_call self = {.epoch = turns_report(call->parts->turns).epoch};
    bool is_ready = prepare(call, &translation, &self, &order);
    json_decref(translation.actions);
    if (!is_ready)
        return;
    self.screenshot = screenshots_add(call->parts->screenshots, order);
    call->work = memcpy(must_calloc(1, sizeof self), &self, sizeof self);
    call->free_work = free_model_call;
    json_object_del(call->input, "action");
    api_set_timeout(call, order.timeout_us + WORK_TIMEOUT_US);
}

void describe_computer_progress(struct api_call *call)
{
    const struct model_call *self = call->work;
    input_describe_progress(call, self ? self->batch : NULL);
}

/* Runs the batch, and lets the screenshot go on once that is done. */
static void act(struct api_call *call, struct model_call *self)
{
    if (!self->batch) {
        if (!input_require_epoch(call))
            return;
        self->batch = batches_add(call->parts->batches, self->script, 0);
        self->script = (struct script){0};
        api_set_timeout(call, BATCH_TIMEOUT_US);
    }
    if (self->batch->outcome == BATCH_DONE) {
        api_set_timeout(call, self->screenshot->order.timeout_us + WORK_TIMEOUT_US);
        screenshot_go_on(self->screenshot);
    } else if (self->batch->outcome != BATCH_WAITING || call->is_overdue) {
        input_explain(call, self->batch);
    }
}

static void answer(struct api_call *call, const struct model_call *self)
{
    struct screenshot *screenshot = self->screenshot;
    screenshot_collect(screenshot);
    json_t *image =
        json_stringn_nocheck((const char *)screenshot->file.data, screenshot->file.length);
    buffer_destroy(&screenshot->file);
    api_answer(call, 200,
               json_pack("{so ss sI sb sb}", "image", image, "text", self->text, "epoch",
                         (json_int_t)self->epoch, "settled", screenshot->has_settled, "changed",
                         self->batch && screenshot->has_changed));
}

void handle_computer(struct api_call *call)
{
    if (!call->work)
        start(call);
    struct model_call *self = call->work;
    if (!self)
        return;
    if (screenshot_awaits_action(self->screenshot))
        act(call, self);
    else if (self->screenshot->state == SCREENSHOT_DONE)
        answer(call, self);
    else if (self->screenshot->state > SCREENSHOT_DONE || call->is_overdue) {
        api_fail(call, 503, "display_lost", "the X server has gone, or does not answer");
        describe_computer_progress(call);
    }
}
