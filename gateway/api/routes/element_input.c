#include "api/routes/element_input.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/core/file_calls.h"
#include "api/routes/page.h"
#include "browser/element_action.h"

/* Finds that the paths of an upload are regular files beneath the root. */
struct file_check {
    struct file_task task; /* its path is the one that is being checked */
    json_t *found;         /* the absolute paths of those before */
};

/* The actions run one after another, since each may change where the next one's element is. */
struct element_batch {
    json_t *actions;
    struct action_space space;
    uint32_t window;
    uint64_t epoch;
    size_t completed;

    struct batch *batch;  /* the input that is being sent; or NULL */
    size_t batch_actions; /* how many actions that is, if they name no element */
    bool is_recorded;     /* the action on an element has its line in the timelines */
    bool is_typing;       /* that is the text of an element's action */
    struct file_check *check;
    struct element_action *action;
};

static bool names_element(const json_t *action)
{
    return json_is_number(json_object_get(action, "element"));
}

bool input_names_element(const struct api_call *call)
{
    const json_t *actions = json_object_get(call->input, "actions");
    for (size_t i = 0; i < json_array_size(actions); i++)
        if (names_element(json_array_get(actions, i)))
            return true;
    return false;
}

static void end_step(struct element_batch *self)
{
    if (self->batch)
        batch_free(self->batch);
    if (self->action)
        element_action_free(self->action);
    if (self->check)
        file_task_free(&self->check->task);
    self->batch = NULL;
    self->action = NULL;
    self->check = NULL;
    self->is_typing = self->is_recorded = false;
}

static void free_element_batch(void *work)
{
    struct element_batch *self = work;
    end_step(self);
    json_decref(self->actions);
    free(self);
}

void element_input_start(struct api_call *call, struct action_space space, uint32_t window)
{
    struct element_batch *self = must_calloc(1, sizeof *self);
    *self = (struct element_batch){.actions = json_incref(json_object_get(call->input, "actions")),
                                   .space = space,
                                   .window = window,
                                   .epoch = turns_report(call->parts->turns).epoch};
    call->work = self;
    call->free_work = free_element_batch;
    call->has_acted = true; /* it checks its rights itself, to say how far it got */
    api_set_timeout(call, BATCH_TIMEOUT_US);
}

bool element_input_is_started(const struct api_call *call)
{
    return call->free_work == free_element_batch;
}

/* Sends actions, which it takes. An element in one stands for where the pointer is. */
static void send_actions(struct api_call *call, struct element_batch *self, json_t *actions,
                         bool is_on_screen)
{
    const struct display_frames *frames = &call->parts->display->frames;
    box_t screen = frames->screen(frames);
    struct script script;
    if (input_make_script(call, actions,
                          is_on_screen ? (struct action_space){screen, "screen", screen}
                                       : self->space,
                          &script)) {
        for (size_t i = 0; is_on_screen && i < script_length(&script); i++)
            script_step(&script, i)->begins = NULL; /* they are all parts of the one action */
        self->batch = batches_add(call->parts->batches, script, is_on_screen ? 0 : self->window);
    }
    json_decref(actions);
}

static json_t *describe_steps(int steps)
{
    json_t *actions = json_array();
    for (int left = abs(steps); left > 0; left -= ACTION_MAX_REPEAT)
        json_array_append_new(actions, json_pack("{ss ss si}", "type", "key", "keys",
                                                 steps > 0 ? "Down" : "Up", "repeat",
                                                 MIN(left, ACTION_MAX_REPEAT)));
    json_array_append_new(actions, json_pack("{ss ss}", "type", "key", "keys", "Return"));
    return actions;
}

static json_t *describe_wanted(struct element_batch *self, enum wanted_input wanted, json_t *own)
{
    const struct element_action *action = self->action;
    if (wanted == WANTS_MOVE)
        return json_pack("[{ss sf sf}]", "type", "move", "x", action->aiming.pointer.x, "y",
                         action->aiming.pointer.y);
    if (wanted == WANTS_CLICK)
        return json_pack("[{ss}]", "type", "click");
    if (wanted == WANTS_STEPS)
        return describe_steps(action->steps);
    if (action->order.purpose != ELEMENT_TYPE)
        return json_pack("[O]", own);
    self->is_typing = true;
    const char *keys =
        json_is_true(json_object_get(own, "clear")) ? "ctrl+a BackSpace" : "ctrl+End";
    return json_pack("[{ss ss} O]", "type", "key", "keys", keys, own);
}

static bool check_file(struct file_task *task)
{
    struct stat state;
    int fd = beneath_open_file(&task->files->root, task->path, &state);
    return fd >= 0 && close(fd) == 0;
}

static bool release_check(struct file_task *task)
{
    json_decref(CONTAINER_OF(task, struct file_check, task)->found);
    return true;
}

/* Returns whether every path has been found. */
static bool check_files(struct api_call *call, struct element_batch *self, const json_t *paths)
{
    struct files *files = call->parts->files;
    if (!self->check && require_room_for_task(call, call->parts->files)) {
        self->check = file_task_new(files, sizeof *self->check, NULL, release_check);
        self->check->found = json_array();
    }
    struct file_check *check = self->check;
    if (!check || check->task.is_busy)
        return false;
    if (check->task.failure) {
        fail_with_task(call, &check->task, NULL);
        return false;
    }
    const char *next = json_string_value(json_array_get(paths, json_array_size(check->found)));
    if (!next)
        return true;
    free(check->task.path);
    if (!(check->task.path = root_relative(&files->root, next)))
        return api_fail(call, 403, "outside_root", "%.200s is not inside --files-root", next);
    char *absolute = root_absolute(&files->root, check->task.path);
    json_array_append_new(check->found, api_string(absolute));
    free(absolute);
    file_task_run(&check->task, check_file);
    return false;
}

static struct element_order read_order(const struct element_batch *self, const json_t *action)
{
    static const char *const types[] = {[ELEMENT_CLICK] = "click",
                                        [ELEMENT_TYPE] = "type",
                                        [ELEMENT_SELECT] = "select",
                                        [ELEMENT_UPLOAD] = "upload"};
    struct element_order order = {.number = (number_t)json_number_at(action, "element"),
                                  .files = self->check ? self->check->found : NULL};
    for (size_t i = ELEMENT_CLICK; i < ARRAY_LENGTH(types); i++)
        if (strcmp(json_text_at(action, "type"), types[i]) == 0)
            order.purpose = (enum element_purpose)i;
    order.text = json_text_at(action, order.purpose == ELEMENT_SELECT ? "option" : "text");
    return order;
}

/* Goes on with the action on an element, and returns whether it is done. */
static bool act_on_element(struct api_call *call, struct element_batch *self, json_t *own)
{
    const json_t *paths = json_object_get(own, "paths");
    if (!self->action && paths && !check_files(call, self, paths))
        return false;
    const struct display_frames *frames = &call->parts->display->frames;
    if (!self->action)
        self->action =
            element_action_new(call->parts->browser, read_order(self, own), frames->screen(frames));
    enum wanted_input wanted = element_action_advance(self->action);
    const struct outcome *outcome = &self->action->outcome;
    if (!self->is_recorded &&
        (wanted ? wanted != WANTS_MOVE : outcome->is_over && !outcome->failure)) {
        const int point[] = {(int)self->action->aiming.pointer.x,
                             (int)self->action->aiming.pointer.y};
        recorder_on_action(call->parts->recorder, json_text_at(own, "type"), wanted ? point : NULL);
        self->is_recorded = true;
    }
    if (wanted)
        send_actions(call, self, describe_wanted(self, wanted, own), true);
    else if (self->action->outcome.failure)
        page_explain(call, &self->action->outcome);
    return self->action->outcome.is_over && !call->status;
}

static void send_plain_actions(struct api_call *call, struct element_batch *self)
{
    json_t *run = json_array();
    for (json_t *next;
         (next = json_array_get(self->actions, self->completed + json_array_size(run))) &&
         !names_element(next);)
        json_array_append(run, next);
    self->batch_actions = json_array_size(run);
    send_actions(call, self, run, false);
}

/* Returns whether no input is under way. Fails the call if the last was stopped. */
static bool await_batch(struct api_call *call, struct element_batch *self, uint32_t *typed)
{
    struct batch *batch = self->batch;
    if (!batch)
        return true;
    if (batch->outcome == BATCH_WAITING && !call->is_overdue)
        return false;
    bool is_done = batch->outcome == BATCH_DONE;
    bool is_plain = !self->action;
    if (!is_done) {
        input_explain_outcome(call, batch->outcome);
        self->completed += is_plain ? batch->completed : self->is_typing && batch->completed == 2;
        *typed = is_plain || self->is_typing ? batch->typed : 0;
        return false;
    }
    batch_free(batch);
    self->batch = NULL;
    /* Once its own input is sent, an action must not be run again, whatever happens next. */
    bool is_last = is_plain || self->action->state == ACTION_ENDING;
    if (is_last) {
        self->completed += is_plain ? self->batch_actions : 1;
        end_step(self);
    }
    return true;
}

static bool may_go_on(struct api_call *call, const struct element_batch *self)
{
    if (call->is_overdue)
        input_explain_outcome(call, BATCH_WAITING);
    else if (turns_report(call->parts->turns).epoch != self->epoch)
        input_explain_outcome(call, BATCH_INTERRUPTED);
    return !call->status && require_rights(call, RIGHT_SEND_INPUT | RIGHT_DRIVE_PAGE) &&
           require_display(call);
}

void element_input_advance(struct api_call *call)
{
    struct element_batch *self = call->work;
    uint32_t typed = 0;
    while (await_batch(call, self, &typed)) {
        json_t *next = json_array_get(self->actions, self->completed);
        if (!next) {
            api_answer(call, 204, NULL);
            return;
        }
        if (!may_go_on(call, self)) {
            self->completed += self->action && self->action->order.purpose == ELEMENT_CLICK &&
                               self->action->state == ACTION_PRESSING;
            break;
        }
        if (!names_element(next)) {
            send_plain_actions(call, self);
        } else if (act_on_element(call, self, next)) {
            self->completed++;
            end_step(self);
        } else if (!self->batch) {
            break;
        }
        if (call->status)
            break;
    }
    if (!call->status)
        return;
    end_step(self);
    json_object_update_new(
        json_object_get(call->answer, "error"),
        json_pack("{sI si}", "completed", (json_int_t)self->completed, "typed", typed));
}
