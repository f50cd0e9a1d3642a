#include "agent/script.h"

#include <stdlib.h>

enum {
    CLICK_PAUSE_MS = 5, /* Chromium takes two presses with one timestamp for a single one */

    /* Chromium sees one motion a frame, and needs a few to start a drag and find its target. */
    DRAG_NUDGES = 4,
    DRAG_PAUSE_MS = 17,
    DROP_PAUSE_MS = 60,
    DRAG_REST_MS = 500,
    REPLAY_TIMEOUT_MS = 5000,
};

enum {
    WHEEL_UP = 4,
    WHEEL_LEFT = 6, /* down and right are the next ones */
};

static struct step *add(struct script *self, struct input_action action)
{
    action.on_desktop = true;
    self->has_keys |= action.type == INPUT_KEY;
    buffer_put(&self->steps, &(struct step){.action = action, .completed = self->action_count},
               sizeof(struct step));
    return script_step(self, script_length(self) - 1);
}

static struct step *add_motion(struct script *self, struct point to)
{
    return add(self,
               (struct input_action){.type = INPUT_MOTION, .x = (int16_t)to.x, .y = (int16_t)to.y});
}

static struct step *add_button(struct script *self, unsigned button, bool down)
{
    return add(self, (struct input_action){.type = INPUT_BUTTON, .code = button, .down = down});
}

static struct step *add_key(struct script *self, uint32_t keysym, bool down)
{
    return add(self, (struct input_action){.type = INPUT_KEY, .code = keysym, .down = down});
}

/* Moves a pixel aside and back, wherever the pointer is. */
static void nudge(struct script *self, unsigned pause_ms)
{
    add(self, (struct input_action){.type = INPUT_NUDGE, .x = -1})->pause_ms = pause_ms;
    add(self, (struct input_action){.type = INPUT_NUDGE})->pause_ms = DRAG_PAUSE_MS;
}

/*
 * Returns whether the next motion is the first with a button down. A window manager holds a press
 * and all after it until it has looked at that, and would then pass the drag on in one burst.
 */
static bool begin_drag(struct script *self)
{
    if (!self->drag.buttons || self->drag.has_moved)
        return false;
    self->drag.has_moved = true;
    add(self, (struct input_action){.type = INPUT_MANAGER_REST, .code = REPLAY_TIMEOUT_MS});
    return true;
}

void script_move(struct script *self, struct point to)
{
    bool is_first = begin_drag(self);
    add_motion(self, to);
    if (!is_first)
        return;
    script_await_rest(self, DRAG_REST_MS); /* by then the program has begun its drag */
    for (int i = 0; i < DRAG_NUDGES; i++)
        nudge(self, DRAG_PAUSE_MS);
}

void script_glide(struct script *self, struct point from, struct point to, int steps)
{
    begin_drag(self);
    for (int i = 1; i <= steps; i++)
        add_motion(self, (struct point){from.x + (to.x - from.x) * i / steps,
                                        from.y + (to.y - from.y) * i / steps})
            ->pause_ms = DRAG_PAUSE_MS;
}

static void drop(struct script *self, unsigned button)
{
    /* A target accepts only on a motion after the one that entered it. */
    for (int i = 0; i < 2; i++) {
        script_await_rest(self, DRAG_REST_MS);
        nudge(self, DROP_PAUSE_MS);
    }
    script_await_rest(self, DRAG_REST_MS);
    add_button(self, button, false)->pause_ms = DROP_PAUSE_MS;

    /* Until the drop is over, the program holds the pointer and would swallow the next click. */
    struct step *rest = add(self, (struct input_action){.type = INPUT_REST, .code = DRAG_REST_MS});
    rest->pause_ms = DROP_PAUSE_MS;
    rest->completed++;
}

void script_button(struct script *self, unsigned button, bool down)
{
    uint32_t bit = UINT32_C(1) << button;
    if (!down && self->drag.buttons == bit && self->drag.has_moved)
        drop(self, button);
    else
        add_button(self, button, down);
    self->drag.buttons = down ? self->drag.buttons | bit : self->drag.buttons & ~bit;
    self->drag.has_moved &= self->drag.buttons != 0;
}

void script_click(struct script *self, unsigned button, int count)
{
    for (int i = 0; i < count; i++) {
        add_button(self, button, true)->pause_ms = i > 0 ? CLICK_PAUSE_MS : 0;
        add_button(self, button, false);
    }
    self->drag.buttons &= ~(UINT32_C(1) << button);
}

void script_scroll(struct script *self, int amount, bool is_horizontal)
{
    unsigned button = (is_horizontal ? WHEEL_LEFT : WHEEL_UP) + (amount < 0 ? 1U : 0);
    for (int i = 0; i < abs(amount); i++) {
        add_button(self, button, true);
        add_button(self, button, false);
    }
}

void script_press(struct script *self, const uint32_t *keysyms, int count, bool repeats)
{
    for (int i = 0; i < count; i++) {
        struct input_action *press = &add_key(self, keysyms[i], true)->action;
        press->as_key = true;
        press->repeats = repeats;
    }
}

void script_release(struct script *self, const uint32_t *keysyms, int count)
{
    for (int i = count - 1; i >= 0; i--)
        add_key(self, keysyms[i], false);
}

void script_type(struct script *self, uint32_t keysym, uint32_t index)
{
    add_key(self, keysym, true)->typed = index;
    add_key(self, keysym, false)->typed = index + 1;
}

void script_wait(struct script *self, unsigned duration_ms)
{
    add(self, (struct input_action){.type = INPUT_NOTHING})->pause_ms = duration_ms;
}

void script_await_rest(struct script *self, unsigned timeout_ms)
{
    add(self, (struct input_action){.type = INPUT_REST, .code = timeout_ms});
}

uint64_t script_pauses_ms(const struct script *self)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < script_length(self); i++)
        sum += script_step(self, i)->pause_ms;
    return sum;
}
