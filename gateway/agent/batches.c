#include "agent/batches.h"

#include <stdlib.h>

#include "util/clock.h"

#define STALL_US (15 * SECOND_US) /* a busy program can hold a key up for ten */

enum {
    AGENT = 0, /* as the owner of input */
    MAX_WAITING_STEPS = 2 * BATCH_MAX_STEPS,
    CHUNK = 64, /* steps to a round trip */
};

static void note_progress(struct batch *batch, size_t performed)
{
    const struct script *script = &batch->script;
    /* Whatever is down is about to be lifted, so a release is as good as done. */
    while (performed > 0 && performed < script_length(script) &&
           input_is_release(&script_step(script, performed)->action))
        performed++;
    bool is_whole = performed == script_length(script);
    batch->completed = is_whole ? script->action_count : script_step(script, performed)->completed;
    batch->typed = is_whole ? 0 : script_step(script, performed)->typed;
}

static void finish(struct batch *batch, enum batch_outcome outcome)
{
    struct batches *self = batch->owner;
    struct display_input *input = self->input;
    if (batch == TAILQ_FIRST(&self->waiting)) {
        note_progress(batch, batch->sent - input->withdraw(input, AGENT));
        if (outcome != BATCH_DONE && batch->sent > 0) {
            input->release_all(input);
            self->drag = (struct drag_state){0};
        }
        input->confirm_all(input, false);
        timer_stop(&self->pause);
        timer_stop(&self->stall);
    }
    batch->outcome = outcome;
    TAILQ_REMOVE(&self->waiting, batch, entry);
    self->step_count -= script_length(&batch->script);
    buffer_destroy(&batch->script.steps);
    self->listener.on_ended(self->listener.context);
}

/* Brings the batch's window forward, and then makes its points the screen's. */
static void prepare_window(struct batches *self, struct batch *batch)
{
    struct display_windows *windows = self->windows;
    if (!windows->await_scan(windows, &batch->scan))
        return;
    const struct window *window = window_tree_find_open(windows->tree(windows), batch->window);
    if (!window) {
        finish(batch, BATCH_WINDOW_CLOSED);
        return;
    }
    box_t reach = {0};
    struct step *first = script_step(&batch->script, 0);
    struct step *end = first + script_length(&batch->script);
    for (const struct step *step = first; step < end; step++)
        if (step->action.type == INPUT_MOTION)
            reach = box_around(reach, box_at(step->action.x, step->action.y, 1, 1));

    enum window_readiness result = windows->prepare_for_input(
        windows, window, reach, batch->script.has_keys, clock_now_us() - batch->started_us);
    if (result == WINDOW_UNREACHABLE) {
        finish(batch, BATCH_WINDOW_UNREACHABLE);
    } else if (result == WINDOW_NOT_READY_YET) {
        batch->scan = 0;
        windows->await_scan(windows, &batch->scan);
    } else {
        box_t content = window_content(window);
        for (struct step *step = first; step < end; step++) {
            if (step->action.type != INPUT_MOTION)
                continue;
            step->action.x = (int16_t)(step->action.x + content.x1);
            step->action.y = (int16_t)(step->action.y + content.y1);
        }
        batch->window = 0;
    }
}

/* Tells the listener, once, of the action that a step begins. */
static void announce(const struct batches *self, const struct script *script, struct step *step)
{
    if (!step->begins)
        return;
    const struct step *end = script_step(script, script_length(script));
    const struct step *next = step;
    while (next < end && next->completed == step->completed && next->action.type != INPUT_MOTION)
        next++;
    bool has_point = next < end && next->completed == step->completed;
    self->listener.on_action(self->listener.context, step->begins,
                             has_point ? (int[]){next->action.x, next->action.y} : NULL);
    step->begins = NULL;
}

/* Sends the next steps, up to a pause. The display has acted on all that was sent before. */
static void send_chunk(struct batches *self, struct batch *batch)
{
    struct step *step = script_step(&batch->script, batch->sent);
    if (step->pause_ms) {
        announce(self, &batch->script, step);
        timer_start(&self->pause, step->pause_ms * MILLISECOND_US);
        step->pause_ms = 0;
        timer_stop(&self->stall);
        return;
    }
    size_t end = MIN(batch->sent + CHUNK, script_length(&batch->script));
    /* A chord may wait seconds for the program, so each one gets its own time. */
    for (bool has_chord = false; batch->sent < end && !step->pause_ms; batch->sent++, step++) {
        if (has_chord && step->action.down && !step[-1].action.down)
            break;
        has_chord |= step->action.as_key;
        announce(self, &batch->script, step);
        self->input->add(self->input, step->action);
    }
    timer_start(&self->stall, STALL_US);
    self->input->send(self->input);
}

static void run(struct batches *self, struct batch *batch)
{
    struct display_input *input = self->input;
    if (!batch->started_us) {
        batch->started_us = clock_now_us();
        timer_start(&self->stall, STALL_US);
        input->confirm_all(input, true);
        input->send(input);
    }
    if (input->is_stuck(input)) {
        finish(batch, BATCH_CANNOT_TYPE);
        return;
    }
    if (batch->window)
        prepare_window(self, batch);
    if (batch->window || timer_is_running(&self->pause) || !input->is_confirmed(input))
        return;
    if (batch->sent < script_length(&batch->script))
        send_chunk(self, batch);
    else
        finish(batch, BATCH_DONE);
}

void batches_advance(struct batches *self)
{
    for (struct batch *batch; (batch = TAILQ_FIRST(&self->waiting));) {
        run(self, batch);
        if (batch->outcome == BATCH_WAITING)
            return;
    }
}

static void on_pause_over(void *context)
{
    batches_advance(context);
}

static void on_stall(void *context)
{
    batches_interrupt(context, BATCH_STALLED);
}

void batches_init(struct batches *self, struct loop *loop, struct display_input *input,
                  struct display_windows *windows, struct batches_listener listener)
{
    *self = (struct batches){.input = input, .windows = windows, .listener = listener};
    TAILQ_INIT(&self->waiting);
    timer_init(&self->pause, loop, on_pause_over, self);
    timer_init(&self->stall, loop, on_stall, self);
}

struct script batches_new_script(const struct batches *self)
{
    return (struct script){.drag = self->drag};
}

bool batches_have_room(const struct batches *self, const struct script *script)
{
    return self->step_count + script_length(script) <= MAX_WAITING_STEPS;
}

struct batch *batches_add(struct batches *self, struct script script, uint32_t window)
{
    struct batch *batch = must_calloc(1, sizeof *batch);
    *batch = (struct batch){.owner = self, .script = script, .window = window};
    TAILQ_INSERT_TAIL(&self->waiting, batch, entry);
    self->step_count += script_length(&script);
    self->drag = script.drag;
    batches_advance(self);
    return batch;
}

void batches_interrupt(struct batches *self, enum batch_outcome outcome)
{
    while (!TAILQ_EMPTY(&self->waiting))
        finish(TAILQ_FIRST(&self->waiting), outcome);
    self->drag = (struct drag_state){0};
}

void batch_free(struct batch *self)
{
    if (self->outcome == BATCH_WAITING) {
        finish(self, BATCH_ABANDONED);
        batches_advance(self->owner);
    }
    free(self);
}
